"""The hook's text, kept for as long as the files that it came from stay as they are."""

import os
import time
from contextlib import suppress

from retest.hosts.hook.notes import Notes
from retest.hosts.hook.stamps import let_clock_pass, stamps_of, still_hold, terms

LEDGER = ".retest/evidence.db"


def current(root: str) -> str:
    """What to tell an agent that starts work in this project. Empty if there is nothing."""
    if not os.path.lexists(f"{root}/{LEDGER}"):
        return ""
    notes = Notes(root)
    kept = notes.read("briefing")
    # A cache folder inside the project could have come by `git pull`.
    believed = os.path.commonpath([root, notes.folder]) != root and kept.get("terms") == terms()
    match kept:
        case {"text": str(text), "inputs": dict(inputs)} if believed:
            if still_hold(inputs):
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

    let_clock_pass(start)
    text, paths = describe_lapses(root)
    if inputs := stamps_of([*paths, *also_watched], start):
        notes.write("briefing", terms=terms(), inputs=inputs, text=text)
    return text
