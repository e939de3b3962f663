"""The parts of a project's repository that lie outside it."""

import os
from contextlib import suppress
from pathlib import Path

from retest.system.git import git

_STORES = ("objects", "modules/*/objects", "modules/*/*/objects", "modules/*/*/*/objects")


def outside_repository(project: Path) -> Path | None:
    """That of a linked work tree or a submodule."""
    common = (project / ".git").is_file() and git(project, "rev-parse", "--git-common-dir")
    return (project / common).resolve() if common else None


def borrowed_stores(git_folder: Path) -> set[Path]:
    """Where a clone made with `--shared` or `--reference` finds its objects, by each name."""
    waiting = [store for pattern in _STORES for store in git_folder.glob(pattern)]
    found: set[Path] = set()
    while waiting:
        for store in filter(_holds_objects, _alternates(waiting.pop())):
            if store not in found:
                found |= {store, store.resolve()}
                waiting.append(store)
    return found


def _alternates(store: Path) -> list[Path]:
    with suppress(OSError):
        if (listing := store / "info/alternates").is_file():
            names = map(os.fsdecode, listing.read_bytes().splitlines())
            return [Path(os.path.normpath(store.resolve() / name)) for name in names if name]
    return []


def _holds_objects(folder: Path) -> bool:
    """The list is the project's own, and must not serve to show just any folder."""
    return all(os.path.isdir(folder / name) for name in ("info", "pack"))
