"""The append-only record of every test. Reading never creates it."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from retest.model.errors import StorageError
from retest.model.evidence import Evidence, Outcome
from retest.model.known_check import KnownCheck
from retest.store.connection import FILE, NAME, as_storage_errors, connect
from retest.store.folder import stored_path
from retest.store.rows import decode, microseconds, note_if_misdated, row_of, series_of, time_of
from retest.store.witness import Sighting, Witness
from retest.system.stamps import now

_INSERT = """
    INSERT INTO evidence (id, time, directive, series, outcome, record) VALUES (?, ?, ?, ?, ?, ?)
    ON CONFLICT (id) DO NOTHING
"""
_CURRENT = """
    SELECT record FROM evidence WHERE number IN (
        SELECT number FROM latest
        UNION ALL
        SELECT (  -- the first lapse since the series last held
            SELECT number FROM evidence
            WHERE outcome = 'lapsed' AND directive = lapse.directive AND series = lapse.series
                AND (time, id) > (coalesce(held.time, -1 << 63), coalesce(held.id, ''))
            ORDER BY time, id LIMIT 1
        )
        FROM latest AS lapse LEFT JOIN latest AS held
            ON (held.directive, held.series) = (lapse.directive, lapse.series)
                AND held.outcome = 'holds'
        WHERE lapse.outcome = 'lapsed'
    )
"""
# Put before _CURRENT, this stands in for the table as it was at some time.
_LATEST_THEN = """
    WITH latest AS (SELECT * FROM evidence WHERE number IN (
        SELECT (
            SELECT number FROM evidence
            WHERE directive = now.directive AND time <= ?
                AND series = now.series AND outcome = now.outcome
            ORDER BY time DESC, id DESC LIMIT 1
        ) FROM main.latest AS now
    ))
"""
_RECENT = """
    SELECT record FROM evidence WHERE directive = ? AND (? OR NOT instr(record, '"at_use":true'))
    ORDER BY time DESC, id DESC LIMIT ?
"""
_FIRST_AND_COUNT = "SELECT id, (SELECT max(number) FROM evidence) FROM evidence WHERE number = 1"
_PLACED_LATER = """
    SELECT record FROM misdated CROSS JOIN evidence USING (id) WHERE made_by <= ?1 AND time > ?1
"""
_BACK_FROM = """
    SELECT record, time FROM evidence WHERE time <= ?1 AND id NOT IN (SELECT id FROM misdated)
    UNION ALL
    SELECT record, made_by FROM misdated CROSS JOIN evidence USING (id) WHERE made_by <= ?1
    ORDER BY 2 DESC
