"""What a change broke, told apart from what was wrong before it."""

from collections.abc import Sequence

from msgspec import Struct

from retest.model.finding import Finding
from retest.model.status import State, Status
from retest.operations.since.base import Base
from retest.operations.since.findings import made_false
from retest.operations.since.rules import Age, Trouble, trouble_with


class Since(Struct, frozen=True, kw_only=True):
    ref: str
    base: str  # the commit at which the change began
    findings: list[Finding]  # that it made false
    old_findings: int
    troubles: list[Trouble]  # of each rule that needs review or is inconclusive

    def aged(self, age: Age) -> list[Trouble]:
        return [trouble for trouble in self.troubles if trouble.age is age]

    @property
    def statuses(self) -> dict[str, Status]:
        """The rules that count against the change, and as what."""
        new = {each.state.directive.id: each.state.status for each in self.aged(Age.NEW)}
        untold = (each.state.directive.id for each in self.aged(Age.UNTOLD))
        return new | dict.fromkeys(untold, Status.INCONCLUSIVE)


def compare(base: Base, states: Sequence[State] = ()) -> Since:
    findings = made_false(base)
    troubled = (s for s in states if s.status.wants_attention)
    return Since(
        ref=base.ref,
        base=base.commit,
        findings=findings,
        old_findings=sum(finding.fails for finding in base.project.findings) - len(findings),
        troubles=[trouble_with(state, base, findings) for state in troubled],
    )
