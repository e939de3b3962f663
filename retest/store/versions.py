"""The bytes of every version of a note, in files that are named by their digest."""

import hashlib
import os
from pathlib import Path

from retest.model.errors import StorageError
from retest.store.folder import FOLDER, append_line, mark_as_notes, stored_path
from retest.system.root import is_kept_for_notes
from retest.system.text import decode, write_atomically

NAME = "versions"
# They go wherever the decisions that name them go, with no line end converted on the way.
_FOR_GIT = {".gitignore": (f"!{NAME}/", f"!{NAME}/*"), ".gitattributes": (f"{NAME}/* -text",)}


def keeps_versions(root: Path) -> bool:
    """Whether the memory tool has been used on this folder."""
    return os.path.isdir(root / FOLDER / NAME)


def start_keeping(root: Path) -> None:
    """The caller holds the edit lock."""
    if not is_kept_for_notes(str(root)):
        mark_as_notes(root)
    for name, lines in _FOR_GIT.items():
        file = stored_path(root, name)
        there = decode(file.read_bytes()).split("\n") if file.exists() else []
        for line in (line for line in lines if line not in there):
            append_line(file, line)
    stored_path(root, NAME).mkdir(mode=0o700, exist_ok=True)


def digest_of(data: bytes) -> str:
    """Stored, so it must never change."""
    return hashlib.sha256(data).hexdigest()[:32]


def keep(root: Path, data: bytes) -> None:
    file = _file(root, digest_of(data))
    if not (file.is_file() and file.read_bytes() == data):
        write_atomically(file, data)


def recall(root: Path, digest: str) -> bytes:
    try:
        data = _file(root, digest).read_bytes()
    except OSError as error:
        raise StorageError(f"{FOLDER}/{NAME}/{digest} can't be read: {error.strerror}") from None
    if digest_of(data) != digest:
        raise StorageError(f"{FOLDER}/{NAME}/{digest} has been changed since it was stored")
    return data


def _file(root: Path, digest: str) -> Path:
    return stored_path(root, f"{NAME}/{digest}")
