"""Printing an audit's findings."""

from collections.abc import Sequence
from pathlib import Path

from retest.cli.terminal import bold, coloured, dim, from_home, paragraph, say, shortened, width
from retest.model.config import LOCAL_FILE, SHARED_FILE
from retest.model.finding import Finding, Result
from retest.model.output import masked


def print_findings(colour: str, heading: str, findings: Sequence[Finding]) -> None:
    if findings:
        say(coloured(colour, f"{heading} ({len(findings):,})"))
    for finding in findings:
        place = f"  {from_home(finding.path)}:{finding.line}  "
        claim = from_home(finding.claim) if finding.claim == finding.path else finding.claim
        say(place, bold(shortened(masked(claim), max(width() - len(place), 30))))
        paragraph(masked(finding.silenced or finding.detail), indent=6)


def print_loose(findings: Sequence[Finding], heading: str = "False claims outside rules") -> None:
    print_findings(Result.FALSE, heading, findings)


def print_remedy(failing: Sequence[Finding]) -> None:
    is_personal = all(Path(each.path).is_absolute() for each in failing)
    how = "an [[audit.silence]] table with its `claim` and a `reason`"
    file = LOCAL_FILE if is_personal else SHARED_FILE
    paragraph(dim(f"Correct each line by hand. If a finding is wrong, add to {file} {how}."))
