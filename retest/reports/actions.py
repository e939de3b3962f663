"""What a sweep leaves on its run's page in GitHub Actions: annotations and a summary."""

import os
from collections.abc import Iterator
from pathlib import Path

from retest.model.directive import Span
from retest.operations.project import Project
from retest.operations.since import Since
from retest.reports.contents import Report, gather
from retest.reports.flags import Cause, flags
from retest.reports.markdown import markdown_report
from retest.system.actions import workflow_command
from retest.system.git import path_in_repository

MOST_A_LEVEL = 10  # GitHub drops a step's further annotations without a word
LARGEST_SUMMARY = 1_000_000  # bytes; past 1 MiB it drops the whole summary


def publish(project: Project, since: Since | None = None) -> str:
    """Append to the step's summary, and return the lines that annotate it when printed."""
    report = gather(project, most_dated=0, since=since)
    lines = list(_annotations(report))
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with Path(path).open("ab") as summary:
                room = LARGEST_SUMMARY - summary.tell()
                summary.write(f"\n{markdown_report(report, room)}".encode(errors="replace"))
        except OSError as error:
            # The sweep's own exit code is what the job is waiting for.
            cause = f"The summary could not be written to {path}: {error.strerror}"
            lines.insert(0, workflow_command("warning", cause, title="retest"))
    return "".join(f"{line}\n" for line in lines)


def _annotations(report: Report) -> Iterator[str]:
    prefix = path_in_repository(report.project.root)
    levels: dict[str, list[tuple[str, str, Span | None]]] = {
        "error": [],
        "warning": [],
        "notice": [],
    }
    for problem in report.problems:
        place = Span(problem.path, problem.line or 1, problem.line or 1)
        message = f"{problem}\nMend it, then: retest status"
        levels["error"].append(("retest could not use this", message, place))
    for flag in flags(report):
        level = "notice" if flag.cause is Cause.INCONCLUSIVE else "warning"
        levels[level].append((flag.title, flag.message, flag.place))

    for level, notes in levels.items():
        if len(notes) > MOST_A_LEVEL:
            more = f"{len(notes) - MOST_A_LEVEL + 1:,} more are in the summary, or: retest report"
            notes[MOST_A_LEVEL - 1 :] = [("retest", more, None)]
        for title, message, span in notes:
            yield workflow_command(level, message, **_place(span, prefix), title=title)


def _place(span: Span | None, prefix: str) -> dict[str, object]:
    return {"file": prefix + span.path, "line": span.line, "endLine": span.end_line} if span else {}
