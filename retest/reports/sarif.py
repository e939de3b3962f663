"""The report as SARIF 2.1.0, with what GitHub's code scanning asks for beyond the standard."""

import json
import re
from pathlib import Path
from urllib.parse import quote

from retest import __version__
from retest.model.directive import Span
from retest.model.output import printable
from retest.reports.contents import Report
from retest.reports.flags import Cause, Flag, flags
from retest.reports.objects import Json
from retest.system.git import path_in_repository

_CAUSES = {
    Cause.LAPSED: (
        "A rule's condition has lapsed",
        "The condition under which this rule made sense no longer holds. That is evidence, not a "
        "verdict: the rule may have a reason that nobody wrote down.",
        "Read the evidence with `retest show ID`, then `retest confirm`, `amend` or `withdraw` it.",
    ),
    Cause.FALSE_CLAIM: (
        "An instruction states something that is no longer so",
        "A path, command or other fact that this line names is gone or has changed.",
        "Mend its text. The message has the other ways to answer it.",
    ),
    Cause.STILL_PRESENT: (
        "A withdrawn rule is still in its file",
        "Someone withdrew this rule, but agents can still read it.",
        "Take it out with `retest withdraw`, or restore it with `retest reinstate`.",
    ),
    Cause.INCONCLUSIVE: (
        "A rule could not be tested",
        "This rule's check could not tell, which counts neither for the rule nor against it.",
        "Mend the cause that the message names, then `retest run ID`.",
    ),
}


def sarif_report(report: Report) -> str:
    prefix = path_in_repository(report.project.root)
    notices = [("error", str(problem)) for problem in report.problems]
    notes = (report.personal_notice, report.stale_notice, *report.unread)
    notices += [("note", note) for note in notes if note]
    driver = {"name": "retest", "version": __version__, "rules": list(map(_descriptor, Cause))}
    invocation = {
        "executionSuccessful": not report.project.problems,
        "toolConfigurationNotifications": [
            {"level": level, "message": _message(text)} for level, text in notices
        ],
    }
    run = {
        "tool": {"driver": driver},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": [_result(report, flag, prefix) for flag in flags(report)],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _level(cause: Cause) -> str:
    return "note" if cause is Cause.INCONCLUSIVE else "warning"


def _descriptor(cause: Cause) -> Json:
    short, full, remedy = _CAUSES[cause]
    return {
        "id": cause.value,
        "shortDescription": {"text": short},
        "fullDescription": {"text": full},
        "help": {"text": remedy},
        "defaultConfiguration": {"level": _level(cause)},
    }


def _result(report: Report, flag: Flag, prefix: str) -> Json:
    properties: Json = {"directive": flag.directive} if flag.directive else {}
    if flag.directive in report.personal:
        properties["personal"] = True
    return {
        "ruleId": flag.cause.value,
        "ruleIndex": list(Cause).index(flag.cause),
        "level": _level(flag.cause),
        "message": _message(flag.message),
        "locations": [_location(report, flag.place, prefix)] if flag.place else [],
        "properties": properties,
    }


def _message(text: str) -> Json:
    # Even in plain text, SARIF reads {0} as a placeholder and [text](target) as a link.
    text = re.sub(r"[{}]", r"\g<0>\g<0>", printable(text))
    return {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", text) if "](" in text else text}


def _location(report: Report, span: Span, prefix: str) -> Json:
    path = Path(span.path)
    uri = path.as_uri() if path.is_absolute() else quote(bytes(prefix / path))
    document = report.project.rulebook.documents.get(span.path)
    lines = document.text.split("\n") if document else []
    width = len(lines[span.end_line - 1]) if span.end_line <= len(lines) else 0
    region = {
        "startLine": span.line,
        "startColumn": 1,
        "endLine": span.end_line,
        "endColumn": width + 1,
    }
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}
