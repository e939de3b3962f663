"""Printing an audit's findings."""

from collections.abc import Sequence

from retest.cli.terminal import bold, coloured, from_home, paragraph, say, shortened, width
from retest.model.finding import Finding
from retest.model.output import masked


def print_findings(colour: str, heading: str, findings: Sequence[Finding]) -> None:
    if findings:
        say(coloured(colour, f"{heading} ({len(findings):,})"))
    for finding in findings:
        place = f"  {from_home(finding.path)}:{finding.line}  "
        claim = from_home(finding.claim) if finding.claim == finding.path else finding.claim
        say(place, bold(shortened(masked(claim), max(width() - len(place), 30))))
        paragraph(masked(finding.silenced or finding.detail), indent=6)
