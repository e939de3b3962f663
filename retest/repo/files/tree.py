"""What the files on disk and the files of a commit have in common."""

import os
import posixpath
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from retest.model.errors import Unseen
from retest.repo.files.globs import alternatives
from retest.repo.files.grep import Hit
from retest.system.text import decode

_NEVER_MATCHED = {".retest"}  # by a wildcard, or a probe could find its own record


@dataclass
class Found:
    paths: list[str] = field(default_factory=list)  # files and folders, sorted
    unseen: str | None = None  # why there may be others


class Tree(ABC):
    """Absent is not unseen: where a path may be there for all we can tell, it raises Unseen."""

    commit = "HEAD"  # where its history ends

    def __init__(self, root: Path) -> None:
        self.root = root

    @property
    @abstractmethod
    def files(self) -> frozenset[str]:
        """Every file that git tracks or would track. A submodule counts as one file."""

    @abstractmethod
    def exists(self, path: str) -> bool:
        """Whether a file or folder is there, ignored or not."""

    @abstractmethod
    def read_bytes(self, path: str) -> bytes | None:
        """None unless the path is a file."""

    def read(self, path: str) -> str | None:
        data = self.read_bytes(path)
        return None if data is None else decode(data)

    def exists_outside(self, path: str) -> bool:
        """Of an absolute path beside a trusted file, which lets its folder be looked in."""
        return os.path.exists(path)

    def prefetch(self, paths: Iterable[str]) -> None:  # noqa: B027
        """Get ready to read these files, where reading them one by one is slow."""

    def grep(self, names: Sequence[str]) -> list[Hit]:
        """The lines of source code that hold any of these identifiers."""
        return []

    def submodules(self) -> list[str]:
        """Those of `files` that are other repositories."""
        return []

    def is_edited(self) -> bool:
        """Whether any tracked file differs from the commit's."""
        return False

    def local(self, paths: Iterable[str]) -> set[str]:
        """Those of the paths that another clone would not share."""
        return set()

    @cached_property
    def folders(self) -> dict[str, set[str]]:
        """The names in each folder that holds any of `files`."""
        names: dict[str, set[str]] = defaultdict(set, {"": set()})
        for path in self.files:
            known = False
            while not known:
                path, _, name = path.rpartition("/")
                known = path in names
                names[path].add(name)
        return dict(names)

    def names_in(self, folder: str) -> Iterable[str]:
        return self.folders.get(folder, ())

    def glob(self, pattern: str) -> list[str]:
        """The matches that can be seen, for a caller that concludes nothing from their lack."""
        return self.find(pattern).paths

    def find(self, pattern: str) -> Found:
        """`**` goes into submodules, but does not wander into ignored folders."""
        found = Found()
        for each in map(posixpath.normpath, map(os.path.expanduser, alternatives(pattern))):
            found.paths += self._matches(each, found)
        found.paths = sorted(set(found.paths) - {""})
        return found

    def _matches(self, pattern: str, found: Found) -> set[str]:
        with suppress(Unseen):  # the steps will meet it again
            if self.exists(pattern):  # such as app/[slug]/page.tsx
                return {pattern}
        paths = {"/" if pattern.startswith("/") else ""}
        for part in pattern.strip("/").split("/"):
            paths = {path for folder in paths for path in self._step(folder, part, found)}
        return paths

    def _step(self, folder: str, part: str, found: Found) -> Iterator[str]:
        try:
            if part == "**":
                yield from self._everything_under(folder, found)
            elif any(wildcard in part for wildcard in "*?["):
                listed = set(self.names_in(folder)) - _NEVER_MATCHED
                names = (n for n in listed if n == part or fnmatchcase(n, part))
                yield from (posixpath.join(folder, name) for name in names)
            elif self._may_enter(path := posixpath.join(folder, part)):
                yield path
        except Unseen as cause:
            found.unseen = found.unseen or str(cause)

    def _everything_under(self, top: str, found: Found) -> Iterator[str]:
        waiting = [top]
        while waiting:
            yield (path := waiting.pop())
            try:
                if inner := self._submodule(path):
                    within = inner.find("**")
                    found.unseen = found.unseen or within.unseen
                    yield from (f"{path}/{each}" for each in within.paths)
                elif path in self.folders:
                    names = self.folders[path] - _NEVER_MATCHED
                    waiting += (posixpath.join(path, name) for name in names)
                    self._ensure_all_seen(path)
            except Unseen as cause:
                found.unseen = found.unseen or str(cause)

    def _may_enter(self, path: str) -> bool:
        return self.exists(path)

    def _submodule(self, path: str) -> "Tree | None":
        """The files of the submodule at this very path. Raises Unseen if they are not here."""
        return None

    def _ensure_all_seen(self, folder: str) -> None:  # noqa: B027
        """Raises Unseen if the folder may hold more than `files` says."""


class Listing(Tree):
    """Paths with no content, to match globs against."""

    def __init__(self, root: Path, paths: Iterable[str]) -> None:
        super().__init__(root)
        self._paths = frozenset(paths)

    @property
    def files(self) -> frozenset[str]:
        return self._paths

    def exists(self, path: str) -> bool:
        return path in self.files or path in self.folders

    def read_bytes(self, path: str) -> None:
        return None
