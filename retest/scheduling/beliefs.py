"""How often rules lapse, learnt from their results. docs/reference/scheduling.md explains it.

One rule has too little history, so each level borrows from the one above: a rule from its
family, a family from the project, the project from a weak prior.
"""

from dataclasses import dataclass

import numpy as np

from retest.scheduling.history import Floats, History, Integers

# Each prior is worth a lapse or two, so that a project's own results soon outweigh it.
PRIOR_LIFETIME = 365  # days
PRIOR_CHANGE_EVERY = 30  # days
FAMILY_PRIOR_LAPSES = 1
RULE_PRIOR_LAPSES = 2

# The share of lapses that a watched change gives away: as likely to be none as to be some.
_SHARES = np.array([0, *np.linspace(0.05, 0.95, 10)])
_SHARE_PRIOR = np.array([0.5, *[0.05] * 10])
_UNLIKE_THE_REST = 0.2  # the chance that a family's share has nothing to do with the others'


@dataclass(frozen=True)
class Rates:
    daily: Floats  # lapses a day that no watched change gives away
    per_change: Floats  # lapses for each watched change, beyond those
    change_every: Floats  # days

    @property
    def overall(self) -> Floats:
        return self.daily + self.per_change / self.change_every


@dataclass(frozen=True)
class Beliefs:
    mean: Rates
    doubt: Floats  # the standard deviation of each rule's rates, as a share of their mean

    def upper_bound(self, confidence: float) -> Rates:
        bonus = 1 + confidence * self.doubt
        mean = self.mean
        return Rates(mean.daily * bonus, mean.per_change * bonus, mean.change_every)


def learn(history: History, family: Integers) -> Beliefs:
    days, lapses, changes, quiet_days, quiet_lapses = (
        _by_family(totals, family)
        for totals in (
            history.days,
            history.lapses,
            history.changes,
            history.quiet_days,
            history.quiet_lapses,
        )
    )
    lifetime = (_total(days) + PRIOR_LIFETIME) / (_total(lapses) + 1)
    rate = (lapses + FAMILY_PRIOR_LAPSES) / (days + FAMILY_PRIOR_LAPSES * lifetime)
    change_every = (days + PRIOR_CHANGE_EVERY) / (changes + 1)
    share = _signalled_share(lapses, quiet_lapses, quiet_days / np.maximum(days, 1e-9))
    daily = (rate * (1 - share))[:, family]
    per_change = (rate * share * change_every)[:, family]

    # A rule that has lapsed more often than its family would predict is believed to go on so.
    predicted = daily * history.days + per_change * history.changes
    own = (history.lapses + RULE_PRIOR_LAPSES) / (predicted + RULE_PRIOR_LAPSES)
    own_change_every = (history.days + change_every[:, family]) / (history.changes + 1)
    variance = 1 / (lapses + FAMILY_PRIOR_LAPSES)[:, family]
    variance += 1 / (history.lapses + RULE_PRIOR_LAPSES)
    return Beliefs(Rates(daily * own, per_change * own, own_change_every), np.sqrt(variance))


def _signalled_share(lapses: Floats, quiet_lapses: Floats, quiet_time: Floats) -> Floats:
    """Each family's posterior mean share of lapses that come with a watched change.

    If changes told nothing, quiet spells would have the same share of the lapses as of the time.
    Only a shortfall from that counts for the changes.
    """
    quiet = np.clip(quiet_time, 1e-6, 1 - 1e-6)[..., None] * (1 - _SHARES)
    fit = quiet_lapses[..., None] * np.log(quiet)
    fit += (lapses - quiet_lapses)[..., None] * np.log1p(-quiet)
    from_the_rest = _posterior(_SHARE_PRIOR, _total(fit) - fit)
    prior = (1 - _UNLIKE_THE_REST) * from_the_rest + _UNLIKE_THE_REST * _SHARE_PRIOR
    mean: Floats = _posterior(prior, fit) @ _SHARES
    return mean


def _posterior(prior: Floats, log_likelihood: Floats) -> Floats:
    mass: Floats = prior * np.exp(log_likelihood - log_likelihood.max(axis=-1, keepdims=True))
    mass /= mass.sum(axis=-1, keepdims=True)
    return mass


def _by_family(values: Floats, family: Integers) -> Floats:
    worlds, families = len(values), int(family.max()) + 1
    cell = np.arange(worlds)[:, None] * families + family
    sums = np.bincount(cell.ravel(), values.ravel(), worlds * families)
    return np.asarray(sums, dtype=np.float64).reshape(worlds, families)


def _total(by_family: Floats) -> Floats:
    return np.expand_dims(by_family.sum(axis=1), 1)
