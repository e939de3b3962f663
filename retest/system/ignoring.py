"""Keeping a personal file out of git, without an edit that the team would see."""

from contextlib import suppress
from pathlib import Path

from retest.system.git import GitError, git, in_repository


def ignore_here(root: Path, name: str) -> None:
    """List a file's name in this clone's `info/exclude`, which its worktrees share."""
    with suppress(GitError, OSError):
        if in_repository(root):
            file = root / git(root, "rev-parse", "--git-path", "info/exclude")
            listed = file.read_bytes() if file.exists() else b""
            if name.encode() not in listed.splitlines():
                file.parent.mkdir(exist_ok=True)
                with file.open("ab") as lines:
                    lines.write(b"\n" * (listed[-1:] not in b"\n") + f"{name}\n".encode())
