"""The hook's text, kept for as long as the files that it came from stay as they are."""

import os
import time
from contextlib import suppress

from retest import __version__
from retest.hosts.hook.notes import Notes

LEDGER = ".retest/evidence.db"
_CLOCK_TICK = 0.02  # seconds by which a file's times may trail the clock

Stamp = list[int] | None


def current(root: str) -> str:
    """What to tell an agent that starts work in this project. Empty if there is nothing."""
    if not os.path.lexists(f"{root}/{LEDGER}"):
        return ""
    notes = Notes(root)
    kept = notes.read("briefing")
    # A cache folder inside the project could have come by `git pull`.
    believed = os.path.commonpath([root, notes.folder]) != root and kept.get("terms") == _terms()
    match kept:
        case {"text": str(text), "inputs": dict(inputs)} if believed:
            if all(_stamp(path) == stamp for path, stamp in inputs.items()):
                return text
            # A file that has gone may come back with its rules, as on another branch.
            return _worked_out(root, notes, *inputs)
    return _worked_out(root, notes)


def renew(root: str) -> None:
    """Do the slow part now, if the hook is in use here, so that no agent waits for it."""
    if os.path.isdir(Notes(root).folder):
        with suppress(Exception):  # the hook will meet the same fault, and record it
            current(root)


def _worked_out(root: str, notes: Notes, *also_watched: str) -> str:
    start = time.time_ns()
    from retest.hosts.hook.lapses import describe_lapses

    time.sleep(max(_CLOCK_TICK - (time.time_ns() - start) / 1e9, 0))
    text, paths = describe_lapses(root)
    inputs = {path: _stamp(path) for path in (*paths, *also_watched)}
    # A file that changed meanwhile may have been read before its change.
    if all(stamp is None or stamp[-1] < start for stamp in inputs.values()):
        notes.write("briefing", terms=_terms(), inputs=inputs, text=text)
    return text


def _terms() -> list[str]:
    """What the text depends on besides files."""
    return [__version__, *(os.environ.get(name, "") for name in ("RETEST_TRUST", "XDG_DATA_HOME"))]


def _stamp(path: str) -> Stamp:
    """None for a file that is absent, or empty as SQLite's log is while someone only reads."""
    try:
        seen = os.stat(path)
    except OSError:
        return None
    return [seen.st_ino, seen.st_size, seen.st_mtime_ns, seen.st_ctime_ns] if seen.st_size else None
