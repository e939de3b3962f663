"""Amendments and guards that agents propose. They stay on this machine, and change nothing."""

from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from retest.store.folder import FOLDER, prepare_folder, save, stored_path

FILE = "proposals.json"
NAME = f"{FOLDER}/{FILE}"
LARGEST = 16 * 2**20


class Proposal(Struct, frozen=True, kw_only=True):
    text: str  # the new words; empty, to withdraw it
    check: dict[str, Any] | None = None  # keys to take the place of its check's
    why: str
    basis: str  # a digest of the line and the check that it was made for


class GuardProposal(Struct, frozen=True, kw_only=True):
    guards: list[dict[str, Any]]  # as they would stand in `retest.toml`
    why: str
    basis: str  # a digest of the line that it was made for


class _File(Struct, omit_defaults=True):
    version: int
    proposals: dict[str, Proposal]
    guards: dict[str, GuardProposal] = {}


def read_proposals(root: Path) -> dict[str, Proposal]:
    """By id."""
    return _read(root).proposals


def read_guard_proposals(root: Path) -> dict[str, GuardProposal]:
    return _read(root).guards


def write_proposals(root: Path, proposals: dict[str, Proposal]) -> None:
    """The caller holds the edit lock."""
    _write(root, replace(_read(root), proposals=proposals))


def write_guard_proposals(root: Path, guards: dict[str, GuardProposal]) -> None:
    """The caller holds the edit lock."""
    _write(root, replace(_read(root), guards=guards))


def _read(root: Path) -> _File:
    """A file that can't be used holds none: at worst, an agent is asked again."""
    path, empty = stored_path(root, FILE), _File(1, {})
    try:
        if not path.is_file() or path.stat().st_size > LARGEST:
            return empty
        stored = msgspec.json.decode(path.read_bytes(), type=_File)
    except (OSError, UnicodeError, msgspec.DecodeError, RecursionError):
        return empty
    return stored if stored.version == 1 else empty


def _write(root: Path, stored: _File) -> None:
    prepare_folder(root)
    save(stored_path(root, FILE), NAME, msgspec.json.encode(stored))
