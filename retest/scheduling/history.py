"""All that a policy is allowed to know.

Each array has a row for each world and a column for each rule. A project is one world; the
simulator runs one for each seed, side by side. Times are in days.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]
Flags = NDArray[np.bool_]
Places = tuple[Integers, ...]  # worlds and rules, as `np.nonzero` gives them


@dataclass(frozen=True)
class Rules:
    family: Integers  # numbered from 0, and the same in every world
    cost: Floats  # seconds
    weight: Floats
    max_wait: Floats | None = None  # days, for the rules of several projects; else the policy's


class History:
    """Results so far. A spell is the time from a result that held to the next conclusive one."""

    def __init__(self, worlds: int, rules: int) -> None:
        shape = (worlds, rules)
        self.tried = np.full(shape, -np.inf)  # when the check as it stands last ran
        self.held = np.full(shape, np.nan)  # when the open spell began, if there is one
        self.changed = np.zeros(shape, dtype=bool)  # since the last conclusive result
        self.lapsed = np.zeros(shape, dtype=bool)
        self.failures = np.zeros(shape)  # inconclusive results in a row
        # Totals over the spells that have ended. A quiet one saw no watched change.
        self.days = np.zeros(shape)
        self.lapses = np.zeros(shape)
        self.changes = np.zeros(shape)
        self.quiet_days = np.zeros(shape)
        self.quiet_lapses = np.zeros(shape)

    @classmethod
    def joined(cls, histories: Sequence[Self]) -> Self:
        """One history of all their rules, in order."""
        whole = cls(0, 0)
        for name in vars(whole):
            setattr(whole, name, np.hstack([getattr(each, name) for each in histories]))
        return whole

    def conclude(self, at: Places, day: Floats | float, lapsed: Flags | bool) -> None:
        """Take in a conclusive result for each of the rules."""
        length = np.maximum(day - self.held[at], 0)  # a clock may have been put back
        ended = ~np.isnan(length)
        quiet = ~self.changed[at]
        # On average a lapse came half way through its spell.
        at_risk = np.where(ended, length, 0) * np.where(lapsed, 0.5, 1)
        self.days[at] += at_risk
        self.lapses[at] += ended & lapsed
        self.changes[at] += ended & ~quiet
        self.quiet_days[at] += at_risk * quiet
        self.quiet_lapses[at] += ended & lapsed & quiet
        self.tried[at] = day
        self.held[at] = np.where(lapsed, np.nan, day)
        self.changed[at] = False
        self.lapsed[at] = lapsed
        self.failures[at] = 0

    def fail(self, at: Places, day: Floats | float) -> None:
        """Take in an inconclusive result, which says nothing about any rate."""
        self.tried[at] = day
        self.failures[at] += 1

    def restart(self, at: Places) -> None:
        """The rules or their checks were edited. What they taught about rates still stands."""
        self.tried[at] = -np.inf
        self.held[at] = np.nan
        self.lapsed[at] = False
        self.failures[at] = 0
