"""Telling, without reading a project, that no instruction file has changed and none has come."""

import os
import time

from retest.hosts.hook.cache.entries import Cache
from retest.hosts.hook.cache.stamps import CLOCK_TICK, changed_since, is_fresh, terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Iterator
    from typing import Any

ENTRY = "watch"
_NEVER_ENTERED = (".git", ".retest", ".venv", "node_modules", "__pycache__")
# Past so many, as after `npm install`, it is quicker to ask git which of them are ignored.
_MOST_NEW_FOLDERS = 500


def if_it_holds(root: str, cache: Cache) -> "dict[str, Any] | None":
    """The watch in this cache, unless an instruction file has changed or may have come."""
    watch = cache.read(ENTRY)
    if not is_fresh(watch, terms()):
        return None
    start = time.time_ns() - CLOCK_TICK
    if changed := [each for each in watch["folders"] if changed_since(each, watch["since"])]:
        if (new := _new_folders(root, changed, watch)) is None:
            return None
        cache.write(ENTRY, **watch | {"folders": [*watch["folders"], *new], "since": start})
    return watch


def listings(
    tops: "Iterable[str]", left_out: "Collection[str]"
) -> "Iterator[tuple[str, list[os.DirEntry[str]]]]":
    """Each folder from these down, nearest first, with its entries. No other repository's."""
    waiting = list(tops)
    for folder in waiting:
        try:
            entries = list(os.scandir(folder))
        except OSError:
            continue  # gone, or closed to hosts too
        yield folder, entries
        waiting += [
            entry.path
            for entry in entries
            if entry.is_dir(follow_symlinks=False)
            and entry.name not in _NEVER_ENTERED
            and entry.path not in left_out
            and not os.path.lexists(f"{entry.path}/.git")
        ]


def _new_folders(root: str, changed: list[str], watch: "dict[str, Any]") -> list[str] | None:
    """Those that have come inside the changed ones. None if an instruction file may have come."""
    from retest.instructions.forms import TEXT_ENDINGS, form_of

    known, new = {*watch["folders"], *watch["ignored"]}, []
    for folder, entries in listings(changed, known):
        if folder not in known:
            new.append(folder)
        holds_notes = f"{folder}/".startswith(tuple(watch["of_notes"]))
        for entry in entries:
            is_note = holds_notes and entry.name.endswith(TEXT_ENDINGS)
            is_new = folder not in known or changed_since(entry.path, watch["since"])
            if is_new and (is_note or form_of(entry.path.removeprefix(f"{root}/"))):
                return None
        if len(new) > _MOST_NEW_FOLDERS:
            return None
    return new
