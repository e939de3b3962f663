"""Where the rules that were moved up go in the queue."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from retest.model.output import masked
from retest.model.status import State
from retest.operations.sweep.dispatch import Pick
from retest.store.handover import Move

_MOVED = "moved up: "


def _is_spent(move: Move, state: State) -> bool:
    """Whether a sweep or a person has tested the rule since."""
    last = state.latest
    return last is not None and not last.at_use and last.time.timestamp() >= move.time


def unspent(moves: Mapping[str, Move], states: Sequence[State]) -> dict[str, Move]:
    found = ((state, moves.get(state.directive.id)) for state in states)
    return {
        state.directive.id: move
        for state, move in found
        if move and state.directive.testable and not _is_spent(move, state)
    }


def with_moves(
    picks: Sequence[Pick], moves: Mapping[str, Move], states: Sequence[State]
) -> list[Pick]:
    """No rule passes one that is due, and those that go early get at most half of the sweep."""
    if not (moves := unspent(moves, states)):
        return list(picks)
    picks = [_explained(pick, moves.get(pick.directive.id)) for pick in picks]
    fixed = max((place for place, pick in enumerate(picks, 1) if pick.is_due), default=0)
    moved = [pick for pick in picks[fixed:] if pick.directive.id in moves]
    moved.sort(key=lambda pick: not moves[pick.directive.id].pressing)
    return [*picks[:fixed], *_interleaved(picks[fixed:], moved, not _had_the_last_turn(states))]


def _interleaved(usual: Sequence[Pick], moved: Sequence[Pick], moved_first: bool) -> Iterator[Pick]:
    """After one goes early, the usual order has at least one test, and as many seconds."""
    waiting = {pick.directive.id: pick for pick in usual}
    early, owed = deque(moved), 0.0
    for pick in usual:
        while early and early[0].directive.id not in waiting:
            early.popleft()
        if early and moved_first and owed <= 0 and pick.directive.id in waiting:
            owed = early[0].cost
            yield waiting.pop(early[0].directive.id)
        if waiting.pop(pick.directive.id, None):
            owed, moved_first = owed - pick.cost, True
            yield pick


def _had_the_last_turn(states: Sequence[State]) -> bool:
    """Or a sweep with room for one test would never get to the others."""
    swept = (s.latest for s in states if s.latest and not (s.latest.at_use or s.latest.by_name))
    last = max(swept, key=lambda record: record.time, default=None)
    return last is not None and last.picked.startswith(_MOVED)


def _explained(pick: Pick, move: Move | None) -> Pick:
    if move is None:
        return pick
    return replace(pick, why=f"{_MOVED}{' '.join(masked(move.reason).split())}; {pick.why}")
