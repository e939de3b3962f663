"""What the hook keeps about a project, in the user's cache folder."""

import hashlib
import json
import os
import time

from retest.system.places import user_cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Notes:
    """Small JSON files, each replaced whole. One that is lost or damaged reads as empty."""

    def __init__(self, root: str) -> None:
        name = hashlib.sha256(os.fsencode(root)).hexdigest()[:32]
        self.folder = os.path.realpath(user_cache() / "hook" / name)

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
                file.write(json.dumps({"time": time.time(), **values}))
            os.replace(draft, f"{self.folder}/{name}.json")
        except OSError:
            pass
