"""Which of a project's rules to test first, and why."""

import math
from collections.abc import Sequence

import numpy as np

from retest.checks.runner import usual_method
from retest.model.config import Settings
from retest.model.status import State
from retest.model.units import DAY, counted, format_duration
from retest.operations.project import Project
from retest.operations.project.watching import Watcher
from retest.operations.sweep.dispatch import Pick
from retest.operations.sweep.track_record import differs, read_track_record
from retest.scheduling.policy import Tier, rank
from retest.scheduling.presets import load_policy
from retest.system.stamps import now


def plan(
    project: Project, states: Sequence[State], settings: Settings, seed: int | None
) -> list[Pick]:
    """Every one of the rules that is testable, in the order that the policy would test them."""
    policy = load_policy(settings, project.root)
    states = [state for state in states if state.directive.testable]
    if not states:
        return []
    past = read_track_record(project, states)
    directives = [state.directive for state in states]
    watched = list(map(Watcher(project.tree, project.config).digest, directives))
    history = past.history
    history.changed[0, : len(directives)] = list(map(differs, past.watched, watched))
    today = now().timestamp() / DAY
    rng = np.random.default_rng(None if seed is None else abs(seed))
    ranking = rank(policy, past.rules, history, today, rng)
    facts = (
        ranking.tier,
        np.maximum(today - history.tried, 0) * DAY,
        ranking.chance,
        history.changed,
        history.failures.astype(int),
        ranking.by_luck,
    )
    whys = list(map(_why, *(fact[0, : len(directives)].tolist() for fact in facts)))
    costs = past.rules.cost[0].tolist()
    order = (index for index in ranking.order[0].tolist() if index < len(directives))
    methods = list(map(usual_method, directives))
    due = (ranking.tier[0] == Tier.DUE).tolist()
    return [
        Pick(directives[i], methods[i], whys[i], costs[i], watched[i], is_due=due[i]) for i in order
    ]


def _why(tier: int, waited: float, chance: float, changed: bool, failures: int, luck: bool) -> str:
    if tier == Tier.UNTESTED:
        return "never tested here as it stands"
    ago = f"{format_duration(waited)} ago"
    match tier:
        case Tier.DUE:
            return f"last tested {ago}; due by max_wait"
        case Tier.LAPSED_THEN_CHANGED:
            return f"lapsed {ago}, and what it watches has changed"
        case Tier.KNOWN_LAPSE:
            return f"lapsed {ago}, and nothing has changed"
        case Tier.RETRY:
            return f"inconclusive {ago}; trying again"
        case Tier.RESTING:
            return f"inconclusive {counted(failures, 'time')} running; backing off"
    reasons = ["picked at random"] * luck + ["what it watches has changed"] * changed
    reasons.append(f"tested {ago}")
    if not math.isnan(chance):
        reasons.append(f"{_percentage(chance)} chance of a lapse")
    return "; ".join(reasons)


def _percentage(chance: float) -> str:
    return "under 0.1%" if chance < 0.001 else f"{chance:.{1 if chance < 0.1 else 0}%}"
