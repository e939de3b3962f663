"""The fleet as one HTML page, with each project's own report packed inside it."""

from retest.operations.fleet.results import FleetResult
from retest.reports.fleet.overview import overview
from retest.reports.page import render, whole_page


def fleet_page(fleet: FleetResult) -> str:
    contents = overview(fleet)
    body = render("fleet/overview.html", fleet=contents)
    title = f"Fleet: {contents.headline}"
    return whole_page(title, body, scripts=["fleet/fleet.js"], styles=["fleet/fleet.css"])
