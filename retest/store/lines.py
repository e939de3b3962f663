"""The JSON Lines in which decisions and exports are written. Each line carries its version."""

from datetime import UTC, datetime, timedelta
from typing import Any, Generic, TypeVar

import msgspec

from retest.model.decision import Action, Decision
from retest.model.evidence import Evidence
from retest.system.stamps import now

EARLIEST = datetime(2000, 1, 1, tzinfo=UTC)
_FURTHEST_AHEAD = timedelta(days=3653)
_CONFLICT_MARKERS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")

Record = TypeVar("Record", bound=msgspec.Struct)


class BadLine(Exception):
    def __init__(self, cause: str, remedy: str = "mend or remove the line") -> None:
        super().__init__(cause)
        self.remedy = remedy


class _Versioned(msgspec.Struct):
    version: int


class LineReader(Generic[Record]):
    def __init__(self, kind: type[Record], newest: int = 1) -> None:
        self._newest = newest
        self._version = msgspec.json.Decoder(_Versioned).decode
        self._record = msgspec.json.Decoder(kind).decode

    def read(self, line: str) -> Record | None:
        """None for a blank line. Fields that this version does not know are passed over."""
        # Files that were joined end to end have a byte-order mark at each seam.
        line = line.strip().removeprefix("\ufeff")
        if not line:
            return None
        if line.startswith(_CONFLICT_MARKERS):
            raise BadLine("this is a merge conflict's marker", "remove it, and keep both sides")
        try:
            if (version := self._version(line).version) > self._newest:
                cause = f"it is in format {version}, and this retest reads up to {self._newest}"
                raise BadLine(cause, "upgrade retest")
            return self._record(line)
        except UnicodeError:
            raise BadLine("it is damaged (its bytes are not text)") from None
        except (msgspec.DecodeError, RecursionError) as error:
            raise BadLine(f"it is damaged ({str(error)[:200]})") from None


def fields_of(record: msgspec.Struct) -> dict[str, Any]:
    """Marked with the oldest version that can hold it, so that older releases read all they can."""
    version = 1
    if isinstance(record, Decision):
        version = 3 if record.file else 2 if record.action is Action.AMEND else 1
    return {"version": version, **msgspec.to_builtins(record)}


def ensure_possible(record: Evidence | Decision) -> None:
    """A clock may be wrong, but there must be room after the record for those that follow it."""
    for field, time in (("time", record.time), ("place", record.place)):
        if time.tzinfo is None:
            raise BadLine(f"its {field}, {time.isoformat()}, has no zone", "end it with Z for UTC")
        if not EARLIEST <= time <= now() + _FURTHEST_AHEAD:
            when = "too long ago" if time < EARLIEST else "too far in the future"
            remedy = "check this machine's clock, and that of the one that wrote it"
            raise BadLine(f"its {field}, {time.isoformat(timespec='minutes')}, is {when}", remedy)
    if record.place < record.time:
        raise BadLine("it is placed before its time")
