"""What one replay leaves for the next: ids and times, and no text of any transcript."""

import os
from contextlib import suppress
from pathlib import Path

import msgspec

from retest.model.directive import digest
from retest.store.folder import save
from retest.system.places import user_data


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
    file = _file(root)
    save(file, str(file), msgspec.json.encode(replayed))


def _file(root: Path) -> Path:
    return user_data() / "replays" / f"{digest(os.fspath(root))}.json"
