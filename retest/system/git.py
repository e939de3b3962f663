"""The one way that git is run."""

import logging
import os
import subprocess
from pathlib import Path

from retest.system.timing import timed

log = logging.getLogger(__name__)

# Git sets these for its hooks, and they would aim every call at the hook's repository.
_REPOSITORY_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
)


def git_environment() -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
    # We only look: take no lock, and never go to the network for a partial clone's objects.
    return kept | {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "LC_ALL": "C"}


def git_bytes(root: Path, *arguments: str, stdin: bytes = b"") -> bytes | None:
    """What git prints, or None if it fails or is not installed."""
    try:
        with timed(log, f"git {' '.join(arguments)[:200]}"):
            done = subprocess.run(
                ["git", "-c", "core.fsmonitor=false", "-C", str(root), *arguments],
                input=stdin,
                capture_output=True,
                env=git_environment(),
            )
    except OSError:
        return None
    return done.stdout if done.returncode == 0 else None


def git(root: Path, *arguments: str) -> str | None:
    output = git_bytes(root, *arguments)
    return None if output is None else os.fsdecode(output).removesuffix("\n")


def git_paths(root: Path, *arguments: str, stdin: bytes = b"") -> list[str] | None:
    """The NUL-separated output of a command that was given `-z`."""
    output = git_bytes(root, *arguments, stdin=stdin)
    return None if output is None else os.fsdecode(output).split("\0")[:-1]


def head(root: Path) -> str | None:
    return git(root, "rev-parse", "--verify", "--quiet", "HEAD")


def path_in_repository(root: Path) -> str:
    """Such as `services/api/`; empty at the top of a repository, or outside any."""
    return git(root, "rev-parse", "--show-prefix") or ""