"""


class Ledger:
    def __init__(self, root: Path, *, is_elsewhere: bool = False) -> None:
        self.root = root
        self._name = f"{root}/{NAME}" if is_elsewhere else NAME
        self._database: sqlite3.Connection | None = None
        self.witness = Witness(root)

    def of(self, root: Path) -> "Ledger":
        """The one that is kept in this folder, of those that it reads."""
        return self

    @property
    def files(self) -> list[str]:
        """Those that change when a record is added."""
        return [f"{self.root}/{NAME}{end}" for end in ("", "-wal")]

    def append(self, evidence: Evidence) -> None:
        """Once this returns, the record outlives any death of the process."""
        with as_storage_errors(self._name):
            self.open().execute(_INSERT, self._arriving(evidence))

    @contextmanager
    def together(self) -> Iterator[None]:
        """What is appended meanwhile is saved at the end, in one write, or else not at all."""
        with as_storage_errors(self._name), (database := self.open()):
            database.execute("BEGIN IMMEDIATE")
            yield

    def merge(self, records: Iterable[Evidence]) -> int:
        """Add all the records or none, and return how many were new."""
        with self.together():
            return self.open().executemany(_INSERT, map(self._arriving, records)).rowcount

    def current(self, as_of: datetime | None = None) -> dict[str, list[Evidence]]:
        """For each rule, the few records from which `assess` gets what it would from all."""
        found = defaultdict(list)
        for record in self._current_at(as_of) if as_of else self._current():
            found[record.directive].append(record)
        return dict(found)

    def last_place(self, directive: str) -> datetime | None:
        """What a new record or decision of this rule must come after."""
        query = "SELECT max(time) FROM evidence WHERE directive = ?"
        return next((time_of(time) for (time,) in self._rows(query, [directive]) if time), None)

    def history(self, directive: str) -> list[Evidence]:
        """All of one rule's records, oldest first."""
        return self.recent(directive, -1)

    def recent(self, directive: str, count: int, at_use: bool = True) -> list[Evidence]:
        """One rule's latest records, oldest first, with or without those made as it was used."""
        return list(self._select(_RECENT, [directive, at_use, count]))[::-1]

    def records(self) -> Iterator[Evidence]:
        """Every record, oldest first."""
        return self._select("SELECT record FROM evidence ORDER BY time, id")

    def ids(self) -> list[str]:
        """Of every record, in the order in which they were added here."""
        return [id for (id,) in self._rows("SELECT id FROM evidence ORDER BY number")]

    def added_after(self, count: int) -> Iterator[Evidence]:
        """Every record but the first so many that were added here."""
        query = "SELECT record FROM evidence ORDER BY number LIMIT -1 OFFSET ?"
        return self._select(query, [count])

    def back_from(self, time: datetime) -> Iterator[Evidence]:
        """Every record up to a time, newest first. Only those taken are read."""
        return self._select(_BACK_FROM, [microseconds(time)])

    def get(self, id: str) -> Evidence | None:
        return next(self._select("SELECT record FROM evidence WHERE id = ?", [id]), None)

    def known_checks(self) -> list[KnownCheck]:
        with as_storage_errors(self._name):
            rows = self._rows("SELECT known FROM checks")
            # By way of `json`, which can hold a file's name that is not valid Unicode.
            return [msgspec.convert(json.loads(known), KnownCheck) for (known,) in rows]

    def know_checks(self, checks: Iterable[KnownCheck]) -> None:
        """These take the place of the known ones."""
        with self.together():
            self.open().execute("DELETE FROM checks")
            rows = ([json.dumps(msgspec.to_builtins(check))] for check in checks)
            self.open().executemany("INSERT INTO checks VALUES (?)", rows)

    def told_claims(self) -> set[tuple[str, str]]:
        return set(self._rows("SELECT file, claim FROM told"))

    def tell_claims(self, claims: Iterable[tuple[str, str]]) -> None:
        """These take the place of the told ones."""
        with self.together():
            self.open().execute("DELETE FROM told")
            self.open().executemany("INSERT INTO told VALUES (?, ?)", claims)

    def lost(self) -> Sighting | None:
        """An earlier ledger of this project, if this one is no copy of it."""
        sighting = self.witness.recall()
        return sighting if sighting and not self.get(sighting.first) else None

    def verify(self) -> int:
        """Check the whole file, and return the number of records."""
        if not self._exists():
            return 0
        with as_storage_errors(self._name):
            verdict = self.open().execute("PRAGMA integrity_check(1)").fetchone()[0]
            if verdict != "ok":
                raise sqlite3.DatabaseError(verdict)
            return int(self.open().execute("SELECT count(*) FROM evidence").fetchone()[0])

    def open(self) -> sqlite3.Connection:
        """Open it, or create it, so that a fault shows before any test is spent."""
        if self._database is None:
            with as_storage_errors(self._name):
                self._database = connect(self.root)
        return self._database

    def close(self) -> None:
        if self._database is not None:
            with suppress(StorageError):
                self._show_to_witness()
            self._database.close()
            self._database = None

    def _show_to_witness(self) -> None:
        if not self.lost() and (self.open().total_changes or not self.witness.recall()):
            for first, count in self._rows(_FIRST_AND_COUNT):
                self.witness.remember(Sighting(first, count, now()))

    def _exists(self) -> bool:
        return self._database is not None or self._path.exists()

    @cached_property
    def _path(self) -> Path:
        return stored_path(self.root, FILE)

    def _current(self) -> list[Evidence]:
        """A result that is placed in the future does not outrank a lapse seen after it was made."""
        records, present = list(self._select(_CURRENT)), now()
        ahead = {
            (record.directive, series_of(record)): record
            for record in sorted(records, key=lambda record: record.order)
            if record.place > present and record.conclusive
        }
        if not ahead:
            return records
        placed_by_now = list(self._select(_LATEST_THEN + _CURRENT, [microseconds(present)]))
        last_words = {
            (record.directive, series_of(record)): record
            for record in sorted(placed_by_now, key=lambda record: record.order)
            if record.place <= present and record.conclusive
        }
        overtaken = {
            key
            for key, last in last_words.items()
            if key in ahead and last.outcome is Outcome.LAPSED
            if last.time > self._made_by(ahead[key])
        }
        return [r for r in records if (r.directive, series_of(r)) not in overtaken] + [
            r for r in placed_by_now if (r.directive, series_of(r)) in overtaken
        ]

    def _current_at(self, time: datetime) -> list[Evidence]:
        queries = (_LATEST_THEN + _CURRENT, _PLACED_LATER)
        found = {r.id: r for query in queries for r in self._select(query, [microseconds(time)])}
        return [record for record in found.values() if record.time <= time]

    def _made_by(self, record: Evidence) -> datetime:
        found = self._rows("SELECT made_by FROM misdated WHERE id = ?", [record.id])
        return next((time_of(time) for (time,) in found), record.time)

    def _arriving(self, record: Evidence) -> tuple[object, ...]:
        note_if_misdated(self.open(), record, now())
        return row_of(record)

    def _select(self, query: str, values: Sequence[object] = ()) -> Iterator[Evidence]:
        with as_storage_errors(self._name):
            for row in self._rows(query, values):
                yield decode(row[0])

    def _rows(self, query: str, values: Sequence[object] = ()) -> Iterator[tuple[Any, ...]]:
        if self._exists():
            with as_storage_errors(self._name):
                for row in self.open().execute(query, values):  # noqa: UP028 - `from` would close it
                    yield row
