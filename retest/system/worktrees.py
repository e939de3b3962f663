"""The checkouts that share one repository, read from git's own files without starting it."""

import os
from pathlib import Path

_LONGEST_POINTER = 4096  # bytes


def top_of(folder: Path) -> Path | None:
    """The top of the checkout that a folder is in."""
    marked = (each for each in (folder, *folder.parents) if os.path.lexists(each / ".git"))
    return next(marked, None)


def main_worktree(top: Path) -> Path:
    """For a linked worktree, the checkout or bare repository that it was made from."""
    own = _pointed_at(top / ".git")
    # Anyone can write a `.git` file, but only git makes the repository point back.
    if own is None or _pointed_at(own / "gitdir") != top / ".git":
        return top
    common = _pointed_at(own / "commondir")
    if common is None:
        return top
    return common.parent if common.name == ".git" else common


def in_main_worktree(folder: Path) -> Path:
    top = top_of(folder)
    return main_worktree(top) / folder.relative_to(top) if top else folder


def checkout_of(main: Path) -> Path | None:
    """The folder itself, if it is still there; or a worktree of it, if it is a bare repository."""
    if not (os.path.isfile(main / "HEAD") and os.path.isdir(main / "objects")):
        return main if os.path.isdir(main) else None
    marks = map(_pointed_at, sorted(main.glob("worktrees/*/gitdir")))
    return next((mark.parent for mark in marks if mark and os.path.exists(mark)), None)


def _pointed_at(file: Path) -> Path | None:
    try:
        if not file.is_file() or file.stat().st_size > _LONGEST_POINTER:
            return None
        path = os.fsdecode(file.read_bytes()).removeprefix("gitdir: ").rstrip("\r\n")
        return Path(os.path.realpath(file.parent / path))
    except (OSError, ValueError):
        return None
