"""A project's first-parent history."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from msgspec import Struct

from retest.system.git import git, in_repository


class Commit(Struct, frozen=True):
    hash: str
    time: datetime
    subject: str


def mainline(root: Path, most: int = -1) -> list[str]:
    """The first-parent commits, latest first."""
    has_commits = in_repository(root) and git(
        root, "rev-parse", "--verify", "--quiet", "HEAD", no=[1]
    )
    walk = ("rev-list", "--first-parent", f"--max-count={most}", "HEAD", "--")
    return git(root, *walk).split() if has_commits else []


def touching(root: Path, globs: Sequence[str], changes: str = "ADMT", after: str = "") -> set[str]:
    """The first-parent commits that made such changes (git's letters) to these paths."""
    options = ("--first-parent", "--no-renames", "--no-patch", "--format=%H", "--no-show-signature")
    paths = [f":(glob){glob}{inside}" for glob in globs for inside in ("", "/**")]
    which = (f"--diff-filter={changes}", f"{after}..HEAD" if after else "HEAD")
    listed = git(root, "log", *options, "--no-follow", *which, "--", *paths)
    return set(listed.split())


def describe(root: Path, hash: str) -> Commit:
    shown = git(root, "log", "-1", "--no-show-signature", "--format=%cI %s", hash, "--")
    time, _, subject = shown.partition(" ")
    return Commit(hash, datetime.fromisoformat(time), subject)


def is_shallow(root: Path) -> bool:
    return git(root, "rev-parse", "--is-shallow-repository") == "true"
