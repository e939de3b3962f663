"""One HTML page for a fleet: workers sum their projects up, and the client lays them out."""

from retest.reports.fleet.page import fleet_page
from retest.reports.fleet.summary import own_report

__all__ = ["fleet_page", "own_report"]
