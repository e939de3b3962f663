"""What one replay leaves for the next: ids and times, and no text of any transcript."""

import os
from contextlib import suppress
from pathlib import Path

import msgspec

from retest.model.directive import digest
from retest.model.errors import StorageError
from retest.system.places import user_data
from retest.system.text import write_atomically


class Replayed(msgspec.Struct, frozen=True):
    version: int = 1
    since: dict[str, float] = {}  # by `hits.guard_key`: from when each guard is known to have stood
    told: list[str] = []  # a digest of each miss that a quiet replay has printed
    unread: int = 0  # how many lines and files the last one could not read


def read(root: Path) -> Replayed:
    """One that is lost or damaged reads as empty, and old misses are then told once more."""
    with suppress(OSError, ValueError, RecursionError):
        return msgspec.json.decode(_file(root).read_bytes(), type=Replayed)
    return Replayed()


def write(root: Path, replayed: Replayed) -> None:
    try:
        write_atomically(_file(root), msgspec.json.encode(replayed))
    except OSError as error:
        raise StorageError(f"{_file(root)} can't be written: {error.strerror}") from None


def _file(root: Path) -> Path:
    return user_data() / "replays" / f"{digest(os.fspath(root))}.json"
