"""What the hook keeps about a project or its sessions, in the user's cache folder."""

import json
import os
import sys
import time
from _blake2 import blake2b  # what `hashlib` would give, after loading OpenSSL

from retest.system.locks import lock_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from contextlib import AbstractContextManager
    from typing import Any


def name_for(text: str) -> str:
    """A name for a file, whatever the text."""
    return blake2b(text.encode(errors="surrogatepass"), digest_size=16).hexdigest()


class Cache:
    """Small JSON files, each replaced whole. One that is lost or damaged reads as empty."""

    def __init__(self, subject: str) -> None:
        self.folder = os.path.realpath(f"{_user_cache()}/hook/{name_for(subject)}")

    def names(self) -> list[str]:
        files = os.listdir(self.folder) if os.path.isdir(self.folder) else []
        return [file.removesuffix(".json") for file in files if file.endswith(".json")]

    def read(self, name: str) -> "dict[str, Any]":
        try:
            with open(f"{self.folder}/{name}.json", "rb") as file:
                entry = json.load(file)
        except (OSError, ValueError):
            return {}
        return entry if isinstance(entry, dict) else {}

    def write(self, name: str, **values: object) -> bool:
        """Stamped with the time. False if the cache can't be written: that is no reason to fail."""
        draft = f"{self.folder}/{os.urandom(8).hex()}.tmp"
        try:
            os.makedirs(self.folder, mode=0o700, exist_ok=True)
            with open(draft, "w", encoding="ascii") as file:
                file.write(json.dumps({**values, "time": time.time()}))
            os.replace(draft, f"{self.folder}/{name}.json")
        except OSError:
            return False
        return True

    def forget_older_than(self, seconds: float) -> None:
        from contextlib import suppress

        for path in (f"{self.folder}/{name}.json" for name in self.names()):
            with suppress(OSError):
                if os.path.getmtime(path) < time.time() - seconds:
                    os.unlink(path)

    def lock(self) -> "AbstractContextManager[object]":
        """Against other copies of the hook."""
        return lock_in(self.folder)


def _user_cache() -> str:
    """As in `places`, which takes longer to import than a whole call of the hook may."""
    chosen = os.environ.get("XDG_CACHE_HOME", "")
    if sys.platform == "win32":
        from retest.system.places import user_cache

        return str(user_cache())
    usual = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    return f"{chosen if os.path.isabs(chosen) else os.path.expanduser(usual)}/retest"
