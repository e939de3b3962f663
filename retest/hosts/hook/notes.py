"""What the hook keeps about a project or its sessions, in the user's cache folder."""

import hashlib
import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from retest.system.places import user_cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def name_for(text: str) -> str:
    """A name for a file, whatever the text."""
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:32]


class Notes:
    """Small JSON files, each replaced whole. One that is lost or damaged reads as empty."""

    def __init__(self, subject: str) -> None:
        self.folder = os.path.realpath(user_cache() / "hook" / name_for(subject))

    def names(self) -> list[str]:
        files = os.listdir(self.folder) if os.path.isdir(self.folder) else []
        return [file.removesuffix(".json") for file in files if file.endswith(".json")]

    def read(self, name: str) -> "dict[str, Any]":
        try:
            with open(f"{self.folder}/{name}.json", "rb") as file:
                note = json.load(file)
        except (OSError, ValueError):
            return {}
        return note if isinstance(note, dict) else {}

    def write(self, name: str, **values: object) -> None:
        """Stamped with the time. A cache that can't be written is no reason to fail."""
        draft = f"{self.folder}/{os.urandom(8).hex()}.tmp"
        try:
            os.makedirs(self.folder, mode=0o700, exist_ok=True)
            with open(draft, "w", encoding="ascii") as file:
                file.write(json.dumps({**values, "time": time.time()}))
            os.replace(draft, f"{self.folder}/{name}.json")
        except OSError:
            pass

    def forget_older_than(self, seconds: float) -> None:
        for path in (f"{self.folder}/{name}.json" for name in self.names()):
            with suppress(OSError):
                if os.path.getmtime(path) < time.time() - seconds:
                    os.unlink(path)

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Against the hooks of other sessions. `filelock` takes too long to import."""
        os.makedirs(self.folder, mode=0o700, exist_ok=True)
        if sys.platform == "win32":
            from filelock import FileLock

            with FileLock(f"{self.folder}/lock"):
                yield
        else:
            import fcntl

            with open(f"{self.folder}/lock", "wb") as file:
                fcntl.flock(file, fcntl.LOCK_EX)
                yield
