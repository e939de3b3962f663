"""Going on with a sweep whose process was ended, because a test took too long."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct

from retest.model.status import State
from retest.operations.sweep.dispatch import Finished
from retest.system.stamps import now


class Resumption(Struct, frozen=True):
    began: datetime  # the sweep, before it was first stopped
    stopped: list[Finished]  # each test that it was stopped in

    @property
    def seconds_spent(self) -> float:
        return (now() - self.began).total_seconds()

    def unrecorded(self, states: Sequence[State]) -> list[Finished]:
        recorded = self._recorded(states)
        return [each for each in self.stopped if each.pick.directive.id not in recorded]

    def tried(self, states: Sequence[State]) -> set[str]:
        """The ids of the rules that have had their turn."""
        return self._recorded(states) | {each.pick.directive.id for each in self.stopped}

    def _recorded(self, states: Sequence[State]) -> set[str]:
        return {s.directive.id for s in states if s.latest and self.began <= s.latest.time <= now()}
