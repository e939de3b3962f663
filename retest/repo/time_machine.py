"""Scratch copies of a project as it was at old commits, for commands to run in."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from retest.system.git import git, git_paths
from retest.system.places import user_cache
from retest.system.secrets import identity, in_project

_AS_COMMITTED = ("--origin=origin", "--no-reject-shallow", "--config=core.autocrlf=false")


@contextmanager
def time_machine(root: Path) -> Iterator[Callable[[str], Path]]:
    """Yields a function that makes a scratch copy of the project look as it did at a commit.

    The copy has today's ignored files, such as `.venv`, without which little would run.
    """
    user_cache().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=user_cache(), prefix="when-") as scratch:
        clone = Path(scratch, "clone")
        view = clone / git(root, "rev-parse", "--show-prefix")
        top = git(root, "rev-parse", "--show-toplevel")
        git(
            root,
            "clone",
            "--quiet",
            "--no-checkout",
            "--template=",
            *_AS_COMMITTED,
            top,
            str(clone),
        )
        _copy_ignored(root, view)

        def travel(commit: str) -> Path:
            git(clone, "checkout", "--quiet", "--force", "--detach", commit)
            view.mkdir(parents=True, exist_ok=True)
            return view

        yield travel


def _copy_ignored(root: Path, view: Path) -> None:
    ignored = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    # An old commit may not ignore them, and the sandbox would then not know to hide them.
    named = shutil.ignore_patterns(".env", ".env.*", ".envrc", ".retest")
    hidden = {identity(root / path) for path in in_project(root)} - {None}

    def secrets(folder: str | Path, names: list[str]) -> set[str]:
        return named(folder, names) | {n for n in names if identity(Path(folder, n)) in hidden}

    for name in git_paths(root, *ignored):
        source, copy = root / name, view / name
        if named(root, list(Path(name).parts)) or secrets(root, [name]) or os.path.lexists(copy):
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
