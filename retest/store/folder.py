"""The `.retest` folder. It can arrive by `git pull`, so nothing in it is taken on faith."""

import json
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from retest.model.errors import RetestError, StorageError
from retest.model.units import format_size
from retest.system.root import NOTES_MARK
from retest.system.text import decode, encoding_of, write_atomically

FOLDER = ".retest"
_IGNORE = """\
# Evidence stays on this machine; people's decisions are committed.
*
!decisions.jsonl
!.gitattributes
"""


def stored_path(root: Path, name: str) -> Path:
    """The path of a file in the folder, which may not exist yet."""
    path = root / FOLDER / name
    for each in (path.parent, path):
        if each.is_symlink():
            link = each.relative_to(root)
            raise StorageError(f"{link} is a symlink, which could lead anywhere; remove it")
    return path


def refuse_to_replace_records(output: Path) -> None:
    """For a file that a user has named to be written. It may be any project's."""
    target = Path(os.path.realpath(output))
    if target.parent.name == FOLDER and target.name.startswith(("evidence.db", "decisions.jsonl")):
        raise RetestError(f"{output} is where retest keeps its own records; name another file")


def prepare_folder(root: Path) -> None:
    ignore = stored_path(root, ".gitignore")
    try:
        ignore.parent.mkdir(exist_ok=True)
        if not ignore.exists() or not ignore.stat().st_size:
            ignore.write_text(_IGNORE)
    except OSError as error:
        raise StorageError(f"{FOLDER}/ can't be written: {error.strerror}") from None


def mark_as_notes(root: Path) -> None:
    """Make a folder a project of its own, in which every text file is a personal note."""
    prepare_folder(root)
    try:
        stored_path(root, Path(NOTES_MARK).name).touch()
    except OSError as error:
        raise StorageError(f"{NOTES_MARK} can't be written: {error.strerror}") from None


def share(root: Path, name: str) -> None:
    """Let git take a file whose lines are only ever added, and merge it without conflict."""
    prepare_folder(root)
    for file, line in ((".gitignore", f"!{name}"), (".gitattributes", f"{name} merge=union")):
        path = stored_path(root, file)
        if not path.exists() or line not in decode(path.read_bytes()):
            append_line(path, line)


def read_text(path: Path, name: str, largest: int) -> str:
    """Empty if there is no such file. `name` is what an error calls it."""
    if not os.path.exists(path):
        return ""
    if not path.is_file() or path.stat().st_size > largest:
        raise StorageError(f"{name} must be a file of at most {format_size(largest)}")
    return decode(path.read_bytes())


def save(path: Path, name: str, data: bytes) -> None:
    """Replace a whole file. `name` is what an error calls it."""
    try:
        write_atomically(path, data)
    except OSError as error:
        raise StorageError(f"{name} can't be written: {error.strerror}") from None


def append_line(path: Path, line: str) -> None:
    """In the file's own encoding, and on a line of its own even after a torn write."""
    saved = path.read_bytes() if path.exists() else b""
    encoding = encoding_of(saved)
    line.encode()  # raises for a lone surrogate, which could never be read back
    if encoding == "cp1252":
        line = "".join(char if char.isascii() else json.dumps(char)[1:-1] for char in line)
    start = "" if not saved or saved.endswith("\n".encode(encoding)) else "\n"
    with path.open("ab") as file:
        file.write(f"{start}{line}\n".encode(encoding))
        file.flush()
        os.fsync(file.fileno())


def sweep_lock(root: Path) -> AbstractContextManager[None]:
    """Held for a whole sweep."""
    return _lock(root, "sweep.lock", 0, "another sweep of this project is running; this one left")


def edit_lock(root: Path) -> AbstractContextManager[None]:
    """Held from reading one of the user's files to replacing it, so that no edit undoes another."""
    return _lock(root, "edit.lock", 30, "another retest is editing this project; try again")


def handover_lock(root: Path) -> AbstractContextManager[None]:
    """Held for a moment, while what is left for the next sweep is brought up to date."""
    return _lock(root, "next-sweep.lock", 30, "another retest is storing results; try again")


@contextmanager
def _lock(root: Path, name: str, patience: float, refusal: str) -> Iterator[None]:
    """The system frees it however the holder dies."""
    from filelock import FileLock, Timeout

    prepare_folder(root)
    lock = FileLock(stored_path(root, name), timeout=patience)
    try:
        lock.acquire()
    except Timeout:
        raise StorageError(refusal) from None
    try:
        yield
    finally:
        lock.release()
