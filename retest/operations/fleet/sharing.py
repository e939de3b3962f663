"""Sharing one budget among projects, by lapse rates that are learnt from all of them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from retest.model.config import Settings
from retest.operations.project import Project
from retest.operations.sweep import Share
from retest.operations.sweep.planning import ranked, up_to_today
from retest.operations.sweep.track_record import TrackRecord
from retest.scheduling.history import History, Rules
from retest.scheduling.policy import Tier
from retest.scheduling.presets import load_policy


@dataclass(frozen=True)
class Outlook:
    """What the fleet's policy may know of one project."""

    ids: list[str]  # of the rules to test. The record goes on to retired ones
    past: TrackRecord
    max_wait: float  # days
    reading_seconds: float  # what a visit costs before any test


@dataclass(frozen=True)
class Candidate:
    project: str
    id: str
    why: str
    cost: float  # expected seconds
    is_guess: bool  # it has never run, so it may cost far less


def outlook_of(project: Project, reading_seconds: float) -> Outlook | None:
    states = [state for state in project.states() if state.directive.testable and not state.retired]
    if not states:
        return None
    past, _ = up_to_today(project, states)
    max_wait = load_policy(project.config.settings, project.root).max_wait
    return Outlook([state.directive.id for state in states], past, max_wait, reading_seconds)


def pooled_order(outlooks: Mapping[str, Outlook]) -> list[Candidate]:
    """Every project's rules, in the order that the default policy gives them as one project."""
    if not outlooks:
        return []
    rules = _pooled_rules(list(outlooks.values()))
    history = History.joined([each.past.history for each in outlooks.values()])
    owners = list(_owners(outlooks))
    order = ranked(load_policy(Settings(), Path()), rules, history, np.random.default_rng())
    return [
        Candidate(*owner, why, float(rules.cost[0, column]), is_guess=tier == Tier.UNTESTED)
        for column, tier, why in order
        if (owner := owners[column])
    ]


def share_out(
    order: list[Candidate], outlooks: Mapping[str, Outlook], seconds: float, workers: int
) -> dict[str, Share]:
    """As much of the order as the workers can start in time. The most urgent project is first."""
    given: dict[str, float] = {}
    picks: dict[str, dict[str, str]] = defaultdict(dict)
    spare = seconds * workers
    for each in order:
        # One project is on one worker, so it can't use more than the time that there is.
        if spare > 0 and given.get(each.project, 0) < seconds:
            cost = each.cost + (each.project not in given) * outlooks[each.project].reading_seconds
            given[each.project] = given.get(each.project, 0) + cost
            spare -= cost
        elif not (each.is_guess and each.project in given):
            continue
        picks[each.project][each.id] = each.why
    return {project: Share(picks[project], share) for project, share in given.items()}


def _owners(outlooks: Mapping[str, Outlook]) -> Iterator[tuple[str, str] | None]:
    """The project and id in each column. A retired rule only adds to its family's rates."""
    for project, outlook in outlooks.items():
        yield from ((project, id) for id in outlook.ids)
        yield from [None] * (len(outlook.past.rules.family) - len(outlook.ids))


def _pooled_rules(outlooks: list[Outlook]) -> Rules:
    pasts = [outlook.past for outlook in outlooks]
    names = [past.families[number] for past in pasts for number in past.rules.family]
    return Rules(
        family=np.unique(names, return_inverse=True)[1],
        cost=np.hstack([past.rules.cost for past in pasts]),
        # A weight sets a rule against its neighbours, and can't outbid other projects wholesale.
        weight=np.hstack([past.rules.weight / past.rules.weight.mean() for past in pasts]),
        max_wait=np.hstack([np.full(o.past.rules.cost.shape, o.max_wait) for o in outlooks]),
    )
