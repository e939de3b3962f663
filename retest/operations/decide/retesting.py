"""Testing what has just been amended, as far as that takes no time."""

from retest.model.directive import Directive
from retest.operations.add import record_trials
from retest.operations.decide.recording import Decided
from retest.operations.job import Location
from retest.operations.project.claims import record_claims
from retest.operations.project.recording import Recorder
from retest.operations.run import run


def retest_amended(location: Location, decided: Decided) -> None:
    """Its claims, and a check that runs no command. A new check has been tried already."""
    ids = {each.directive for each in (decided.decision, *decided.along)}
    with location.reload() as project:
        states = [state for state in project.states() if state.directive.id in ids]
        list(record_claims(project, states, Recorder(project)))
        quick = []
        for directive in (state.directive for state in states if not state.retired):
            if decided.verdict and directive.id == decided.decision.directive:
                record_trials(project, decided.verdict)
            elif _only_looks(directive):
                quick.append(directive.id)
    if quick:
        run(location, quick)


def _only_looks(directive: Directive) -> bool:
    check = directive.check
    is_quick = check.holds_while and not check.has_command_probe
    return bool(directive.testable and is_quick and not directive.trouble)
