"""A record as the ledger's tables hold it."""

import sqlite3
from datetime import UTC, datetime, timedelta

import msgspec

from retest.model.evidence import Evidence

_EPOCH = datetime.fromtimestamp(0, UTC)
_MICROSECOND = timedelta(microseconds=1)

decode = msgspec.json.Decoder(Evidence).decode


def row_of(record: Evidence) -> tuple[str, int, str, str, str, str]:
    return (
        record.id,
        microseconds(record.place),
        record.directive,
        series_of(record),
        record.outcome.value,
        msgspec.json.encode(record).decode(),
    )


def series_of(record: Evidence) -> str:
    series = [record.scope, record.method, record.claim or record.fingerprint, record.proof]
    return msgspec.json.encode(series).decode()


def note_if_misdated(database: sqlite3.Connection, record: Evidence, arrival: datetime) -> None:
    """No record was made after it arrived, wherever it is placed."""
    if (made_by := min(record.time, arrival)) < record.place:
        values = [record.id, microseconds(made_by)]
        database.execute("INSERT OR IGNORE INTO misdated VALUES (?, ?)", values)


def microseconds(time: datetime) -> int:
    return (time - _EPOCH) // _MICROSECOND


def time_of(microseconds: int) -> datetime:
    return _EPOCH + microseconds * _MICROSECOND
