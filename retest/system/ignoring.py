"""Keeping a personal file out of git, without an edit that the team would see."""

from contextlib import suppress
from pathlib import Path

from retest.system.git import GitError, git, in_repository


def ignore_here(root: Path, name: str) -> None:
    """As `exclude`, if there is a repository and that can be done."""
    with suppress(GitError, OSError):
        if in_repository(root):
            exclude(root, name)


def exclude(root: Path, pattern: str) -> None:
    """List it in this clone's `info/exclude`, which its worktrees share."""
    file = root / git(root, "rev-parse", "--git-path", "info/exclude")
    listed = file.read_bytes() if file.exists() else b""
    if pattern.encode() not in listed.splitlines():
        file.parent.mkdir(exist_ok=True)
        with file.open("ab") as lines:
            lines.write(b"\n" * (listed[-1:] not in b"\n") + f"{pattern}\n".encode())
