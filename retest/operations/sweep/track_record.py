"""The ledger, as a policy sees it."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from retest.checks.runner import usual_method
from retest.model.directive import Directive
from retest.model.evidence import Evidence, Outcome
from retest.model.status import State, carried_over
from retest.model.units import DAY
from retest.operations.project import Project
from retest.probes import Probe
from retest.scheduling.history import History, Rules
from retest.system.stamps import machine_name, now

FEWEST_PER_RULE = 8  # enough inconclusive results in a row to back off for two months
FEWEST_SHARES = (
    25  # each result of one rule takes a step of its own, so none gets all that are read
)
DURATIONS_AVERAGED = 5
SHORTEST_TEST = 0.001  # seconds, as are the guesses for a check that has never run
_GUESSES = {"file": 0.01, "command": 2, "violation": 30}


@dataclass(frozen=True)
class TrackRecord:
    rules: Rules
    history: History  # of one world, with times in days since the epoch
    watched: list[str | None]  # each rule's digest at its last conclusive result
    families: list[str]  # the name of each number in `rules.family`


def read_track_record(
    project: Project, states: Sequence[State], results_read: int = 10_000
) -> TrackRecord:
    """The rules of these states come first, in order, and then the project's others.

    Only the latest results are read. Families pool theirs, so more rules need fewer of each.
    """
    directives = [state.directive for state in states]
    ids = {directive.id for directive in directives}
    # Lapsed rules are the ones that get retired; without them a family would look too safe.
    directives += [d for d in project.directives if d.id not in ids and d.testable]
    count = max(results_read // max(len(directives), FEWEST_SHARES), FEWEST_PER_RULE)
    machine = machine_name()
    # Results from the moment of use come as often as sessions do, and from half-edited files.
    results = [
        _comparable(project.ledger.recent(each.id, count, at_use=False), each, machine)
        for each in directives
    ]
    costs, edited = np.ones((1, len(directives))), np.zeros((1, len(directives)), dtype=bool)
    for column, (state, records) in enumerate(zip(states, results, strict=False)):
        records[:] = carried_over(records, state.decisions, state.directive.fingerprint)
        fingerprint = state.latest.fingerprint if state.latest else None
        # Other machines' results can crowd this one's out, or it has only been tested at use.
        if not records or (records[-1].fingerprint != fingerprint and _is_at_use(state.latest)):
            records += _comparable(state.results, state.directive, machine)[-1:]
        own = [record for record in records if record.fingerprint == fingerprint]
        costs[0, column] = _cost(state.directive, own)
        edited[0, column] = own[-1:] != records[-1:]
    history, watched = _as_history(results)
    history.restart(np.nonzero(edited))
    names, family = np.unique(list(map(family_of, directives)), return_inverse=True)
    weights = np.array([[directive.weight for directive in directives]], dtype=float)
    rules = Rules(family, costs, weights / weights.max())
    return TrackRecord(rules, history, watched, names.tolist())


def _is_at_use(record: Evidence | None) -> bool:
    return record is not None and record.at_use


def family_of(directive: Directive) -> str:
    if named := directive.family or directive.recipe:
        return named
    probes = directive.check.holds_while
    return probes[0].family if probes else "violation"


def _comparable(records: Sequence[Evidence], directive: Directive, machine: str) -> list[Evidence]:
    """The results of the test that a sweep on this machine would run."""
    method = usual_method(directive)
    present = now()  # a result dated later would let its rule sleep until then
    dated = (record for record in records if record.time <= present)
    return [r for r in dated if r.method is method and not r.proof and r.scope in ("", machine)]


def _as_history(results: Sequence[Sequence[Evidence]]) -> tuple[History, list[str | None]]:
    """Feed every rule's first result to a History, then every second, and so on."""
    history = History(1, len(results))
    watched: list[str | None] = [None] * len(results)
    for step in range(max(map(len, results))):
        columns = [column for column, records in enumerate(results) if step < len(records)]
        edits, changes, days, outcomes = [], [], [], []
        for column in columns:
            record = results[column][step]
            edits.append(record.fingerprint != results[column][step - 1].fingerprint)
            changes.append(differs(watched[column], record.watched))
            days.append(record.time.timestamp() / DAY)
            outcomes.append(record.outcome)
            if record.conclusive:
                watched[column] = record.watched or watched[column]
        at = np.array([[0] * len(columns), columns])
        day, outcome = np.array(days), np.array(outcomes, dtype=object)
        told = outcome != Outcome.INCONCLUSIVE
        history.restart(tuple(at[:, edits]))
        history.changed[tuple(at)] = changes
        history.conclude(tuple(at[:, told]), day[told], outcome[told] == Outcome.LAPSED)
        history.fail(tuple(at[:, ~told]), day[~told])
    return history, watched


def differs(before: str | None, after: str | None) -> bool:
    """A result that was stored without a digest is no sign of a change."""
    return before is not None and after is not None and before != after


def _cost(directive: Directive, records: Sequence[Evidence]) -> float:
    # A test that could not start is over at once, which says nothing of what it takes.
    timed = [record for record in records if record.conclusive] or records
    if timed:
        return max(fmean([r.duration for r in timed[-DURATIONS_AVERAGED:]]), SHORTEST_TEST)
    probes = directive.check.leaves
    return sum(map(_guess, probes)) if probes else _GUESSES["violation"]


def _guess(probe: Probe) -> float:
    return _GUESSES["command" if probe.command else "file"]
