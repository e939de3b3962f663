"""Pick, test, record."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

from msgspec import Struct

from retest.checks.runner import Runner, provable_method, usual_method
from retest.model.config import Settings
from retest.model.directive import Directive
from retest.model.evidence import Evidence, Method
from retest.model.status import State, Status
from retest.operations.project import Project
from retest.operations.project.claims import record_claims
from retest.operations.project.recording import Recorder
from retest.operations.project.watching import Watcher
from retest.operations.sweep.dispatch import Allowance, Pick, Turn, take_turns


class NotApplicable(Struct, frozen=True):
    """A rule whose `only_if` is false here. It is counted, and nothing is recorded."""

    directive: str


Result = Evidence | NotApplicable
# Each result is stored before it is yielded. Closing the generator stops whatever still runs.
Results = Generator[Result, None, None]


def sweep(
    project: Project,
    states: Sequence[State],
    settings: Settings,
    allowance: Allowance,
    seed: int | None = None,
) -> Results:
    """Test these rules in the policy's order, as far as the allowance goes."""

    def pick() -> list[Pick]:
        from retest.operations.sweep.planning import plan  # numpy loads while the sandboxes start

        return plan(project, states, settings, seed)

    return _retest(project, states, pick, allowance)


def run(project: Project, states: Sequence[State], method: Method | None = None) -> Results:
    """Test these rules now, whatever a policy would have picked."""
    watcher = Watcher(project.tree, project.config)
    directives = (state.directive for state in states if state.directive.testable)
    picks = [
        Pick(each, "asked for by name", 0, watcher.digest(each), by_name=True)
        for each in directives
    ]
    return _retest(project, states, lambda: picks, Allowance(), method)


def prove(project: Project, directives: Sequence[Directive]) -> Results:
    """Run each check after its `lapses_after`. A proof never changes a rule's status."""
    recorder = Recorder(project)
    with Runner(project.repo, project.permissions) as runner:
        for directive in directives:
            method = provable_method(directive) or usual_method(directive)
            seen = runner.prove(directive, method)
            if seen is None:
                yield NotApplicable(directive.id)
            else:
                yield recorder.record(directive, method, seen, picked="to prove it", proof=True)


def exit_code(project: Project, states: Sequence[State]) -> int:
    statuses = {state.status for state in states}
    if project.problems:
        return 2
    if Status.NEEDS_REVIEW in statuses:
        return 1
    return 3 if Status.INCONCLUSIVE in statuses or not project.directives else 0


def _retest(
    project: Project,
    states: Sequence[State],
    pick: Callable[[], Sequence[Pick]],
    allowance: Allowance,
    method: Method | None = None,
) -> Results:
    recorder = Recorder(project)
    with (
        ThreadPoolExecutor(allowance.jobs) as pool,
        Runner(project.repo, project.permissions) as runner,
    ):
        at_once = 0 if method is Method.VIOLATION else int(min(allowance.jobs, allowance.tests))
        warming = runner.warm_up((state.directive for state in states), at_once, pool)
        picks = pick()
        yield from record_claims(project, states, recorder)
        wait(warming)
        with closing(take_turns(pool, runner, picks, allowance, method)) as turns:
            yield from (_recorded(recorder, turn) for turn in turns)


def _recorded(recorder: Recorder, turn: Turn) -> Result:
    pick = turn.pick
    if turn.seen is None:
        return NotApplicable(pick.directive.id)
    return recorder.record(
        pick.directive,
        turn.method,
        turn.seen,
        picked=pick.why,
        watched=pick.watched,
        by_name=pick.by_name,
        duration=turn.seconds,
    )
