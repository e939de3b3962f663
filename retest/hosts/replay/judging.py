"""What became of each hit, and whether one that the hook did not log is a miss."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from retest.hosts.replay.checkouts import Checkouts
from retest.hosts.replay.dating import guard_dates, hook_first_ran
from retest.hosts.replay.matching import Firing
from retest.hosts.replay.reconciling import Reconciling
from retest.hosts.replay.results import Excuse, HitOutcome, ReplayedHit
from retest.hosts.transcripts.events import CallResult
from retest.model.errors import RetestError
from retest.model.guard import Response
from retest.operations.project import Project
from retest.store import hits
from retest.store.hits import Done

_CLOCK_SLACK = 0.05  # seconds by which a file's time and a transcript's may be out of order
_OUTCOMES = {
    CallResult.SUCCEEDED: HitOutcome.BROKEN,
    CallResult.FAILED: HitOutcome.BROKEN,
    CallResult.REFUSED: HitOutcome.REFUSED,
    CallResult.DECLINED: HitOutcome.NOT_RUN,
    CallResult.INVALID: HitOutcome.NOT_RUN,
    CallResult.QUEUED: HitOutcome.UNKNOWN,
    CallResult.UNKNOWN: HitOutcome.UNKNOWN,
}


def judged(
    firings: Sequence[Firing], reconciling: Reconciling, hindsight: "Hindsight | None"
) -> Iterator[ReplayedHit]:
    """Without `hindsight`, a hit is held against the hook whatever it could have known."""
    for firing, row in zip(firings, reconciling.rows_for(firings), strict=True):
        hit = _hit_from(firing, row)
        if not row:
            hit.hook_fault, hit.set_aside = reconciling.had_fault(firing), _never_shown(firing)
            if hindsight and not (hit.set_aside or hit.hook_fault):
                hit.set_aside = hindsight.could_not_know(firing)
        yield hit


def _hit_from(firing: Firing, row: hits.Hit | None) -> ReplayedHit:
    where, outcome = firing.where, _OUTCOMES[firing.result]
    was_refused = bool(row and row.done is Done.REFUSED)
    if was_refused and outcome is HitOutcome.UNKNOWN:
        outcome = HitOutcome.REFUSED
    return ReplayedHit(
        directive=firing.directive,
        session=where.session,
        logged=bool(row),
        outcome=outcome,
        host=where.host,
        agent=where.agent or None,
        call=firing.call or None,
        at_turn_end=firing.call is None,
        time=datetime.fromtimestamp(where.at, UTC),
        transcript=firing.transcript,
        line=where.line,
        refusal_ignored=was_refused and firing.result is CallResult.SUCCEEDED,
    )


def _never_shown(firing: Firing) -> Excuse | None:
    """Why no hook, however well armed, need have logged it."""
    if firing.result is CallResult.INVALID:
        return Excuse.INVALID
    return Excuse.UNSURE if firing.is_unsure or firing.result is CallResult.QUEUED else None


class Hindsight:
    """What the hook of each worktree logged, and from when it could have known each guard."""

    def __init__(
        self, checkouts: Checkouts, dates: Mapping[str, float], folders: Iterable[str]
    ) -> None:
        roots = {checkouts.root, *filter(None, map(checkouts.around, folders))}
        self.logs = {root: hits.read(root) for root in sorted(roots)}
        self._first_ran = {root: hook_first_ran(root, log) for root, log in self.logs.items()}
        self._dates = {root: dates if root == checkouts.root else _dates_in(root) for root in roots}

    def could_not_know(self, firing: Firing) -> Excuse | None:
        where, root = firing.where, firing.root
        if root is None:
            return Excuse.ELSEWHERE
        keys = (hits.guard_key(firing.directive, guard) for guard in firing.guards)
        if where.at + _CLOCK_SLACK < min(self._dates[root].get(key, math.inf) for key in keys):
            return Excuse.BEFORE_GUARD
        began = max(self._first_ran[root], self.logs[root].whole_since)
        return Excuse.BEFORE_LOG if where.at < began and not _is_sure_miss(firing) else None


def _is_sure_miss(firing: Firing) -> bool:
    """What should have been refused went ahead. It takes no log to show that."""
    refuses = any(guard.action is Response.REFUSE for guard in firing.guards)
    return refuses and _OUTCOMES[firing.result] is HitOutcome.BROKEN


def _dates_in(worktree: str) -> Mapping[str, float]:
    """Its branch may lack a guard, or it may be gone."""
    with suppress(RetestError, OSError):
        if Path(worktree).is_dir():
            with Project(Path(worktree)) as project:
                return guard_dates(project, {})
    return hits.armed_since(worktree)
