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
from retest.operations.sweep.track_record import TrackRecord, differs, read_track_record
from retest.scheduling.history import History, Rules
from retest.scheduling.policy import Policy, Tier, rank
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
    past, watched = up_to_today(project, states)
    rng = np.random.default_rng(None if seed is None else abs(seed))
    costs = past.rules.cost[0].tolist()
    picks = []
    for i, tier, why in ranked(policy, past.rules, past.history, rng):
        if i < len(states):
            directive = states[i].directive
            method, is_due = usual_method(directive), tier == Tier.DUE
            picks.append(Pick(directive, method, why, costs[i], watched[i], is_due=is_due))
    return picks


def up_to_today(project: Project, states: Sequence[State]) -> tuple[TrackRecord, list[str]]:
    """Their track record with what has changed since, and today's digests of what they watch."""
    past = read_track_record(project, states)
    watcher = Watcher(project.tree, project.config)
    watched = [watcher.digest(state.directive) for state in states]
    past.history.changed[0, : len(states)] = list(map(differs, past.watched, watched))
    return past, watched


def ranked(
    policy: Policy, rules: Rules, history: History, rng: np.random.Generator
) -> list[tuple[int, int, str]]:
    """Each rule's column, its tier and the reason for its place, from the first to the last."""
    today = now().timestamp() / DAY
    ranking = rank(policy, rules, history, today, rng)
    facts = (
        ranking.tier,
        np.maximum(today - history.tried, 0) * DAY,
        ranking.chance,
        history.changed,
        history.failures.astype(int),
        ranking.by_luck,
    )
    whys = list(map(_why, *(fact[0].tolist() for fact in facts)))
    tiers = ranking.tier[0].tolist()
    return [(column, tiers[column], whys[column]) for column in ranking.order[0].tolist()]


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
