"""Choosing files by a glob and its `except`."""

import os
import posixpath
from pathlib import Path
from typing import ClassVar

from msgspec import field

from retest.model.config import LOCAL_FILE, SHARED_FILE
from retest.probes.base import Probe, Reach
from retest.probes.change import NoProof
from retest.probes.examples import paths_like
from retest.repo.files import Listing, Tree
from retest.repo.files.tree import Found
from retest.repo.paths import upwards

OWN_FILES = (SHARED_FILE, LOCAL_FILE)  # no wildcard ever matches .retest


class GlobProbe(Probe, frozen=True, kw_only=True):
    """Its `path` is a glob, and so it takes `except`."""

    reach = Reach.REPOSITORY
    sees_own_files: ClassVar[bool] = False  # under `**`; the first probes did, and so still do

    excepted: str | tuple[str, ...] = field(name="except", default=())

    @property
    def path(self) -> str:
        raise NotImplementedError

    @property
    def exceptions(self) -> tuple[str, ...]:
        return (self.excepted,) if isinstance(self.excepted, str) else self.excepted

    def select(self, tree: Tree) -> Found:
        """The files and folders at `path`. To except a folder is to except all that is in it."""
        found = tree.find(self.path)
        return Found(self._kept(tree.root, found.paths), found.unseen)

    def paths_in(self, tree: Tree) -> list[str]:
        return self.select(tree).paths

    def naming(self, files: list[str]) -> str:
        """The first few of many files would say less than their glob."""
        return ", ".join(files) if len(files) <= 3 else f"{self.path} ({len(files):,} files)"

    def new_path(self, root: Path, number: int = 1) -> str:
        """A path that it would select; or, if it excepts all that were tried, one of those."""
        like = [
            p
            for p in paths_like(self.path, number)
            if _listing(root, [p]).glob(_relative(self.path))
        ]
        if not like:
            raise NoProof(f"retest can't make up a path that {self.path} matches")
        return (self._kept(root, like) or like)[0]

    def _kept(self, root: Path, paths: list[str]) -> list[str]:
        if "**" in self.path and not self.sees_own_files:
            paths = [path for path in paths if posixpath.basename(path) not in OWN_FILES]
        if self.exceptions:
            listed = _listing(root, paths)
            out = {path for glob in self.exceptions for path in listed.glob(_relative(glob))}
            paths = [path for path in paths if out.isdisjoint(upwards(_relative(path)))]
        return paths


def _listing(root: Path, paths: list[str]) -> Listing:
    return Listing(root, map(_relative, paths))


def _relative(path: str) -> str:
    return os.path.expanduser(path).lstrip("/")
