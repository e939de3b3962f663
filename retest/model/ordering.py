"""The order of records and decisions, which a wrong clock must not upset.

Each has a `time`, which is what its machine's clock said. If that would put it before something
already known of its rule, it is `placed` just after that, as under a hybrid logical clock.
"""

from collections.abc import Iterable
from datetime import datetime, timedelta

_TICK = timedelta(microseconds=1)


def placed_after(known: Iterable[datetime | None], time: datetime) -> datetime | None:
    """A place after all the known ones, or None if `time` is one already."""
    last = max(filter(None, known), default=None)
    return last + _TICK if last and last >= time else None
