"""What checking found, kept for as long as all that it looked at stays as it is."""

import os
import time

from retest.hosts.hook.cache.entries import Cache
from retest.hosts.hook.cache.stamps import is_fresh, terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

BRIEFING, PROBES = "briefing", "probes"


def if_fresh(root: str, name: str) -> "dict[str, Any]":
    """An entry, or nothing unless it was made today and from the files as they are."""
    cache = Cache(root)
    # A cache folder inside the project could have come by `git pull`.
    if os.path.commonpath([root, cache.folder]) == root:
        return {}
    entry = cache.read(name)
    return entry if is_fresh(entry, todays_terms()) else {}


def todays_terms() -> list[str]:
    """What a check that runs no command can depend on besides files."""
    names = ("PATH", "RETEST_MACHINE", "CI", "CLAUDE_CONFIG_DIR", "CODEX_HOME")
    return [*terms(), time.strftime("%F"), *(os.environ.get(name, "") for name in names)]
