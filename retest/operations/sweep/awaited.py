"""Where the rules that wait on an issue go in the queue."""

from collections.abc import Sequence

from msgspec.structs import replace

from retest.model.evidence import Method
from retest.model.status import State
from retest.operations.project import Project
from retest.operations.sweep.dispatch import Pick
from retest.probes.issue import asks_a_forge

_VIOLATION_SECONDS = 30  # a guess


def reordered(
    picks: Sequence[Pick], project: Project, states: Sequence[State], online: bool
) -> list[Pick]:
    """A lapse puts the violation first. Offline, what may record nothing goes last."""
    due = {state.directive.id for state in states if _violation_is_due(project, state)}
    first, usual, last = [], [], []
    for pick in picks:
        if pick.directive.id in due:
            why = "it waits on an issue and has lapsed, so its violation is tried"
            first.append(replace(pick, method=Method.VIOLATION, why=why, cost=_VIOLATION_SECONDS))
        elif not online and asks_a_forge(pick.directive):
            last.append(replace(pick, why="its issue is not asked about without --online"))
        else:
            usual.append(pick)
    return [*first, *usual, *last]


def _violation_is_due(project: Project, state: State) -> bool:
    """Once for each lapse, whatever comes of it."""
    directive = state.directive
    if not (directive.check.violation and asks_a_forge(directive)):
        return False
    lapses = (lapse for lapse in state.lapses if lapse.evidence.method is Method.PREDICATE)
    since = max((lapse.since for lapse in lapses if not lapse.answered), default=None)
    return since is not None and not any(
        (run.method, run.fingerprint) == (Method.VIOLATION, directive.fingerprint)
        for run in project.ledger.history(directive.id)
        if run.place >= since and not run.proof
    )
