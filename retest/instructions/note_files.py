"""Which files of the memory tool's folder are notes. Nothing else there is ever opened."""

import os
import posixpath
import re
import stat
import unicodedata
from collections import deque
from pathlib import Path

from msgspec import Struct

from retest.instructions.discovery import MOST_ENTRIES
from retest.instructions.reader import LARGEST_DOCUMENT
from retest.model.config import LOCAL_FILE, SHARED_FILE
from retest.model.errors import RetestError
from retest.model.units import format_size
from retest.system.text import decode

LONGEST_NAME = 200  # bytes
DEEPEST = 10  # names in a path

# Git takes a folder with `HEAD`, `refs` and `objects` for a repository, and obeys its `config`.
_RESERVED = {SHARED_FILE: "retest", LOCAL_FILE: "retest", "head": "git"}
# Separators elsewhere, an encoded dot or slash, and Windows' streams and short names.
_MISLEADING = re.compile(r"[/\\:]|%(?:2e|2f|5c)|~\d")


class NoteListing(Struct, frozen=True):
    """By path from the top. Hidden entries are in none of these."""

    notes: dict[str, bytes] = {}
    folders: set[str] = set()
    others: dict[str, str] = {}  # with why each is no note


def why_no_note_at(path: str) -> str | None:
    """By its spelling alone. Some file systems ignore case, forms of a letter and a final dot."""
    names = path.split("/")
    if len(names) > DEEPEST:
        return f"it is more than {DEEPEST} levels deep"
    for name in names:
        folded = unicodedata.normalize("NFKC", name).casefold().strip()
        if not name.isprintable():
            return "it has a character that can't be seen"
        if not folded or folded.startswith((".", "~")):
            return "no name in it may be blank, or start with a dot or `~`"
        if len(name.encode()) > LONGEST_NAME:
            return f"a name in it is longer than {LONGEST_NAME} bytes"
        if found := _MISLEADING.search(folded):
            return f"no name in it may contain `{found[0]}`"
        if owner := _RESERVED.get(folded.rstrip(". ")):
            return f"the name {name} belongs to {owner}"
    return None


def list_notes(root: Path) -> NoteListing:
    """No link is followed."""
    found, waiting = NoteListing(), deque([""])
    while waiting:
        folder = waiting.popleft()
        for name in _names_in(root / folder):
            _sort(root, path := posixpath.join(folder, name), found)
            if path in found.folders:
                waiting.append(path)
        if len(found.notes) + len(found.folders) + len(found.others) > MOST_ENTRIES:
            raise RetestError(f"{root} has over {MOST_ENTRIES:,} files, too many for a memory")
    return found


def _names_in(folder: Path) -> list[str]:
    try:
        return sorted(name for name in os.listdir(folder) if not name.startswith("."))
    except FileNotFoundError:  # readers take no lock, so the model may just have deleted it
        return []


def _sort(root: Path, path: str, found: NoteListing) -> None:
    """Put one entry where it belongs."""
    file = f"{root}/{path}"
    try:
        status = os.lstat(file)
        if why := why_no_note_at(path) or _why_not_plain(status):
            found.others[path] = why
        elif stat.S_ISDIR(status.st_mode):
            os.scandir(file).close()  # it may be closed to this user
            found.folders.add(path)
        else:
            with open(os.open(file, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as opened:
                data = opened.read()
            if b"\0" in data and "\0" in decode(data):
                found.others[path] = "it is not text"
            else:
                found.notes[path] = data
    except FileNotFoundError:
        pass  # it went while the folder was being listed
    except OSError as error:
        found.others[path] = f"it can't be read ({error.strerror})"


def _why_not_plain(status: os.stat_result) -> str | None:
    if stat.S_ISDIR(status.st_mode):
        return None
    if stat.S_ISLNK(status.st_mode):
        return "it is a symlink"
    if not stat.S_ISREG(status.st_mode):
        return "it is not a regular file"
    if status.st_nlink > 1:
        return "it has a hard link, which may lie outside the memory"
    if status.st_size > LARGEST_DOCUMENT:
        return f"it is larger than {format_size(LARGEST_DOCUMENT)}"
    return None
