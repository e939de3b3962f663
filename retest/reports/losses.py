"""Lost checks and lost evidence, in words."""

from collections.abc import Iterator

from retest.model.units import counted
from retest.operations.losses import Losses, LostCheck
from retest.reports.wording import minute


def losses_in_words(losses: Losses) -> Iterator[str]:
    yield from map(_lost_check, losses.checks)
    if lost := losses.evidence:
        yield (
            f"Evidence was lost: .retest/evidence.db had {counted(lost.records, 'record')} at "
            f"{minute(lost.last_seen)}, and has since been removed, as `git clean -x` does. Lapses "
            "that it held are not shown. `retest import` an export to bring it back, or let "
            "`retest sweep` test every rule again."
        )


def _lost_check(lost: LostCheck) -> str:
    if lost.directive is None:
        return f"{lost.was}: its check was lost, with its whole entry in {lost.declared_in}."
    origin = f"; it was in {lost.declared_in}" if lost.declared_in else ""
    name = f", as {lost.was}" if lost.was != lost.directive else ""
    remedy = "Put it back, write one with `retest add`, or `retest confirm` the rule without it"
    return f"{lost.directive}: its check was lost{origin}{name}. {remedy}."
