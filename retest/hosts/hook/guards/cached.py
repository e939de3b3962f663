"""A project's live guards, kept for as long as the files that they came from stay as they are."""

from retest.hosts.guards.sieve import Clue
from retest.hosts.hook.cache import watch
from retest.hosts.hook.cache.entries import Cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NOTE = "guards"


class ProjectGuards:
    """A guard is known by its key, which changes when it is edited."""

    def __init__(self, root: str, note: "dict[str, Any]") -> None:
        self.root = root
        self.clues: list[Clue] = note["clues"]
        self.keys: list[str] = note["keys"]  # of each clue's guard
        self.with_then: list[str] = note["with_then"]  # the keys of the guards that have `then`
        self.guards: str = note["guards"]  # JSON, which a call that fits no clue need not parse
        self.files: list[str] = note["files"]  # the instruction files
        self.trouble: str = note["trouble"]  # why some guards may be missing


Suspects = list[tuple[ProjectGuards, list[str]]]  # the keys of each project's guards that may fire


def current(root: str) -> ProjectGuards:
    notes = cache_of(root)
    # The watch is written last and read first, so the guards are never older than it is.
    if watch.if_it_holds(root, notes) and (note := notes.read(NOTE)):
        return ProjectGuards(root, note)
    from retest.hosts.hook.guards.loading import arm

    return arm(root)


def expect(root: str, files: list[str]) -> None:
    """These are the instruction files now. One may have come in a folder that is not watched."""
    notes = cache_of(root)
    if notes.read(NOTE).get("files", files) != files:
        notes.write(watch.NOTE)


def cache_of(root: str) -> Cache:
    """With a lock of their own, so that no call of a tool waits for another session's turn."""
    return Cache(f"guards of {root}")
