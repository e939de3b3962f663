"""The append-only record of every test. Reading never creates it."""

import json
import os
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
from retest.store import schema
from retest.store.folder import FOLDER, prepare_folder, stored_path
from retest.store.rows import decode, microseconds, note_if_misdated, row_of, series_of, time_of
from retest.store.witness import Sighting, Witness
from retest.system.git import GitError, git_paths, in_repository
from retest.system.stamps import now

FILE = "evidence.db"
_NAME = f"{FOLDER}/{FILE}"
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
        self._name = f"{root}/{_NAME}" if is_elsewhere else _NAME
        self._database: sqlite3.Connection | None = None
        self.witness = Witness(root)

    def of(self, root: Path) -> "Ledger":
        """The one that is kept in this folder, of those that it reads."""
        return self

    @property
    def files(self) -> list[str]:
        """Those that change when a record is added."""
        return [f"{self.root}/{_NAME}{end}" for end in ("", "-wal")]

    def append(self, evidence: Evidence) -> None:
        """Once this returns, the record outlives any death of the process."""
        with _told_in_words(self._name):
            self.open().execute(_INSERT, self._arriving(evidence))

    @contextmanager
    def together(self) -> Iterator[None]:
        """What is appended meanwhile is saved at the end, in one write, or else not at all."""
        with _told_in_words(self._name), (database := self.open()):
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

    def back_from(self, time: datetime) -> Iterator[Evidence]:
        """Every record up to a time, newest first. Only those taken are read."""
        return self._select(_BACK_FROM, [microseconds(time)])

    def get(self, id: str) -> Evidence | None:
        return next(self._select("SELECT record FROM evidence WHERE id = ?", [id]), None)

    def known_checks(self) -> list[KnownCheck]:
        with _told_in_words(self._name):
            rows = self._rows("SELECT known FROM checks")
            # By way of `json`, which can hold a file's name that is not valid Unicode.
            return [msgspec.convert(json.loads(known), KnownCheck) for (known,) in rows]

    def know_checks(self, checks: Iterable[KnownCheck]) -> None:
        """These take the place of the known ones."""
        with _told_in_words(self._name), (database := self.open()):
            database.execute("BEGIN IMMEDIATE")
            database.execute("DELETE FROM checks")
            rows = ([json.dumps(msgspec.to_builtins(check))] for check in checks)
            database.executemany("INSERT INTO checks VALUES (?)", rows)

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
        with _told_in_words(self._name):
            verdict = self.open().execute("PRAGMA integrity_check(1)").fetchone()[0]
            if verdict != "ok":
                raise sqlite3.DatabaseError(verdict)
            return int(self.open().execute("SELECT count(*) FROM evidence").fetchone()[0])

    def open(self) -> sqlite3.Connection:
        """Open it, or create it, so that a fault shows before any test is spent."""
        if self._database is None:
            with _told_in_words(self._name):
                self._database = self._connect()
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
        with _told_in_words(self._name):
            for row in self._rows(query, values):
                yield decode(row[0])

    def _rows(self, query: str, values: Sequence[object] = ()) -> Iterator[tuple[Any, ...]]:
        if self._exists():
            with _told_in_words(self._name):
                for row in self.open().execute(query, values):  # noqa: UP028 - `from` would close it
                    yield row

    def _connect(self) -> sqlite3.Connection:
        path = stored_path(self.root, FILE)
        log = stored_path(self.root, f"{FILE}-wal")
        if _is_tracked(self.root):
            remedy = f"run `git rm --cached {_NAME}*`, and share evidence with `retest export`"
            raise StorageError(f"git tracks {_NAME}, so anyone could have written it; {remedy}")
        # SQLite can't read a write-ahead database in a read-only folder unless told that it is so.
        frozen = path.exists() and not log.exists() and not os.access(path.parent, os.W_OK)
        if not frozen:
            prepare_folder(self.root)
        address = path.as_uri() + ("?immutable=1" if frozen else "")
        database = sqlite3.connect(address, uri=True, timeout=30, isolation_level=None)
        try:
            _make_ready(database)
        except BaseException:
            database.close()
            raise
        return database


def _is_tracked(root: Path) -> bool:
    try:
        return in_repository(root) and bool(
            git_paths(root, "ls-files", "-z", "--", f":(icase){_NAME}*")
        )
    except GitError as refusal:
        # Git's index spells out the names that it tracks, so it can still show that this is none.
        with suppress(OSError):
            if FILE.encode() not in (root / ".git/index").read_bytes().lower():
                return False
        raise StorageError(f"whether git tracks {_NAME} can't be told, since {refusal}") from None


def _make_ready(database: sqlite3.Connection) -> None:
    version = schema.version_of(database)
    if version > schema.VERSION:
        versions = f"format {version}; this one reads up to {schema.VERSION}"
        raise StorageError(f"{_NAME} is from a newer retest ({versions}); upgrade retest")
    if schema.is_foreign(database):
        raise sqlite3.DatabaseError("it is not a ledger")
    if version < schema.VERSION:
        database.execute("PRAGMA journal_mode = WAL")
        schema.migrate(database)
    schema.add_side_tables(database)
    # With a write-ahead log, only a power cut can cost the last commits, and never the file.
    database.execute("PRAGMA synchronous = NORMAL")


@contextmanager
def _told_in_words(name: str) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        # The low byte of an extended code is its family. Python's own errors have no code.
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        hint = "; is the disk full?" if code == sqlite3.SQLITE_IOERR else "."
        cause = f"{name} can't be used: {error}{hint}"
        raise StorageError(f"{cause} What was stored before is untouched.") from None
    except (sqlite3.DatabaseError, msgspec.DecodeError, UnicodeDecodeError) as error:
        remedy = "restore a copy, or move it aside and `retest import` an export"
        raise StorageError(f"{name} is damaged ({error}) and was left as it is; {remedy}") from None
