"""Keeping two ledgers of one project alike, while sending only what the other lacks."""

import io
from collections.abc import Sequence

from msgspec import Struct

from retest.model.directive import digest
from retest.store.exchange import Import, exported
from retest.store.ledger import Ledger


class Holdings(Struct, frozen=True):
    """Which records a ledger has, in a few bytes."""

    count: int
    digest: str


def holdings_of(ledger: Ledger) -> Holdings:
    return _holdings(ledger.ids())


def starts_with(ledger: Ledger, holdings: Holdings) -> bool:
    """Whether its first records are just these, so that all the rest are news to their holder."""
    return _holdings(ledger.ids()[: holdings.count]) == holdings


def records_after(ledger: Ledger, count: int = 0) -> bytes:
    """An export of all but the first so many that it gained."""
    return b"".join(map(exported, ledger.added_after(count)))


def take_records(ledger: Ledger, export: bytes, sender: str) -> None:
    """Merge all of them or none. To take the same ones again changes nothing."""
    if export:
        Import(ledger).merge([(sender, io.BufferedReader(io.BytesIO(export)))])


def _holdings(ids: Sequence[str]) -> Holdings:
    return Holdings(len(ids), digest(sorted(ids)))
