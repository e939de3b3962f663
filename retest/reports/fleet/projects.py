"""Each project as the fleet's page shows it, whether or not it was swept."""

import base64
from collections import Counter
from functools import cached_property
from urllib.parse import quote

from msgspec import DecodeError, Struct

from retest.model.output import masked
from retest.model.status import Status
from retest.operations.fleet.results import ProjectResult
from retest.reports.fleet.summary import ProjectSummary, Statement, as_statement, read_summary


class ShownProject(Struct, frozen=True, kw_only=True, dict=True):
    name: str
    summary: ProjectSummary | None  # None if it was not swept
    errors: list[str]
    tested: int = 0
    left_for_later: int = 0
    changed_ids: set[str] = set()
    new_claims: set[Statement] = set()

    def is_new(self, said: Statement) -> bool:
        """Whether the last run had it otherwise."""
        return said.id in self.changed_ids if said.id else said in self.new_claims

    @cached_property
    def anchor(self) -> str:
        return "project=" + quote(self.name, safe="/:@", errors="backslashreplace")

    @property
    def statements(self) -> list[Statement]:
        return self.summary.statements if self.summary else []

    @property
    def false_claims(self) -> list[Statement]:
        return self.summary.false_claims if self.summary else []

    @cached_property
    def rules(self) -> Counter[Status]:
        return Counter(each.status for each in self.statements if not each.is_claim)

    @cached_property
    def statuses(self) -> Counter[Status]:
        """Of rules and written claims alike."""
        return Counter(each.status for each in self.statements)

    @property
    def packed_report(self) -> str:
        return base64.b64encode(self.summary.body).decode() if self.summary else ""

    @property
    def traits(self) -> list[str]:
        """What the table of projects can be filtered by."""
        if not self.summary:
            return ["not-swept"]
        rules = self.rules.total()
        traits = {
            "needs-review": self.statuses[Status.NEEDS_REVIEW],
            "false": self.false_claims,
            "bad-input": self.errors,
            "inconclusive": self.statuses[Status.INCONCLUSIVE],
            "later": self.left_for_later,
            "no-check": rules and not self.summary.census.with_check,
            "no-rules": not rules,
        }
        return [name for name, applies in traits.items() if applies]


def shown(result: ProjectResult) -> ShownProject:
    if result.report is None:
        return _not_swept(result, result.error or "Its worker sent no report.")
    try:
        summary = read_summary(result.report)
    except DecodeError:
        return _not_swept(result, "Its report can't be read. Its worker may run another version.")
    errors = masked(result.error or "").splitlines()
    if summary.personal_problems:  # which the result's own error quotes
        errors = [*summary.problems, "A personal file has a fault; `retest status` says which."]
    return ShownProject(
        name=result.name,
        summary=summary,
        errors=errors,
        tested=result.tested,
        left_for_later=result.left_for_later,
        changed_ids={state.directive.id for state in result.changed},
        new_claims=set(map(as_statement, result.new_claims)),
    )


def _not_swept(result: ProjectResult, why: str) -> ShownProject:
    return ShownProject(name=result.name, summary=None, errors=masked(why).splitlines())
