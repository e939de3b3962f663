"""Testing the rules that someone names, whatever a policy would have picked."""

from collections.abc import Sequence

from retest.checks.runner import usual_method
from retest.model.directive import Directive, Kind
from retest.model.errors import RetestError
from retest.model.evidence import Method, Tested
from retest.model.status import State
from retest.operations.job import NOBODY, JobResult, Listener, Location, Unread
from retest.operations.project import Project
from retest.operations.project.watching import Watcher
from retest.operations.sweep.dispatch import Allowance, Pick
from retest.operations.sweep.testing import Tester, exit_code


class RunResult(JobResult, frozen=True, kw_only=True):
    results: list[Tested]
    states: list[State]  # of the rules named, afterwards


class NothingToRun(RetestError):
    """An agent named a rule that has no check, or one that can't be run as it stands."""

    def __init__(self, message: str, state: State) -> None:
        super().__init__(message, state)
        self.message, self.state = message, state

    def __str__(self) -> str:
        return self.message


def run(
    location: Location,
    ids: Sequence[str],
    violate: bool = False,
    listener: Listener = NOBODY,
    online: bool = False,
) -> RunResult:
    """With `violate`, by the violation even where there is a predicate."""
    with location.read(listener) as project:
        directives = [project.find(id) for id in ids]
        for each in directives if violate else ():
            if each.kind is not Kind.IRREVERSIBLE and not each.check.violation:
                raise RetestError(f"{each.id} has no `violation` to run; leave out --violate")
        before = project.states_of(directives)
        for state in before if location.for_agent else ():
            _ensure_an_agent_can_test(project, state)
        watcher = Watcher(project.tree, project.config)
        picks = [_pick(s.directive, violate, watcher) for s in before if s.directive.testable]
        listener.starting(len(picks))
        with Tester(project, Allowance(), listener, online) as tester:
            tester.warm_up(() if violate else directives)
            results = tester.retest(before, picks)
            states = project.states_of(directives)
        return RunResult(
            results=results,
            states=states,
            unread=Unread.of(project),
            exit_code=exit_code(project, states),
        )


def _pick(directive: Directive, violate: bool, watcher: Watcher) -> Pick:
    method = Method.VIOLATION if violate else usual_method(directive)
    return Pick(directive, method, "asked for by name", 0, watcher.digest(directive), by_name=True)


def _ensure_an_agent_can_test(project: Project, state: State) -> None:
    directive = state.directive
    if directive.trouble or not directive.testable:
        raise NothingToRun(f"nothing was run for {directive.id}", state)
    # Run without its grant, it would only record that it could not be told.
    with Project(project.root) as users:
        granted = users.permissions.allows(directive)
    if granted and project.permissions.request(directive).reach:
        cause = f"{directive.id} reaches past the default sandbox, as these tools never do"
        raise RetestError(f"{cause}; the user can run `retest run {directive.id}`")
