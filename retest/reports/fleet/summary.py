"""All that the fleet's page says of one project. It is made on the worker, which has the files."""

import zlib

from msgspec import Struct, msgpack

from retest.model.finding import Finding
from retest.model.output import masked, printable
from retest.model.status import State, Status
from retest.operations.census import Census, Lapsed
from retest.operations.project import Project
from retest.reports.contents import gather
from retest.reports.page import report_body


class Statement(Struct, frozen=True, kw_only=True):
    """A rule, a written claim, or a false claim outside both."""

    wording: str
    status: Status
    place: str
    id: str | None = None  # a false claim has none
    is_claim: bool = False
    has_check: bool = False
    is_guessed: bool = False  # its kind is
    detail: str | None = None
    lapse: Lapsed | None = None


class ProjectSummary(Struct, frozen=True, kw_only=True):
    """Nothing personal is in it, beyond a count."""

    statements: list[Statement]  # its rules and written claims
    false_claims: list[Statement]
    census: Census
    personal_rules: int
    personal_claims: int
    personal_problems: int
    problems: list[str]
    notes: list[str]
    body: bytes  # of its own HTML report, deflated


def own_report(project: Project) -> bytes:
    report = gather(project)
    lapses = {lapse.directive: lapse for lapse in report.census.lapses}
    summary = ProjectSummary(
        statements=[_of_rule(state, lapses.get(state.directive.id)) for state in report.states],
        false_claims=[as_statement(finding) for finding in report.false_claims],
        census=report.census,
        personal_rules=report.left_out,
        personal_claims=report.personal_claims,
        personal_problems=len(project.problems) - len(report.problems),
        problems=[masked(str(problem)) for problem in report.problems],
        notes=[*filter(None, [report.stale_notice]), *report.unread],
        body=zlib.compress(report_body(report).encode(errors="replace"), 9),
    )
    return msgpack.encode(summary)


def read_summary(report: bytes) -> ProjectSummary:
    return msgpack.decode(report, type=ProjectSummary)


def _of_rule(state: State, lapse: Lapsed | None) -> Statement:
    directive = state.directive
    return Statement(
        wording=printable(directive.wording),
        status=state.status,
        place=printable(str(directive.source or directive.declared_in or "")),
        id=directive.id,
        is_claim=directive.is_claim,
        has_check=directive.testable,
        is_guessed=directive.guess is not None,
        detail=state.detail and printable(state.detail),
        lapse=lapse,
    )


def as_statement(finding: Finding) -> Statement:
    return Statement(
        wording=masked(finding.claim),
        status=Status.NEEDS_REVIEW,
        place=printable(f"{finding.path}:{finding.line}"),
        is_claim=True,
        detail=masked(finding.detail),
    )
