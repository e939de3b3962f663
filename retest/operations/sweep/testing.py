"""Test and record: what a sweep and a run by name have in common."""

import logging
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

from retest.checks.runner import Runner
from retest.model.evidence import NotApplicable, Tested
from retest.model.status import State, Status
from retest.operations.job import Listener
from retest.operations.project import Project
from retest.operations.project.claims import record_claims
from retest.operations.project.recording import Recorder
from retest.operations.sweep.dispatch import Allowance, Finished, Pick, run_picks
from retest.system.timing import timed

log = logging.getLogger(__name__)


def retest_rules(
    project: Project,
    states: Sequence[State],
    pick: Callable[[], Sequence[Pick]],
    allowance: Allowance,
    listener: Listener,
    warm_up: bool = True,
) -> list[Tested]:
    """The news of these rules' claims, and then the results of the picks, in their order."""
    recorder = Recorder(project)
    results: list[Tested] = []
    with (
        ThreadPoolExecutor(allowance.most_at_once) as pool,
        Runner(project.repo, project.permissions) as runner,
    ):
        at_once = int(min(allowance.most_at_once, allowance.tests)) if warm_up else 0
        warming = runner.warm_up((state.directive for state in states), at_once, pool)
        with timed(log, "picking"):
            picks = pick()
        with timed(log, "checking the claims"):
            for evidence in record_claims(project, states, recorder):
                results.append(evidence)
                listener.result(evidence)
        with timed(log, "waiting for the sandboxes to start"):
            wait(warming)

        done: dict[str, Tested] = {}
        untold = deque(each.directive.id for each in picks)
        with timed(log, "testing"), closing(run_picks(pool, runner, picks, allowance)) as tests:
            for finished in tests:
                result = done[finished.pick.directive.id] = _recorded(recorder, finished)
                listener.step()
                if allowance.jobs:
                    listener.result(result)
                    continue
                # Nobody asked for threads, so nobody should see their timing.
                while untold and untold[0] in done:
                    listener.result(done[untold.popleft()])
    for left in picks[len(done) :]:
        log.info("left %s for later: the budget or --max is spent", left.directive.id)
    return results + [done[each.directive.id] for each in picks[: len(done)]]


def exit_code(project: Project, states: Sequence[State]) -> int:
    statuses = {state.status for state in states}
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
