"""What a fleet keeps of each repository between runs: its evidence, and what was last told."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec

from retest.model.errors import StorageError
from retest.store.folder import stored_path
from retest.store.ledger import Ledger
from retest.system.text import write_atomically

_FILE = "last-run.json"


class LastRun(msgspec.Struct, frozen=True):
    version: int = 1
    worker: str | None = None  # the address of the one that has its clone
    flagged: dict[str, list[str]] = {}  # by rule, digests of why it asked for attention
    told: list[str] = []  # digests of false claims, ids of lost checks, and `no rules`
    failed: bool = False


class MemberStore:
    """A folder that is laid out as a project's `.retest` is."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @contextmanager
    def ledger(self) -> Iterator[Ledger]:
        """Open only for a moment: a fleet may have more of them than a process may open."""
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise StorageError(f"{self._folder} can't be written: {error.strerror}") from None
        with closing(Ledger(self._folder, is_elsewhere=True)) as ledger:
            yield ledger

    def last_run(self) -> LastRun:
        """One that is lost or damaged reads as empty, so that old news is told again."""
        with suppress(OSError, ValueError, RecursionError, StorageError):
            return msgspec.json.decode(stored_path(self._folder, _FILE).read_bytes(), type=LastRun)
        return LastRun()

    def remember(self, run: LastRun) -> None:
        if run != self.last_run():
            with suppress(OSError, StorageError):
                write_atomically(stored_path(self._folder, _FILE), msgspec.json.encode(run))
