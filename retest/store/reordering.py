"""Giving places to the records of 0.1.0, which trusted the clock but wrote its rows in order."""

import sqlite3
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from retest.model.evidence import Evidence
from retest.model.ordering import placed_after
from retest.store import rows
from retest.system.stamps import machine_name, now

_DISORDERED = """
    SELECT DISTINCT directive FROM (
        SELECT directive, number, lag(number) OVER (PARTITION BY directive ORDER BY time) AS prior
        FROM evidence
    ) WHERE prior > number
"""
_AS_WRITTEN = "SELECT record FROM evidence WHERE directive = ? ORDER BY number"
_GUARD = "SELECT sql FROM sqlite_master WHERE name = 'never_update'"
_PLACE = "UPDATE evidence SET time = ?, record = json_set(record, '$.placed', ?) WHERE id = ?"
_INDEX_AGAIN = """
    REPLACE INTO latest SELECT directive, series, outcome, time, id, number FROM evidence
    WHERE directive = ? ORDER BY time, id
"""


def restore_order(database: sqlite3.Connection) -> None:
    """Call it inside a transaction. A record gains `placed`, and nothing else in it changes."""
    (guard,) = database.execute(_GUARD).fetchone()
    database.execute("DROP TRIGGER never_update")
    for (directive,) in database.execute(_DISORDERED).fetchall():
        written = (rows.decode(text) for (text,) in database.execute(_AS_WRITTEN, [directive]))
        for record in list(_misplaced(written)):
            place = record.place
            database.execute(_PLACE, [rows.microseconds(place), place.isoformat(), record.id])
            rows.note_if_misdated(database, record, record.time)
        database.execute(_INDEX_AGAIN, [directive])
    database.execute(guard)


def _misplaced(written: Iterable[Evidence]) -> Iterator[Evidence]:
    """Imported rows are out of order too, so it takes a further sign to blame the clock."""
    present, here = now(), machine_name()
    first: dict[str, Evidence] = {}
    last: dict[str, Evidence] = {}
    for record in written:
        machine = record.machine
        before = last.setdefault(machine, record)
        made_here = first.setdefault(machine, record).time < record.time and machine == here
        if record.place < before.place:
            if before.place <= present and not made_here:
                continue
            record = replace(record, placed=placed_after([before.place], record.time))
            yield record
        last[machine] = record
