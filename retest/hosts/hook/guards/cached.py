"""A project's live guards, kept for as long as the files that they came from stay as they are."""

from retest.hosts.guards.sieve import Clue
from retest.hosts.hook.cache import watch
from retest.hosts.hook.cache.entries import Cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ENTRY = "guards"


class ProjectGuards:
    """A guard is known by its key, which changes when it is edited."""

    def __init__(self, root: str, entry: "dict[str, Any]") -> None:
        self.root = root
        self.clues: list[Clue] = entry["clues"]
        self.keys: list[str] = entry["keys"]  # of each clue's guard
        self.with_then: list[str] = entry["with_then"]  # the keys of the guards that have `then`
        self.guards: str = entry["guards"]  # JSON, which a call that fits no clue need not parse
        self.files: list[str] = entry["files"]  # the instruction files
        self.trouble: str = entry["trouble"]  # why some guards may be missing


Suspects = list[tuple[ProjectGuards, list[str]]]  # the keys of each project's guards that may fire


def current(root: str) -> ProjectGuards:
    cache = cache_of(root)
    # The watch is written last and read first, so the guards are never older than it is.
    if watch.if_it_holds(root, cache) and (entry := cache.read(ENTRY)):
        return ProjectGuards(root, entry)
    from retest.hosts.hook.guards.loading import load

    return load(root)


def expect(root: str, files: list[str]) -> None:
    """These are the instruction files now. One may have come in a folder that is not watched."""
    cache = cache_of(root)
    if cache.read(ENTRY).get("files", files) != files:
        cache.write(watch.ENTRY)


def cache_of(root: str) -> Cache:
    """With a lock of their own, so that no call of a tool waits for another session's turn."""
    return Cache(f"guards of {root}")
