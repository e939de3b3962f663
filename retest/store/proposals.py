"""Amendments that agents have proposed. They stay on this machine, and change nothing."""

from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from retest.model.errors import StorageError
from retest.store.folder import FOLDER, prepare_folder, stored_path
from retest.system.text import write_atomically

FILE = "proposals.json"
NAME = f"{FOLDER}/{FILE}"
LARGEST = 16 * 2**20


class Proposal(Struct, frozen=True, kw_only=True):
    text: str  # the new words; empty, to withdraw it
    check: dict[str, Any] | None = None  # keys to take the place of its check's
    why: str
    basis: str  # a digest of the line and the check that it was made for


class _File(Struct):
    version: int
    proposals: dict[str, Proposal]


def read_proposals(root: Path) -> dict[str, Proposal]:
    """By id. A file that can't be used holds none: at worst, an agent is asked again."""
    path = stored_path(root, FILE)
    try:
        if not path.is_file() or path.stat().st_size > LARGEST:
            return {}
        stored = msgspec.json.decode(path.read_bytes(), type=_File)
    except (OSError, UnicodeError, msgspec.DecodeError, RecursionError):
        return {}
    return stored.proposals if stored.version == 1 else {}


def write_proposals(root: Path, proposals: dict[str, Proposal]) -> None:
    """The caller holds the edit lock."""
    prepare_folder(root)
    try:
        write_atomically(stored_path(root, FILE), msgspec.json.encode(_File(1, proposals)))
    except OSError as error:
        raise StorageError(f"{NAME} can't be written: {error.strerror}") from None
