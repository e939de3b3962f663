"""Made-up worlds, in which the true rates are known and so lag can be measured."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from retest.model.tables import Table
from retest.scheduling.files import BadSetting, locate, read_table, require
from retest.scheduling.history import Floats, Integers
from retest.system.places import bundled

MOST_RULES = 10_000
MOST_DAYS = 3650
MEDIAN_COST, COST_RANGE = 20, (1, 600)  # seconds
RATE_SPREAD = 0.5  # within a family


@dataclass(frozen=True)
class World:
    """The truth about one set of rules. Each array has a value for each rule."""

    family: Integers
    cost: Floats
    weight: Floats
    lapse: Floats  # its chance each day
    change: Floats  # the chance each day of a watched change that means nothing
    signalled: Floats  # the chance that a lapse brings a watched change
    missed: float = 0  # the chance that a test of a lapsed rule says that it holds


class Worlds(Protocol):
    """A kind of world, of which each seed draws one."""

    @property
    def days(self) -> int: ...

    def draw(self, rng: np.random.Generator) -> World: ...


class Scenario(Table, frozen=True, kw_only=True):
    rules: int = 200
    days: int = 730
    budget_share: float = 0.05
    lifetimes: tuple[float, ...] = (90, 365, 1500, 6000)
    cost_spread: float = 1.2
    change_every: float = 45
    signalled: float = 0.7
    missed: float = 0

    def __post_init__(self) -> None:
        require("rules", self.rules, 1, MOST_RULES)
        require("days", self.days, 1, MOST_DAYS)
        require("budget_share", self.budget_share, 0.0001, 1)
        if not self.lifetimes:
            raise BadSetting("lifetimes needs a number of days for each family, such as [90, 365]")
        for lifetime in self.lifetimes:
            require("each of lifetimes", lifetime, 1, 10**9)
        require("cost_spread", self.cost_spread, 0, 10)
        require("change_every", self.change_every, 1, 10**9)
        require("signalled", self.signalled, 0, 1)
        require("missed", self.missed, 0, 1)

    def draw(self, rng: np.random.Generator) -> World:
        family = np.arange(self.rules) % len(self.lifetimes)
        cost = rng.lognormal(np.log(MEDIAN_COST), self.cost_spread, self.rules)
        lapse = rng.lognormal(0, RATE_SPREAD, self.rules) / np.array(self.lifetimes)[family]
        return World(
            family=family,
            cost=cost.clip(*COST_RANGE),
            weight=np.ones(self.rules),
            lapse=lapse.clip(max=1),
            change=np.full(self.rules, 1 / self.change_every),
            signalled=np.full(self.rules, float(self.signalled)),
            missed=self.missed,
        )


def load_scenario(name: str) -> Scenario:
    return read_table(locate("scenario", name, bundled("policies") / "scenarios", Path()), Scenario)
