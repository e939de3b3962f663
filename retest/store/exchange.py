"""Evidence as JSON Lines, to carry it between machines. Whatever arrives is untrusted."""

import io
from collections.abc import Iterable, Iterator
from datetime import UTC
from typing import Any, BinaryIO

import msgspec
from msgspec.structs import replace

from retest.model.config import Problem
from retest.model.errors import RetestError
from retest.model.evidence import Evidence, Method
from retest.model.output import printable
from retest.model.units import DAY, format_size
from retest.store.ledger import Ledger
from retest.store.lines import BadLine, LineReader, ensure_possible, fields_of
from retest.system.text import encoding_of

LONGEST_LINE = 16 * 2**20  # characters
LONGEST_NAME = 500
_LONGEST_TEST = 10_000 * DAY
_ARCHIVES = (b"PK\x03\x04", b"\x1f\x8b")
_READER = LineReader(Evidence)


def write_export(ledger: Ledger, file: BinaryIO) -> int:
    """Oldest first, so ledgers with the same records export the same bytes. Returns how many."""
    count = 0
    for record in ledger.records():
        file.write(exported(record))
        count += 1
    return count


def exported(record: Evidence) -> bytes:
    return msgspec.json.encode(fields_of(record)) + b"\n"


class Import:
    """Merges every record of some exports in one transaction, or none."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self.added = 0
        self.known = 0

    def merge(self, files: Iterable[tuple[str, io.BufferedReader]]) -> None:
        news = (record for name, file in files for record in self._news(name, file))
        self.added += self._ledger.merge(news)

    def _news(self, name: str, file: io.BufferedReader) -> Iterator[Evidence]:
        start = file.peek(400)[:400]
        if start.startswith(_ARCHIVES):
            raise RetestError(f"{name} is compressed; unpack it, and import what it holds")
        # Only a byte-order mark or wide characters can be told from the first few bytes.
        encoding = encoding_of(start).replace("cp1252", "utf-8")
        errors = "surrogateescape" if encoding == "utf-8" else "replace"
        text = io.TextIOWrapper(file, encoding, errors)
        for number, line in enumerate(iter(lambda: text.readline(LONGEST_LINE), ""), 1):
            try:
                if (record := _record_in(line)) and self._is_new(record):
                    yield record
            except BadLine as fault:
                problem = Problem(name, number, str(fault), fault.remedy)
                raise RetestError(f"{problem}. Nothing was imported.") from None

    def _is_new(self, record: Evidence) -> bool:
        stored = self._ledger.get(record.id)
        # 0.1.0 passes a record on without its place.
        if stored and replace(record, placed=stored.placed) not in _forms_of(stored):
            raise BadLine(f"record {record.id} is already known, with other content")
        self.known += stored is not None
        return stored is None


def _forms_of(stored: Evidence) -> Iterator[Evidence]:
    yield stored
    yield _cleaned(stored)


def _record_in(line: str) -> Evidence | None:
    if len(line) >= LONGEST_LINE:
        raise BadLine(f"it is longer than {format_size(LONGEST_LINE)}")
    record = _READER.read(line)
    if record is None:
        return None
    ensure_possible(record)
    record = _cleaned(record)
    for field in ("id", "directive", "fingerprint", "machine"):
        if not 0 < len(getattr(record, field)) <= LONGEST_NAME:
            raise BadLine(f"its `{field}` must be from 1 to {LONGEST_NAME} characters")
    if bool(record.claim) != (record.method is Method.CLAIM):
        raise BadLine("it must have a `claim` if its method is claim, and otherwise none")
    durations = (record.duration, *(run.seconds for run in record.runs))
    if not all(0 <= seconds < _LONGEST_TEST for seconds in durations):
        raise BadLine("it has a duration that no test could take")
    return record


def _cleaned(record: Evidence) -> Evidence:
    """In UTC, with no terminal escapes, and with each name on one line."""
    runs = tuple(
        replace(run, **_mended(run, lines=("label", "changed"), texts=("command", "output")))
        for run in record.runs
    )
    names = ("id", "directive", "fingerprint", "machine", "backend", "commit", "picked")
    mended = _mended(record, lines=(*names, "watched", "unenforced"), texts=("detail", "claim"))
    placed = record.placed and record.placed.astimezone(UTC)
    return replace(record, time=record.time.astimezone(UTC), placed=placed, runs=runs, **mended)


def _mended(value: object, lines: Iterable[str], texts: Iterable[str]) -> dict[str, Any]:
    mended: dict[str, Any] = {}
    for field in texts:
        if (text := getattr(value, field)) and not text.isprintable():
            mended[field] = printable(text)
    for field in lines:
        if isinstance(line := getattr(value, field), tuple):
            mended[field] = tuple(map(_one_line, line))
        elif line and not line.isprintable():
            mended[field] = _one_line(line)
    return mended


def _one_line(text: str) -> str:
    return text if text.isprintable() else " ".join(printable(text).split())
