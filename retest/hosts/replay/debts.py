"""Which `then` guards are owed when a turn ends. Guards go by their place in one list."""

from bisect import bisect_left, bisect_right, insort
from typing import NamedTuple

from retest.hosts.transcripts.events import Where


class _Step(NamedTuple):
    where: Where
    owed: tuple[int, ...]
    settled: tuple[int, ...]


class Debts:
    """Of one session, since a subagent can settle its parent's. Notes may come in any order."""

    def __init__(self) -> None:
        self._steps: list[_Step] = []
        self._clean_slates: list[float] = [0]
        self._gaps: list[float] = []
        self._shared: dict[tuple[int, ...], tuple[int, ...]] = {}  # one copy of each

    def note_call(self, where: Where, owed: tuple[int, ...], settled: tuple[int, ...]) -> None:
        if owed or settled:
            shared = (self._shared.setdefault(each, each) for each in (owed, settled))
            insort(self._steps, _Step(where, *shared), key=_time)

    def note_turns_edge(self, where: Where) -> None:
        """The main agent's turn takes every debt with it, even a running subagent's."""
        if not where.agent:
            insort(self._clean_slates, where.at)

    def note_gap(self, where: Where) -> None:
        """A call may have gone unseen here."""
        insort(self._gaps, where.at)

    def has_gap(self, start: float, end: Where) -> bool:
        return bisect_left(self._gaps, start) < bisect_right(self._gaps, end.at)

    def owed(self, start: float, end: Where) -> list[int]:
        """A subagent owes only where its own edit was the last."""
        if end.agent:
            start = max(start, self._clean_slates[bisect_right(self._clean_slates, end.at) - 1])
        first = bisect_left(self._steps, start, key=_time)
        last = bisect_right(self._steps, end.at, key=_time)
        owed: set[int] = set()
        for step in self._steps[first:last]:
            owed.difference_update(step.settled, step.owed)
            if end.agent in ("", step.where.agent):
                owed.update(step.owed)
        return sorted(owed)


def _time(step: _Step) -> float:
    return step.where.at
