"""Noticing that sweeps have stopped, from how often they used to arrive."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import islice, pairwise

from msgspec import Struct

from retest.model.directive import Directive
from retest.model.status import State
from retest.probes.issue import asks_a_forge
from retest.store.ledger import Ledger

# Records closer than this count as one sweep, or an afternoon's work would set the interval.
ONE_SWEEP = timedelta(hours=16)
_WEEKEND = timedelta(hours=36)  # on top of two missed nights, so that Monday morning is quiet
FEWEST_SWEEPS, MOST_SWEEPS = 4, 10
_MOST_PASSED_OVER = 5_000


class Overdue(Struct, frozen=True):
    last_sweep: datetime
    usual_seconds: float  # between sweeps


def overdue(ledger: Ledger, states: Sequence[State], now: datetime) -> Overdue | None:
    """None while sweeps keep their usual interval, or have none, or would leave no trace."""
    active = (state.directive for state in states if not state.retired)
    if not any(map(_leaves_a_trace, active)):
        return None
    sweeps: list[datetime] = []
    while len(sweeps) < MOST_SWEEPS and (
        time := _last_sweep(ledger, sweeps[-1] - ONE_SWEEP if sweeps else now)
    ):
        sweeps.append(time)
    if len(sweeps) < FEWEST_SWEEPS:
        return None
    gaps = sorted(later - earlier for later, earlier in pairwise(sweeps))
    usual = gaps[len(gaps) // 2]
    late = now - sweeps[0] > 2 * usual + _WEEKEND
    return Overdue(sweeps[0], usual.total_seconds()) if late else None


def _leaves_a_trace(directive: Directive) -> bool:
    return directive.testable and not (directive.check.only_if or asks_a_forge(directive))


def _last_sweep(ledger: Ledger, by: datetime) -> datetime | None:
    """A run by hand is no sign that the schedule works, and it records claims too."""
    records = islice(ledger.back_from(by), _MOST_PASSED_OVER)
    swept = (r.time for r in records if not (r.proof or r.claim or r.by_name or r.at_use))
    return next((time for time in swept if time <= by), None)
