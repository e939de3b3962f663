"""What has gone without anyone's decision, and would leave rules looking as if never tested."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from msgspec import Struct
from msgspec.structs import replace

from retest.operations.project import Project
from retest.operations.project.roll_call import RollCall
from retest.system.stamps import now

_LISTED_FOR = timedelta(days=30)


class LostCheck(Struct, frozen=True):
    directive: str | None  # the rule's id today; None if it can't be found
    was: str  # its id then
    declared_in: str | None  # None if it was derived, or if that is not known
    new: bool  # no earlier sweep has said so


class LostEvidence(Struct, frozen=True):
    records: int
    last_seen: datetime
    new: bool


class Losses(Struct, frozen=True):
    checks: list[LostCheck]
    evidence: LostEvidence | None

    @property
    def news(self) -> "Losses":
        evidence = self.evidence if self.evidence and self.evidence.new else None
        return Losses([check for check in self.checks if check.new], evidence)

    def of_rule(self, id: str) -> "Losses":
        return replace(self, checks=[check for check in self.checks if check.directive == id])


def find_losses(project: Project) -> Losses:
    return _losses(project, RollCall(project))


def tell_losses(project: Project, all_tested: bool) -> Losses:
    """For a sweep, after which they are no news. A ledger is missed until all is tested again."""
    roll = RollCall(project)
    losses, ledger = _losses(project, roll), project.ledger
    roll.save(*(replace(check, missed=now()) for check, _ in roll.lost if not check.missed))
    if sighting := ledger.lost():
        if all_tested:
            ledger.witness.forget()
        else:
            ledger.witness.remember(replace(sighting, told=True))
    return losses


def _losses(project: Project, roll: RollCall) -> Losses:
    seen = project.ledger.lost()
    evidence = LostEvidence(seen.records, seen.time, not seen.told) if seen else None
    return Losses(list(_unanswered(project, roll)), evidence)


def _unanswered(project: Project, roll: RollCall) -> Iterator[LostCheck]:
    last_decided = {decision.directive: decision.time for decision in project.decisions}
    for check, rule in roll.lost:
        id, missed = rule.id if rule else None, check.missed
        decided = last_decided.get(id or check.directive)
        if not missed or not (now() - missed > _LISTED_FOR or (decided and decided > missed)):
            yield LostCheck(id, check.directive, check.declared_in, new=not missed)
