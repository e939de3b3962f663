"""Choosing files by a glob and its `except`."""

import os
import posixpath

from msgspec import field

from retest.model.config import LOCAL_FILE, SHARED_FILE
from retest.probes.base import Probe, Reach
from retest.repo.files import Listing, Tree
from retest.repo.files.tree import Found
from retest.repo.paths import upwards

OWN_FILES = (SHARED_FILE, LOCAL_FILE)  # no wildcard ever matches .retest


class GlobProbe(Probe, frozen=True, kw_only=True):
    """Its `path` is a glob, and so it takes `except`."""

    reach = Reach.REPOSITORY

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
        paths = found.paths
        if "**" in self.path and not self.sees_own_files:
            paths = [path for path in paths if posixpath.basename(path) not in OWN_FILES]
        if self.exceptions:
            listed = Listing(tree.root, map(_relative, paths))
            out = {path for glob in self.exceptions for path in listed.glob(_relative(glob))}
            paths = [path for path in paths if out.isdisjoint(upwards(_relative(path)))]
        return Found(paths, found.unseen)

    @property
    def sees_own_files(self) -> bool:
        """Whether `**` matches retest.toml, as it must for the probes that always did."""
        return False


def _relative(path: str) -> str:
    return os.path.expanduser(path).lstrip("/")
