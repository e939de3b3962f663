"""Opening a ledger's database, and putting SQLite's errors into words."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from retest.model.errors import StorageError
from retest.store import schema
from retest.store.folder import FOLDER, prepare_folder, stored_path
from retest.system.git import GitError, git_paths, in_repository

FILE = "evidence.db"
NAME = f"{FOLDER}/{FILE}"


def connect(root: Path) -> sqlite3.Connection:
    path = stored_path(root, FILE)
    log = stored_path(root, f"{FILE}-wal")
    if _is_tracked(root):
        remedy = f"run `git rm --cached {NAME}*`, and share evidence with `retest export`"
        raise StorageError(f"git tracks {NAME}, so anyone could have written it; {remedy}")
    # SQLite can't read a write-ahead database in a read-only folder unless told that it is so.
    frozen = path.exists() and not log.exists() and not os.access(path.parent, os.W_OK)
    if not frozen:
        prepare_folder(root)
    address = path.as_uri() + ("?immutable=1" if frozen else "")
    database = sqlite3.connect(address, uri=True, timeout=30, isolation_level=None)
    try:
        _make_ready(database)
    except BaseException:
        database.close()
        raise
    return database


def _is_tracked(root: Path) -> bool:
    try:
        return in_repository(root) and bool(
            git_paths(root, "ls-files", "-z", "--", f":(icase){NAME}*")
        )
    except GitError as refusal:
        # Git's index spells out the names that it tracks, so it can still show that this is none.
        with suppress(OSError):
            if FILE.encode() not in (root / ".git/index").read_bytes().lower():
                return False
        raise StorageError(f"whether git tracks {NAME} can't be told, since {refusal}") from None


def _make_ready(database: sqlite3.Connection) -> None:
    version = schema.version_of(database)
    if version > schema.VERSION:
        versions = f"format {version}; this one reads up to {schema.VERSION}"
        raise StorageError(f"{NAME} is from a newer retest ({versions}); upgrade retest")
    if schema.is_foreign(database):
        raise sqlite3.DatabaseError("it is not a ledger")
    if version < schema.VERSION:
        database.execute("PRAGMA journal_mode = WAL")
        schema.migrate(database)
    schema.add_side_tables(database)
    # With a write-ahead log, only a power cut can cost the last commits, and never the file.
    database.execute("PRAGMA synchronous = NORMAL")


@contextmanager
def as_storage_errors(name: str) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        # The low byte of an extended code is its family. Python's own errors have no code.
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        hint = "; is the disk full?" if code == sqlite3.SQLITE_IOERR else "."
        cause = f"{name} can't be used: {error}{hint}"
        raise StorageError(f"{cause} What was stored before is untouched.") from None
    except (sqlite3.DatabaseError, msgspec.DecodeError, UnicodeDecodeError) as error:
        remedy = "restore a copy, or move it aside and `retest import` an export"
        raise StorageError(f"{name} is damaged ({error}) and was left as it is; {remedy}") from None
