"""The order in which rules are tested. A policy only orders: it never drops or relaxes a rule."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum

import numpy as np

from retest.scheduling.beliefs import Rates, learn
from retest.scheduling.history import Flags, Floats, History, Integers, Rules

# Rules fall due a little early, so that a queue of them can clear before `max_wait`.
DUE_AT = 0.9
FIRST_REST = 0.5  # days after an inconclusive result; it doubles with each one in a row


class Algorithm(StrEnum):
    UCB = "ucb"
    EPSILON_GREEDY = "epsilon-greedy"
    ROUND_ROBIN = "round-robin"
    RANDOM = "random"


@dataclass(frozen=True)
class Policy:
    algorithm: Algorithm
    epsilon: float  # used by epsilon-greedy alone
    confidence: float  # used by ucb alone
    max_wait: float  # days


class Tier(IntEnum):
    """Earlier tiers go first, under every policy."""

    UNTESTED = 0
    DUE = 1
    LAPSED_THEN_CHANGED = 2
    RETRY = 3
    RANKED = 4
    RESTING = 5
    KNOWN_LAPSE = 6


@dataclass(frozen=True)
class Ranking:
    order: Integers  # each world's rules, first to last; the other arrays are by rule
    tier: Integers
    chance: Floats  # that the rule has lapsed, at the rates that it was ranked by
    by_luck: Flags


def rank(
    policy: Policy,
    rules: Rules,
    history: History,
    today: float,
    rng: np.random.Generator,
    told: Rates | None = None,
) -> Ranking:
    """Order every rule. Only the simulator's reference is ever `told` its rates."""
    waited = np.maximum(today - history.tried, 0)
    tier = _tiers(history, waited, policy.max_wait if rules.max_wait is None else rules.max_wait)
    if policy.algorithm in (Algorithm.ROUND_ROBIN, Algorithm.RANDOM):
        chance, value = np.full(tier.shape, np.nan), waited
    else:
        confidence = policy.confidence if policy.algorithm is Algorithm.UCB else 0
        rates = told or learn(history, rules.family).upper_bound(confidence)
        ranked = tier == Tier.RANKED
        chance, saved = _lag_saved(rates, np.where(ranked, waited, 0), history.changed)
        # With nothing known, the most rules are covered soonest by starting with the cheapest.
        per_second = np.where(ranked, saved, 1) * rules.weight / rules.cost
        value = np.where(ranked | (tier == Tier.UNTESTED), per_second, waited)
    order = np.lexsort((-value, tier))
    epsilon = {Algorithm.EPSILON_GREEDY: policy.epsilon, Algorithm.RANDOM: 1}.get(policy.algorithm)
    if not epsilon:
        return Ranking(order, tier, chance, np.zeros(tier.shape, dtype=bool))
    order, by_luck = _explored(order, tier, epsilon, rng)
    return Ranking(order, tier, chance, by_luck)


def _tiers(history: History, waited: Floats, max_wait: float | Floats) -> Integers:
    # Written from the weakest claim on a rule to the strongest.
    tier = np.full(waited.shape, Tier.RANKED, dtype=np.intp)
    tier[history.lapsed] = Tier.KNOWN_LAPSE
    tier[history.lapsed & history.changed] = Tier.LAPSED_THEN_CHANGED
    failing = history.failures > 0
    rest = FIRST_REST * 2 ** np.minimum(history.failures[failing] - 1, 30)
    tier[failing] = np.where(waited[failing] < rest, Tier.RESTING, Tier.RETRY)
    tier[waited >= DUE_AT * max_wait] = Tier.DUE
    tier[np.isinf(waited)] = Tier.UNTESTED
    return tier


def _lag_saved(rates: Rates, waited: Floats, changed: Flags) -> tuple[Floats, Floats]:
    """P(lapsed), and that times the wait: the Whittle index of a rule that lapses at these rates.

    The wait is how long this much risk takes to build up, so a watched change counts as the days
    of waiting that it is worth.
    """
    # A digest shows that files changed, not how often: a long wait probably hides several changes.
    changes = changed * (1 + waited / rates.change_every / 2)
    hazard = rates.daily * waited + rates.per_change * changes
    chance = -np.expm1(-hazard)
    return chance, (chance - hazard * (1 - chance)) / rates.overall


def _explored(
    order: Integers, tier: Integers, epsilon: float, rng: np.random.Generator
) -> tuple[Integers, Flags]:
    """The order after about `epsilon` of each tier's picks go to a rule at random.

    Each rule has two exponential clocks and goes when the first rings. The merit clocks are dealt
    out in rank order and the luck clocks are not, which does in one sort what a loop would.
    """
    worlds = np.arange(len(order))[:, None]
    draws, luck = rng.standard_exponential((2, *order.shape))
    merit = np.empty(order.shape)
    merit[worlds, order] = draws[worlds, np.lexsort((draws, tier))]
    luck *= max(1 - epsilon, 1e-30) / epsilon
    luck[tier == Tier.DUE] = np.inf  # the longest wait goes first, or a rule could starve
    return np.lexsort((np.minimum(merit, luck), tier)), luck < merit
