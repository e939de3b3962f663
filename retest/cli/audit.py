"""`retest audit`."""

from collections import Counter
from pathlib import Path

import click

from retest.cli.findings import print_findings, print_remedy
from retest.cli.options import here, json_option, source_option
from retest.cli.results import Printer, print_notes
from retest.cli.terminal import dim, paragraph, print_json, say
from retest.model.finding import Finding, Result
from retest.model.units import counted
from retest.operations import audit as auditing
from retest.operations.audit import AuditResult
from retest.reports.objects import finding_object, input_object
from retest.reports.since import since_in_words, since_object

_SILENCED = "silenced"
_HEADINGS = (Result.FALSE, Result.EXPIRED, Result.ADVICE, Result.UNKNOWN, _SILENCED)
_LISTED_ON_REQUEST = (Result.UNKNOWN, _SILENCED)


@click.command()
@click.option("--all", "everything", is_flag=True, help="Also list unknown and silenced findings.")
@click.option("--since", metavar="REF", help="List only what became false since HEAD left REF.")
@source_option
@json_option
def audit(everything: bool, since: str | None, sources: tuple[Path, ...], as_json: bool) -> None:
    """Check the claims in instruction files: paths, links, scripts, targets and versions.

    Exits 1 if a claim is false or expired, and 2 if retest.toml has a fault. Nothing in those
    files is run.

    \b
    Examples:
      retest audit
      retest audit --all --source ~/notes/memory
      retest audit --since origin/main
      retest audit --json
    """
    done = auditing.audit(here(sources), Printer(), since)
    if as_json:
        print_json(_audit_object(done))
    else:
        for heading in _HEADINGS:
            group = [each for each in done.listed if _heading(each) == heading]
            if group and (everything or heading not in _LISTED_ON_REQUEST):
                print_findings(heading, heading.capitalize(), group)
                say()
        _print_summary(done, everything)
    raise SystemExit(done.exit_code)


def _heading(finding: Finding) -> str:
    return _SILENCED if finding.silenced else finding.result


def _print_summary(done: AuditResult, everything: bool) -> None:
    findings, files, problems = done.findings, done.files, done.unread.problems
    counts = Counter(_heading(each) for each in findings if each.result is not Result.ADVICE)
    results = ", ".join(f"{counts[h]:,} {h}" for h in (Result.TRUE, *_HEADINGS) if counts[h])
    if files:
        checked = f"Checked {counted(counts.total(), 'claim')} in {counted(files, 'file')}"
        paragraph(f"{checked}: {results}." if results else f"{checked}.")
    elif not problems:
        paragraph("No instruction files were found: no AGENTS.md, CLAUDE.md or the like.")
    if done.since:
        paragraph(since_in_words(done.since))
    if problems:
        paragraph(f"Some input was left out: see the {counted(len(problems), 'error')} above.")
    print_notes(done.unread)
    if not everything and any(_heading(each) in _LISTED_ON_REQUEST for each in done.listed):
        paragraph(dim("`retest audit --all` also lists the unknown and the silenced."))
    if failing := [finding for finding in done.listed if finding.fails]:
        print_remedy(failing)


def _audit_object(done: AuditResult) -> dict[str, object]:
    listed = [finding for finding in done.listed if finding.result is not Result.TRUE]
    counts = Counter(map(_heading, done.findings))
    return {
        "findings": [finding_object(each) for each in listed if not each.silenced],
        "silenced": [
            finding_object(each) | {"reason": each.silenced} for each in listed if each.silenced
        ],
        "counts": {
            "files": done.files,
            **{str(heading): counts[heading] for heading in (Result.TRUE, *_HEADINGS)},
        },
        "since": since_object(done.since),
        **input_object(done.unread),
    }
