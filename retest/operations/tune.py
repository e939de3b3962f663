"""The budget and settings that suit a project's rules, found by simulation. No check is run."""

from typing import Any

import msgspec

from retest.config.editing import save_settings
from retest.config.loading import load_config
from retest.model.errors import RetestError
from retest.model.units import DAY, format_duration
from retest.operations.job import NOBODY, JobResult, Listener, Location, Unread
from retest.operations.project import Project
from retest.operations.sweep.track_record import TrackRecord, read_track_record
from retest.scheduling.fitting import fit
from retest.scheduling.policy import Algorithm, Policy
from retest.scheduling.presets import load_policy
from retest.scheduling.tuning import (
    CURVE_RUNS,
    SEARCH_RUNS,
    Curves,
    Tuning,
    lag_curves,
    runner,
    search,
)
from retest.store.folder import edit_lock

ENOUGH_LAPSES = 10  # to know the project's rate to within about a third
RESULTS_READ = 200_000
RULES_SIMULATED = 2000  # over all the seeds, so that any size of project takes as long
FEWEST_SEEDS, MOST_SEEDS = 8, 100


class Basis(msgspec.Struct, frozen=True, kw_only=True):
    """What the simulated rules were fitted to."""

    rules: int
    total_cost: float  # seconds
    never_ran: int  # rules whose cost is a guess
    lapses: int
    rule_days: int

    @property
    def is_thin(self) -> bool:
        return self.lapses < ENOUGH_LAPSES


class TuneResult(JobResult, frozen=True, kw_only=True):
    basis: Basis
    present: Policy
    found: Tuning
    curves: Curves | None
    settings: dict[str, Any]  # for `[retest]`
    overridden: list[str]  # those that were written, and that the local file still sets


def tune(
    location: Location,
    target: float,
    write: bool = False,
    with_curves: bool = False,
    listener: Listener = NOBODY,
) -> TuneResult:
    """`target` is the mean lag to aim for, in days."""
    with location.read(listener) as project:
        present = load_policy(project.config.settings, project.root)
        states = [each for each in project.states() if each.directive.testable and not each.retired]
        if not states:
            cause = "no rule has a check, so there is nothing to tune"
            raise RetestError(f"{cause}; see `retest suggest`")
        past = read_track_record(project, states, RESULTS_READ)
        basis = _basis(past, len(states))
        seeds = min(max(RULES_SIMULATED // basis.rules, FEWEST_SEEDS), MOST_SEEDS)
        listener.starting(SEARCH_RUNS + (CURVE_RUNS if with_curves else 0))
        run = runner(fit(past.rules, past.history, basis.rules), listener.step)
        found = search(
            run,
            present,
            target=target,
            total_cost=basis.total_cost,
            seeds=seeds,
            thin=basis.is_thin,
        )
        curves = lag_curves(run, present, range(seeds)) if with_curves else None
        settings = _settings(project, present, found)
        return TuneResult(
            basis=basis,
            present=present,
            found=found,
            curves=curves,
            settings=settings,
            overridden=_save(project, settings) if write else [],
            unread=Unread.of(project),
            exit_code=2 if project.problems else 0,
        )


def parameter_of(policy: Policy) -> dict[str, float]:
    match policy.algorithm:
        case Algorithm.UCB:
            return {"confidence": policy.confidence}
        case Algorithm.EPSILON_GREEDY:
            return {"epsilon": policy.epsilon}
    return {}


def _basis(past: TrackRecord, rules: int) -> Basis:
    history = past.history
    return Basis(
        rules=rules,
        total_cost=float(past.rules.cost[0, :rules].sum()),
        never_ran=int((history.tried[0, :rules] < 0).sum()),
        lapses=int(history.lapses.sum()),
        rule_days=round(history.days.sum()),
    )


def _settings(project: Project, present: Policy, found: Tuning) -> dict[str, Any]:
    """The keys of `[retest]` that put the answer into effect."""
    policy = found.policy
    settings: dict[str, Any] = {"budget": _written(found.budget)}
    if policy.algorithm is not present.algorithm:
        settings["policy"] = policy.algorithm.value
        switched = msgspec.structs.replace(project.config.settings, policy=policy.algorithm.value)
        if load_policy(switched, project.root).max_wait != policy.max_wait:  # from a preset file
            settings["max_wait"] = format_duration(policy.max_wait * DAY)
    return settings | (parameter_of(policy) if policy != present else {})


def _save(project: Project, settings: dict[str, Any]) -> list[str]:
    """Returns the keys that are still not in effect."""
    with edit_lock(project.root):
        save_settings(project.root, settings)
    in_effect = load_config(project.tree, project.trust.allows_file).settings
    return [key for key, value in settings.items() if getattr(in_effect, key) != value]


def _written(seconds: int) -> str:
    return f"{seconds}s" if seconds % 60 else f"{seconds // 60}m"
