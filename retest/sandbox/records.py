"""Keeping retest's own records out of sight, since they quote each check and would match it."""

import shutil
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from retest.sandbox.stage import Stage
from retest.system.git import GitError, git, git_paths, in_repository

FOLDER = ".retest"


class Records(Struct, frozen=True):
    """Paths are from the project's root."""

    folders: tuple[Path, ...]  # the project's own, and those of projects inside it
    tracked: tuple[Path, ...]  # these keep their names, for whatever opens each of git's files


def records_in(root: Path) -> Records:
    wanted = (f":(glob)**/{FOLDER}/**", ":(glob)**/retest.toml")
    listed: list[Path] = []
    with suppress(GitError):  # then git will see no change in the sandbox either
        if in_repository(root):
            listed += map(Path, git_paths(root, "ls-files", "-z", "--", *wanted))
    folders = {Path(FOLDER), *(path.with_name(FOLDER) for path in listed)}
    found = tuple(
        sorted(path for path in folders if _is_real(root, path) and (root / path).is_dir())
    )
    tracked = (path for path in listed if path.parent in found and _is_real(root, path))
    return Records(found, tuple(path for path in tracked if (root / path).is_file()))


def index_overlooking(root: Path, files: tuple[Path, ...], stage: Stage) -> dict[Path, bytes]:
    """By its real path, a stand-in for git's index, with which emptying the files is no change."""
    if not files or not (root / ".git").exists():
        return {}
    own, common = (
        (root / git(root, "rev-parse", flag)).resolve()
        for flag in ("--git-dir", "--git-common-dir")
    )
    # It is edited in a linked work tree of which the repository knows nothing.
    work_tree, folder = stage.folder(), stage.folder()
    for path in (own / "HEAD", own / "index", *own.glob("sharedindex.*")):
        shutil.copy2(path, folder)
    (folder / "commondir").write_bytes(bytes(common))
    (work_tree / ".git").write_bytes(b"gitdir: " + bytes(folder))
    git(work_tree, "update-index", "--no-split-index", "--skip-worktree", "--", *map(str, files))
    return {own / "index": (folder / "index").read_bytes()}


def _is_real(root: Path, path: Path) -> bool:
    return (root / path).resolve() == root / path
