"""What a sweep has to tell someone who heard of all the sweeps before it."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from retest.model.status import Standing, State, Status
from retest.store.handover import Before

_BY_VALUE: dict[str, Status | Standing] = {
    each: each for kind in (Status, Standing) for each in kind
}


class StatusChange(Struct, frozen=True):
    was: Status | Standing
    state: State
    details: list[str]  # of each new lapse, or else of its status


def changes(
    before: Sequence[State], after: Sequence[State], untold: Mapping[str, Before]
) -> Iterator[StatusChange]:
    """Each rule that has another status, or a new lapse to review, whoever saw it first."""
    earlier = {state.directive.id: state for state in before}
    for state in after:
        was = earlier[state.directive.id]
        told = last_told(was)
        known = {lapse.since for lapse in was.lapses}
        if unheard := untold.get(state.directive.id):
            told = _BY_VALUE.get(unheard.status, told)
            known = {since for since in known if since.timestamp() < unheard.time}
        new = [lapse.evidence.detail for lapse in state.lapses if lapse.since not in known]
        if state.status is not told or (new and state.status is Status.NEEDS_REVIEW):
            yield StatusChange(told, state, new or ([state.detail] if state.detail else []))


def last_told(state: State) -> Status | Standing:
    """An edit to a rule's file can change its status between sweeps, with nobody told."""
    if state.retired:
        return state.standing
    if state.status is not Status.INCONCLUSIVE or (state.latest and not state.latest.conclusive):
        return state.status
    return Status.HOLDING if state.latest else Status.UNTESTED
