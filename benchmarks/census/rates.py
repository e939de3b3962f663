"""From the spells of many repositories to the numbers that the simulator assumes."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from benchmarks.census.history import Ending

YEAR = 365
FEWEST_LAPSES = 5  # for a family to have a rate apart from the rest
THE_REST = "the rest"
RESAMPLES = 2000


class Rate(NamedTuple):
    conditions: int
    years: float
    lapses: int
    interval: tuple[float, float] | None  # 95%; resampling says nothing where none lapsed

    @property
    def a_year(self):
        return self.lapses / self.years


def lapses_in(spells):
    return [spell for spell in spells if spell.ending is Ending.LAPSED]


def rate_of(repositories, counts=lambda spell: True):
    """Whole repositories are resampled, since one commit can make many rules lapse."""
    chosen = [[*filter(counts, spells)] for spells in repositories]
    years = np.array([sum(spell.days for spell in spells) for spells in chosen]) / YEAR
    lapses = np.array([len(lapses_in(spells)) for spells in chosen])
    interval = None
    if lapses.any():
        drawn = np.random.default_rng(0).choice(np.flatnonzero(years), (RESAMPLES, sum(years > 0)))
        rates = lapses[drawn].sum(axis=1) / years[drawn].sum(axis=1)
        interval = tuple(np.percentile(rates, (2.5, 97.5)))
    return Rate(sum(map(len, chosen)), years.sum(), lapses.sum(), interval)


def by_family(repositories):
    """Each family that has lapses enough for a rate of its own, and then the others as one."""
    lapsed = Counter(spell.family for spells in repositories for spell in lapses_in(spells))
    apart = [family for family, count in lapsed.most_common() if count >= FEWEST_LAPSES]
    rates = {name: rate_of(repositories, lambda s, name=name: s.family == name) for name in apart}
    return rates | {THE_REST: rate_of(repositories, lambda spell: spell.family not in apart)}
