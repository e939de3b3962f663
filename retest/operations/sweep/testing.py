"""Test and record: what a sweep and a run by name have in common."""

import logging
import sys
from collections import deque
from collections.abc import Collection, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing
from typing import Any, Self

from retest.checks.runner import Runner
from retest.model.directive import Directive
from retest.model.evidence import NotApplicable, Tested, Unasked
from retest.model.status import State, Status
from retest.operations.job import Listener
from retest.operations.project import Project
from retest.operations.project.claims import record_claims
from retest.operations.project.recording import Recorder
from retest.operations.sweep.dispatch import Allowance, Finished, Pick, run_picks
from retest.system.timing import timed

# A thread that talks to a sandbox waits for a busy one's turn to end, after each system call.
_TURN_SECONDS = 0.0002

log = logging.getLogger(__name__)


class Tester:
    """Sandboxes start and end in other threads, while the caller gets on with its own work."""

    def __init__(
        self, project: Project, allowance: Allowance, listener: Listener, online: bool = False
    ) -> None:
        project.ledger.open()  # so that a fault shows before any sandbox starts
        self._project = project
        self._allowance = allowance
        self._listener = listener
        self._pool = ThreadPoolExecutor(allowance.most_at_once)
        forges = None
        if online:
            from retest.system.forges.asking import Forges  # slow to import

            forges = Forges(project.root)
        self._runner = Runner(project.repo, project.permissions, forges=forges)
        self._warming: list[Future[Any]] = []
        self._closing: Future[None] | None = None
        self._usual_turn = sys.getswitchinterval()

    def __enter__(self) -> Self:
        sys.setswitchinterval(_TURN_SECONDS)
        return self

    def __exit__(self, *_: object) -> None:
        with self._pool:
            sys.setswitchinterval(self._usual_turn)
            if self._closing:
                self._closing.result()
            else:
                self._runner.close()

    def warm_up(self, directives: Iterable[Directive]) -> None:
        at_once = int(min(self._allowance.most_at_once, self._allowance.tests))
        self._warming = self._runner.warm_up(directives, at_once, self._pool)

    def retest(self, states: Sequence[State], picks: Sequence[Pick]) -> list[Tested]:
        """The news of these rules' claims, and then the results of the picks, in their order."""
        recorder = Recorder(self._project)
        news: list[Tested] = []
        with timed(log, "checking the claims"):
            for evidence in record_claims(self._project, states, recorder):
                news.append(evidence)
                self._listener.result(evidence)
        with timed(log, "waiting for the sandboxes to start"):
            wait(self._warming)
        with timed(log, "testing"):
            done = self._test(picks, recorder)
        self._closing = self._pool.submit(self._runner.close)
        for left in picks[len(done) :]:
            log.info("left %s for later: the budget or --max is spent", left.directive.id)
        return news + [done[each.directive.id] for each in picks[: len(done)]]

    def record(self, finished: Sequence[Finished]) -> None:
        """Tests that ended in another process."""
        recorder = Recorder(self._project)
        for each in finished:
            _recorded(recorder, each)

    def _test(self, picks: Sequence[Pick], recorder: Recorder) -> dict[str, Tested]:
        done: dict[str, Tested] = {}
        queue = deque(picks)
        self._listener.waiting_for(next(iter(queue), None))
        with closing(run_picks(self._pool, self._runner, picks, self._allowance)) as tests:
            for finished in tests:
                with self._project.ledger.together():
                    saved = [_recorded(recorder, each) for each in finished]
                for result in saved:
                    done[result.directive] = result
                    self._listener.step()
                in_order = []
                while queue and queue[0].directive.id in done:
                    in_order.append(done[queue.popleft().directive.id])
                # If nobody asked for threads, their timing is hidden.
                self._listener.results(saved if self._allowance.jobs else in_order)
                self._listener.waiting_for(next(iter(queue), None))
        self._listener.waiting_for(None)
        return done


def exit_code(project: Project, states: Sequence[State]) -> int:
    return exit_code_for(project, {state.status for state in states})


def exit_code_for(project: Project, statuses: Collection[Status]) -> int:
    if project.problems:
        return 2
    if Status.NEEDS_REVIEW in statuses:
        return 1
    return 3 if Status.INCONCLUSIVE in statuses or not project.directives else 0


def _recorded(recorder: Recorder, finished: Finished) -> Tested:
    pick, seen = finished.pick, finished.seen
    if seen is None:
        log.info("skipped %s: its `only_if` is false here", pick.directive.id)
        return NotApplicable(pick.directive.id)
    if seen.unasked:
        log.info("skipped %s: %s", pick.directive.id, seen.detail)
        return Unasked(pick.directive.id)
    log.info("%s: %s after %.3fs", pick.directive.id, seen.outcome, finished.seconds)
    return recorder.record(
        pick.directive,
        pick.method,
        seen,
        picked=pick.why,
        by_name=pick.by_name,
        watched=pick.watched,
        duration=finished.seconds,
    )
