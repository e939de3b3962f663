"""Telling, without reading a project, that no instruction file has changed and none has come."""

import os
import time
from collections.abc import Collection, Iterable, Iterator

from retest.hosts.hook.notes import Notes
from retest.hosts.hook.stamps import CLOCK_TICK, changed_since, still_hold, terms
from retest.instructions.forms import TEXT_ENDINGS, form_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NOTE = "watch"
_NEVER_ENTERED = (".git", ".retest", ".venv", "node_modules", "__pycache__")
# Past so many, as after `npm install`, it is quicker to ask git which of them are ignored.
_MOST_NEW_FOLDERS = 500


def time_of_newest_line(root: str) -> int:
    """When a line was last seen that had never been seen before, as of now."""
    notes = Notes(root)
    with notes.lock():
        watch = notes.read(NOTE)
        if watch.get("terms") == terms() and still_hold(watch["files"]):
            start = time.time_ns() - CLOCK_TICK
            changed = [each for each in watch["folders"] if changed_since(each, watch["since"])]
            new = _new_folders(root, changed, watch)
            if new is not None:
                if changed:
                    seen = {"folders": [*watch["folders"], *new], "since": start}
                    notes.write(NOTE, **watch | seen)
                return int(watch["newest"])
        from retest.hosts.hook.survey import survey

        return survey(root, notes)


def listings(
    tops: Iterable[str], left_out: Collection[str]
) -> Iterator[tuple[str, list[os.DirEntry[str]]]]:
    """Each folder from these down, with its entries. Other repositories are not entered."""
    waiting = list(tops)
    while waiting:
        folder = waiting.pop()
        try:
            entries = list(os.scandir(folder))
        except OSError:
            continue  # gone, or closed to hosts too
        yield folder, entries
        waiting += (
            entry.path
            for entry in entries
            if entry.is_dir(follow_symlinks=False)
            and entry.name not in _NEVER_ENTERED
            and entry.path not in left_out
            and not os.path.lexists(f"{entry.path}/.git")
        )


def _new_folders(root: str, changed: list[str], watch: "dict[str, Any]") -> list[str] | None:
    """Those that have come inside the changed ones. None if an instruction file may have come."""
    known, new = {*watch["folders"], *watch["ignored"]}, []
    for folder, entries in listings(changed, known):
        if folder not in known:
            new.append(folder)
        holds_notes = f"{folder}/".startswith(tuple(watch["of_notes"]))
        for entry in entries:
            is_note = holds_notes and entry.name.endswith(TEXT_ENDINGS)
            if (is_note or form_of(entry.path.removeprefix(f"{root}/"))) and (
                folder not in known or changed_since(entry.path, watch["since"])
            ):
                return None
        if len(new) > _MOST_NEW_FOLDERS:
            return None
    return new
