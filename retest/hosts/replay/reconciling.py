"""Finding the hook's record of each hit."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from retest.hosts.hook.events import STOP, SUBAGENT_STOP
from retest.hosts.replay.matching import Firing
from retest.hosts.transcripts.events import CallResult
from retest.store.hits import Done, Hit


class Reconciling:
    """A row of the log vouches for one hit at most."""

    def __init__(self, rows: Sequence[Hit], turn_ids: Collection[str]) -> None:
        self._turn_ids = turn_ids  # of the turns that were replayed
        self._faults = {(*_key(row), row.directive) for row in rows if row.done is Done.FAULT}
        self._left: dict[tuple[str, str], dict[tuple[str, ...], list[Hit]]] = defaultdict(dict)
        for row in rows:
            if row.done is not Done.FAULT:
                self._left[row.session, row.directive].setdefault(_key(row), []).append(row)

    def rows_for(self, firings: Sequence[Firing]) -> list[Hit | None]:
        """By id first, so that a row goes to the hit that it names."""
        exact = [self._left_for(each).pop(_key_of(each), [None])[0] for each in firings]
        return [row or self._by_likeness(each) for each, row in zip(firings, exact, strict=True)]

    def had_fault(self, firing: Firing) -> bool:
        return any((*_key_of(firing), id) in self._faults for id in ("", firing.directive))

    def unclaimed_refusals(self) -> Iterator[Hit]:
        """Of calls. A script of Codex's that catches a refusal leaves no trace of it."""
        rows = (same[0] for left in self._left.values() for same in left.values())
        return (row for row in rows if row.done is Done.REFUSED and row.call)

    def _left_for(self, firing: Firing) -> dict[tuple[str, ...], list[Hit]]:
        return self._left.get((firing.where.session, firing.directive), {})

    def _by_likeness(self, firing: Firing) -> Hit | None:
        left = self._left_for(firing)
        key = next((key for key, rows in left.items() if self._may_be(rows[0], firing)), None)
        return left.pop(key)[0] if key else None

    def _may_be(self, row: Hit, firing: Firing) -> bool:
        """Where one side has no id, or none that the other could have."""
        where = firing.where
        if _is_at_turn_end(row) != (firing.call is None):
            return False
        if firing.call is None:
            is_free = not (row.turn and where.turn) or row.turn not in self._turn_ids
            return is_free and row.agent == where.agent
        if (firing.call and row.call) or (row.turn and where.turn and row.turn != where.turn):
            return False
        return row.done is Done.REFUSED or firing.result is not CallResult.REFUSED


def _is_at_turn_end(row: Hit) -> bool:
    return row.event in (STOP, SUBAGENT_STOP) if row.event else not row.call


def _key(row: Hit) -> tuple[str, ...]:
    """Rows with the same key are about the same call, or the same turn."""
    if _is_at_turn_end(row):
        return row.session, row.agent, row.turn or str(row.time)
    return row.session, row.call or str(row.time)


def _key_of(firing: Firing) -> tuple[str, ...]:
    where = firing.where
    if firing.call is None:
        return where.session, where.agent, where.turn
    return where.session, firing.call
