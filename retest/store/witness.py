"""A note that a project has a ledger, kept outside it and so out of the reach of `git clean`."""

import os
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import msgspec

from retest.model.directive import digest
from retest.store.folder import FOLDER
from retest.system.places import user_data
from retest.system.stamps import in_ci
from retest.system.text import write_atomically

_SELDOM_TOUCHED = (".git/description", ".git/info")
_MOST_MARKS = 20


class Sighting(msgspec.Struct, frozen=True):
    """A ledger as it was last seen."""

    first: str  # the id of its first record, which every copy or export of it has too
    records: int
    time: datetime
    told: bool = False  # a sweep has said that it is gone


class _Note(msgspec.Struct):
    sighting: Sighting
    marks: set[str]
    version: int = 1


class Witness:
    """It only ever adds a warning, so a note that can't be read or written is no error."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._file = user_data() / "ledgers" / f"{digest(str(root))}.json"

    def recall(self) -> Sighting | None:
        """None on a CI runner, which cleans its checkout on purpose."""
        with suppress(OSError, ValueError, msgspec.DecodeError):
            note = msgspec.json.decode(self._file.read_bytes(), type=_Note)
            if not in_ci() and note.marks & self._marks():
                return note.sighting
        return None

    def remember(self, sighting: Sighting) -> None:
        with suppress(OSError):
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(self._file, msgspec.json.encode(_Note(sighting, self._marks())))

    def forget(self) -> None:
        with suppress(OSError):
            self._file.unlink()

    def _marks(self) -> set[str]:
        """One untouched file shows that this is the same project, and no new one at its path."""
        marks = set()
        names = sorted(set(os.listdir(self._root)) - {FOLDER})[:_MOST_MARKS]
        for name in (*_SELDOM_TOUCHED, *names):
            with suppress(OSError):
                seen = os.lstat(self._root / name)
                marks.add(f"{seen.st_ino}:{seen.st_ctime_ns}")
        return marks
