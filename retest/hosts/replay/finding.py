"""Which transcripts to read."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from retest.hosts.replay.checkouts import Checkouts
from retest.hosts.replay.results import Counts
from retest.hosts.transcripts.events import UnreadLine
from retest.hosts.transcripts.reading import events_in
from retest.model.errors import RetestError
from retest.system.root import claude_home, codex_home

DAYS = 30  # for which Claude Code keeps its own
_ENDINGS = (".jsonl", ".jsonl.zst")


def places() -> list[Path]:
    claude, codex = (Path(os.path.expanduser(home)) for home in (claude_home(), codex_home()))
    return [claude / "projects", codex / "sessions", codex / "archived_sessions"]


def recent_transcripts(checkouts: Checkouts, counts: Counts) -> list[str]:
    """Of the sessions that started in the project. A folder's name is no sure sign of that."""
    found, oldest = [], time.time() - DAYS * 86400
    for path in (path for place in places() for path in _under(place)):
        folder = _first_folder(path)
        if folder is None:
            counts.unknown_transcripts += 1
        elif checkouts.owns(folder):
            with suppress(OSError):  # the host may have just removed it
                if os.path.getmtime(path) < oldest:
                    counts.old_transcripts += 1
                else:
                    found.append(path)
    return found


def named_transcripts(paths: Sequence[Path], checkouts: Checkouts, counts: Counts) -> list[str]:
    """A file brings its subagents' files. A folder may hold other projects' too."""
    found = []
    for path in paths:
        if path.is_file():
            found += [str(path), *_under(path.with_suffix("") / "subagents")]
            continue
        if not (inside := list(_under(path))):
            what = "has no .jsonl file" if path.is_dir() else "is no file or folder"
            raise RetestError(f"{path} {what}; name a transcript, or a folder of them")
        for each in inside:
            folder = _first_folder(each) or ""
            if os.path.isdir(folder) and not checkouts.owns(folder):
                counts.foreign_transcripts += 1
            else:
                found.append(each)
    return list(dict.fromkeys(map(os.path.realpath, found)))


def _under(folder: Path) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders.sort()
        # While Codex compresses a file, there are two.
        wanted = {name for name in names if name.endswith(_ENDINGS)}
        wanted -= {f"{name}.zst" for name in wanted}
        yield from filter(os.path.isfile, (os.path.join(parent, name) for name in sorted(wanted)))


def _first_folder(path: str) -> str | None:
    """Empty if nothing happened in it, and None if it can't be read."""
    is_damaged = False
    with suppress(OSError):
        for event in events_in(path):
            if event.where.folder:
                return event.where.folder
            is_damaged |= isinstance(event, UnreadLine)
        return None if is_damaged else ""
    return None
