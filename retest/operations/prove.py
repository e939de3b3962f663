"""Showing that a rule's check is able to fail."""

from collections.abc import Sequence

from retest.checks.runner import Runner, proof_method, usual_method
from retest.model.directive import Directive
from retest.model.errors import RetestError
from retest.model.evidence import Evidence, NotApplicable, Outcome, Tested, Unasked
from retest.operations.job import NOBODY, Listener, Location, Unread
from retest.operations.project.recording import Recorder
from retest.operations.run import RunResult
from retest.probes import Reach


def prove(location: Location, ids: Sequence[str], listener: Listener = NOBODY) -> RunResult:
    """Run each check after a change that must sway it. A proof never changes a rule's status."""
    with location.read(listener) as project:
        directives = [_provable(project.find(id)) for id in ids]
        recorder, results = Recorder(project), []
        with Runner(project.repo, project.permissions) as runner:
            for directive in directives:
                results.append(_proof(runner, recorder, directive))
                listener.result(results[-1])
        outcomes = {each.outcome if isinstance(each, Evidence) else None for each in results}
        code = 1 if Outcome.HOLDS in outcomes else 0 if outcomes == {Outcome.LAPSED} else 3
        return RunResult(
            results=results,
            states=project.states_of(directives),
            unread=Unread.of(project),
            exit_code=2 if project.problems else code,
        )


def _proof(runner: Runner, recorder: Recorder, directive: Directive) -> Tested:
    method = proof_method(directive) or usual_method(directive)
    seen = runner.prove(directive, method)
    if seen is None:
        return NotApplicable(directive.id)
    if seen.unasked:
        return Unasked(directive.id)
    return recorder.record(directive, method, seen, picked="to prove it", proof=True, by_name=True)


def _provable(directive: Directive) -> Directive:
    if not directive.testable:
        raise RetestError(f"{directive.id} has no check to prove")
    if proof_method(directive):
        return directive
    if directive.check.leaves and all(p.reach is Reach.FORGE for p in directive.check.leaves):
        raise RetestError(
            f"{directive.id} can't be proved, since only its forge can close an issue"
        )
    if directive.check.lapses_after:
        cause = f"{directive.id} reads no file and runs no command, so `lapses_after` can't sway it"
        raise RetestError(f"{cause}; leave that out")
    remedy = 'add `lapses_after = "CMD"`, a change after which its check must say lapsed'
    raise RetestError(f"{directive.id} has nothing to prove it with; {remedy}")
