"""Which results from the moment of use are worth storing, and storing them."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import timedelta

from msgspec import Struct
from msgspec.structs import replace

from retest.model.evidence import WHILE_EDITED, Evidence, Method, Observation, Outcome
from retest.model.status import State
from retest.operations.project import Project
from retest.operations.project.recording import Recorder
from retest.operations.sweep.changes import last_told
from retest.store.handover import Before, Handover, Move
from retest.system.git import GitError
from retest.system.stamps import machine_name, now

# The same result is stored again only after this long, however often sessions start.
_SAID_AGAIN_AFTER = timedelta(hours=20)


class FreshResult(Struct, frozen=True):
    """What a rule's check, or one of its claims, said just now."""

    state: State
    seen: Observation
    seconds: float = 0
    claim: str | None = None
    portable: bool | None = None
    is_change: bool = False

    @property
    def is_new_lapse(self) -> bool:
        return self.is_change and self.seen.outcome is Outcome.LAPSED


def if_news(result: FreshResult) -> Iterator[FreshResult]:
    state, outcome = result.state, result.seen.outcome
    method = Method.CLAIM if result.claim else Method.PREDICATE

    def is_of_it(record: Evidence) -> bool:
        same_place = record.scope in ("", machine_name())
        return same_place and (record.method, record.claim) == (method, result.claim)

    lapses = [lapse for lapse in state.lapses if is_of_it(lapse.evidence)]
    if outcome is Outcome.INCONCLUSIVE:
        return
    # A passing edit, or another branch, must not use up a person's answer to a lapse.
    is_answered = result.claim in state.excused or any(lapse.answered for lapse in lapses)
    if outcome is Outcome.HOLDS and is_answered:
        return
    earlier = [each.evidence for each in lapses] if result.claim else [*state.results, state.latest]
    last = max(filter(is_of_it, filter(None, earlier)), key=lambda r: r.order, default=None)
    if last is None or last.outcome is not outcome:
        yield replace(result, is_change=True)
    elif is_old(last):
        yield result


def store_news(
    project: Project, news: Sequence[FreshResult], occasion: str, next_sweep: Handover
) -> list[Evidence]:
    recorder, start = Recorder(project, at_use=True), time.time()
    changes = [each for each in news if each.is_change]
    edited = (
        WHILE_EDITED if any(each.is_new_lapse for each in changes) and _is_edited(project) else ""
    )
    for each in changes:
        id = each.state.directive.id
        next_sweep.untold.setdefault(id, Before(last_told(each.state), start))
        if each.is_new_lapse and not each.claim:  # the edit may be undone by then
            next_sweep.move(id, Move(f"it lapsed when {occasion}", start))
    with project.ledger.together():
        return [
            recorder.record(
                each.state.directive,
                Method.CLAIM if each.claim else Method.PREDICATE,
                each.seen,
                picked=occasion + edited * each.is_new_lapse,
                duration=each.seconds,
                claim=each.claim,
                portable=each.portable,
            )
            for each in news
        ]


def is_old(record: Evidence) -> bool:
    return abs(now() - record.time) > _SAID_AGAIN_AFTER


def _is_edited(project: Project) -> bool:
    with suppress(GitError):
        return project.tree.is_edited()
    return False
