"""A project's first-parent history, and copies of its old commits."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from msgspec import Struct

from retest.model.errors import CannotTell
from retest.system.git import git, git_paths
from retest.system.places import user_cache


class Commit(Struct, frozen=True):
    hash: str
    time: datetime
    subject: str


def mainline(root: Path) -> list[str]:
    """The first-parent commits, latest first."""
    return (git(root, "rev-list", "--first-parent", "HEAD", "--") or "").split()


def touching(root: Path, globs: Sequence[str], changes: str = "ADMT") -> set[str]:
    """The first-parent commits that made such changes (git's letters) to these paths."""
    options = ("--first-parent", "--no-renames", "--no-patch", "--format=%H", "--no-show-signature")
    paths = [f":(glob){glob}{inside}" for glob in globs for inside in ("", "/**")]
    listed = git(root, "log", *options, "--no-follow", f"--diff-filter={changes}", "--", *paths)
    if listed is None:
        raise CannotTell(f"git can't list the history of {', '.join(globs)}")
    return set(listed.split())


def describe(root: Path, hash: str) -> Commit:
    shown = git(root, "log", "-1", "--no-show-signature", "--format=%cI %s", hash, "--")
    if shown is None:
        raise CannotTell(f"commit {hash[:12]} is not in this clone")
    time, _, subject = shown.partition(" ")
    return Commit(hash, datetime.fromisoformat(time), subject)


def is_shallow(root: Path) -> bool:
    return git(root, "rev-parse", "--is-shallow-repository") == "true"


@contextmanager
def time_machine(root: Path) -> Iterator[Callable[[str], Path]]:
    """Yields a function that makes a scratch copy of the project look as it did at a commit.

    The copy has today's ignored files, such as `.venv`, without which little would run.
    """
    user_cache().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=user_cache(), prefix="when-") as scratch:
        clone = Path(scratch, "clone")
        view = clone / (git(root, "rev-parse", "--show-prefix") or "")
        top = git(root, "rev-parse", "--show-toplevel") or str(root)
        if git(root, "clone", "--quiet", "--no-checkout", "--template=", top, str(clone)) is None:
            raise CannotTell("git could not make a scratch clone")
        _copy_ignored(root, view)

        def travel(commit: str) -> Path:
            quietly = ("-c", f"core.hooksPath={os.devnull}", "checkout", "--quiet", "--force")
            if git(clone, *quietly, "--detach", commit) is None:
                raise CannotTell(f"commit {commit[:12]} can't be checked out from this clone")
            view.mkdir(parents=True, exist_ok=True)
            return view

        yield travel


def _copy_ignored(root: Path, view: Path) -> None:
    ignored = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    # An old commit may not ignore them, and the sandbox would then not know to hide them.
    secrets = shutil.ignore_patterns(".env", ".env.*", ".envrc", ".retest")
    for name in git_paths(root, *ignored) or ():
        source, copy = root / name, view / name
        if secrets(root, list(Path(name).parts)) or os.path.lexists(copy):
            continue
        copy.parent.mkdir(parents=True, exist_ok=True)
        if source.is_dir() and not source.is_symlink():
            shutil.copytree(source, copy, symlinks=True, ignore=secrets, copy_function=_link)
        else:
            _link(source, copy)


def _link(source: str | Path, copy: str | Path) -> None:
    """Sharing the bytes is safe: sandboxes never write through, and git replaces whole files."""
    try:
        os.link(source, copy, follow_symlinks=False)
    except OSError:
        shutil.copy2(source, copy, follow_symlinks=False)
