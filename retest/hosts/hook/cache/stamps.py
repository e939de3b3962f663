"""Telling from sizes and times alone that files are as they were when they were read."""

import os
import stat
import time

from retest import __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

CLOCK_TICK = 20_000_000  # nanoseconds by which a file's times may trail the clock

Stamps = dict[str, list[int] | None]


def let_clock_pass(start: int) -> None:
    """Wait until any change to a file would be dated after `start`."""
    time.sleep(max(start + CLOCK_TICK - time.time_ns(), 0) / 1e9)


def stamps_of(paths: "Iterable[str]", start: int) -> Stamps | None:
    """None if a file has changed since `start`, and so may have been read before its change."""
    stamps = {path: _stamp(path) for path in paths}
    return stamps if all(each is None or each[-1] < start for each in stamps.values()) else None


def is_fresh(entry: "dict[str, Any]", terms_now: list[str]) -> bool:
    """Whether an entry of the cache has these `terms`, and `stamps` that are all still true."""
    if entry.get("terms") != terms_now or "stamps" not in entry:
        return False
    return all(_stamp(path) == stamp for path, stamp in entry["stamps"].items())


def changed_since(path: str, moment: int) -> bool:
    try:
        return os.stat(path).st_ctime_ns >= moment
    except OSError:
        return False


def terms() -> list[str]:
    """What a reading of the project depends on besides files."""
    return [__version__, *(os.environ.get(name, "") for name in ("RETEST_TRUST", "XDG_DATA_HOME"))]


def _stamp(path: str) -> list[int] | None:
    """None for a file that is absent, or empty as SQLite's log is while someone only reads."""
    try:
        seen = os.stat(path)
    except OSError:
        return None
    if not (seen.st_size or stat.S_ISDIR(seen.st_mode)):  # some systems give folders no size
        return None
    return [seen.st_ino, seen.st_size, seen.st_mtime_ns, seen.st_ctime_ns]
