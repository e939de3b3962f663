"""A project's ledger and its memory folder's, read as one."""

import heapq
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from retest.model.evidence import Evidence
from retest.store.ledger import Ledger


class JoinedLedger(Ledger):
    """A rule's records come from both. All else is the first one's alone."""

    def __init__(self, root: Path, other: Path) -> None:
        super().__init__(root)
        self._other = Ledger(other, is_elsewhere=True)

    def of(self, root: Path) -> Ledger:
        return self._other if root == self._other.root else self

    @property
    def files(self) -> list[str]:
        return [*super().files, *self._other.files]

    def current(self, as_of: datetime | None = None) -> dict[str, list[Evidence]]:
        found = super().current(as_of)
        for id, records in self._other.current(as_of).items():
            found[id] = _once_each([*found.get(id, ()), *records])
        return found

    def last_place(self, directive: str) -> datetime | None:
        places = (super().last_place(directive), self._other.last_place(directive))
        return max(filter(None, places), default=None)

    def recent(self, directive: str, count: int, at_use: bool = True) -> list[Evidence]:
        own = super().recent(directive, count, at_use)
        both = own + self._other.recent(directive, count, at_use)
        return _once_each(both)[-count if count > 0 else 0 :]

    def back_from(self, time: datetime) -> Iterator[Evidence]:
        both = (super().back_from(time), self._other.back_from(time))
        return heapq.merge(*both, key=lambda record: record.time, reverse=True)

    def verify(self) -> int:
        return super().verify() + self._other.verify()

    def close(self) -> None:
        self._other.close()
        super().close()


def _once_each(records: list[Evidence]) -> list[Evidence]:
    """Oldest first. An import may have put a record in both."""
    return sorted({each.id: each for each in records}.values(), key=lambda each: each.order)
