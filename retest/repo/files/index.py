"""What git knows of the files on disk."""

import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from retest.system.git import git, git_paths

SYMLINK, SUBMODULE = "120000", "160000"  # their modes


class Staged(NamedTuple):
    mode: str
    id: str


class Index:
    def __init__(self, root: Path) -> None:
        self._root = root
        self.tracked: dict[str, Staged] = {}
        self.untracked: set[str] = set()  # but not ignored
        self.deleted: set[str] = set()
        self.sparse: set[str] = set()  # tracked, and left out of this checkout
        self.repositories: set[str] = set()  # submodules, and untracked clones
        everything = ("--stage", "--cached", "--others", "--deleted", "--exclude-standard")
        for row in git_paths(root, "ls-files", "-z", "-t", *everything):
            self._add(row[0], row[2:])

    def _add(self, tag: str, row: str) -> None:
        if tag == "?":
            self.untracked.add(path := row.removesuffix("/"))
            is_repository = row.endswith("/")
        else:
            facts, path = row.split("\t", 1)
            self.tracked[path] = Staged(facts[:6], facts[7:-2])
            is_repository = facts.startswith(SUBMODULE)
        if is_repository:
            self.repositories.add(path)
        if tag == "R":
            self.deleted.add(path)
        elif tag == "S" and not os.path.lexists(self._root / path):
            self.sparse.add(path)

    @cached_property
    def modified(self) -> set[str]:
        """Those that differ from what is staged, deleted ones too."""
        return set(git_paths(self._root, "ls-files", "-z", "--modified"))

    @cached_property
    def as_staged(self) -> dict[str, str]:
        """The id of each file's content, where git knows it."""
        return {path: each.id for path, each in self.tracked.items() if path not in self.modified}

    @cached_property
    def is_edited(self) -> bool:
        if not git(self._root, "rev-parse", "--verify", "--quiet", "HEAD", no=[1]):
            return False
        staged = ("diff-index", "--cached", "--name-only", "--ignore-submodules", "HEAD", "--", ".")
        return bool(self.modified - self.repositories or git(self._root, *staged))

    @cached_property
    def ignored(self) -> set[str]:
        """Ignored files, and each wholly ignored folder in place of its files."""
        listed = git_paths(self._root, "ls-files", "-z", "-oi", "--exclude-standard", "--directory")
        return {path.removesuffix("/") for path in listed} - {"."}

    def would_ignore(self, paths: Iterable[str]) -> set[str]:
        """Whether or not they exist. Git is slow to look in the index, so that is done here."""
        unknown = (path for path in paths if path not in self.tracked)
        asked = b"".join(b"./%b\0" % os.fsencode(path) for path in unknown)
        command = ("check-ignore", "-z", "--no-index", "--stdin")
        return (
            {p[2:] for p in git_paths(self._root, *command, stdin=asked, no=[1])}
            if asked
            else set()
        )
