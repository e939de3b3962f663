"""What a sweep has to tell someone who heard of all the sweeps before it."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from retest.model.status import Standing, State, Status


class Change(Struct, frozen=True):
    was: Status | Standing
    state: State
    details: list[str]  # of each new lapse, or else of its status


def changes(before: Sequence[State], after: Sequence[State]) -> Iterator[Change]:
    """Each rule that has another status, or a new lapse to review."""
    earlier = {state.directive.id: state for state in before}
    for state in after:
        was = earlier[state.directive.id]
        told = _last_told(was)
        known = {lapse.since for lapse in was.lapses}
        new = [lapse.evidence.detail for lapse in state.lapses if lapse.since not in known]
        if state.status is not told or (new and state.status is Status.NEEDS_REVIEW):
            yield Change(told, state, new or ([state.detail] if state.detail else []))


def _last_told(state: State) -> Status | Standing:
    """An edit to a rule's file can change its status between sweeps, with nobody told."""
    if state.retired:
        return state.standing
    if state.status is not Status.INCONCLUSIVE or (state.latest and not state.latest.conclusive):
        return state.status
    return Status.HOLDING if state.latest else Status.UNTESTED
