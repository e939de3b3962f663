"""A project's files as they would be after a change that is made only in memory."""

import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import accumulate

from retest.repo.ecosystems import SOURCE_ENDINGS
from retest.repo.files.grep import Hit
from retest.repo.files.tree import Found, Listing, Tree


class Overlay(Tree):
    def __init__(self, base: Tree, changes: Mapping[str, bytes | None]) -> None:
        """`changes` has each file's new content. None removes a file, or a whole folder."""
        super().__init__(base.root)
        self.commit = base.commit
        self.base = base
        self._content = {path: data for path, data in changes.items() if data is not None}
        self._written = Listing(base.root, self._content)
        self._removed = changes.keys() - self._content.keys()

    @cached_property
    def files(self) -> frozenset[str]:
        kept = (path for path in self.base.files if not self._is_removed(path))
        new = self._written.files - self.base.files
        return (self._written.files - (self.base.local(new) if new else set())).union(kept)

    def exists(self, path: str) -> bool:
        return self._written.exists(path) or (not self._is_gone(path) and self.base.exists(path))

    def read_bytes(self, path: str) -> bytes | None:
        if (normal := posixpath.normpath(path)) in self._content:
            return self._content[normal]
        return None if self._is_removed(normal) else self.base.read_bytes(path)

    def names_in(self, folder: str) -> Iterable[str]:
        start = f"{folder}/" if folder else ""
        kept = (name for name in self.base.names_in(folder) if not self._is_gone(start + name))
        return {*kept, *self._written.names_in(folder)}

    def find(self, pattern: str) -> Found:
        found = self.base.find(pattern)
        kept = (path for path in found.paths if not self._is_gone(path))
        return Found(sorted({*kept, *self._written.glob(pattern)}), found.unseen)

    def prefetch(self, paths: Iterable[str]) -> None:
        self.base.prefetch(paths)

    def grep(self, names: Sequence[str]) -> list[Hit]:
        hits = [
            (path, line)
            for path, line in self.base.grep(names)
            if path not in self._content and not self._is_removed(path)
        ]
        has_a_name = re.compile(rf"\b(?:{'|'.join(map(re.escape, names))})\b").search
        for path in self._content:
            if names and path.endswith(SOURCE_ENDINGS):
                lines = (self.read(path) or "").split("\n")
                hits += ((path, line) for line in filter(has_a_name, lines))
        return sorted(hits, key=lambda hit: hit[0])

    def local(self, paths: Iterable[str]) -> set[str]:
        return self.base.local(paths)

    def is_edited(self) -> bool:
        return True

    def _is_removed(self, path: str) -> bool:
        if not self._removed:
            return False
        return not self._removed.isdisjoint(accumulate(path.split("/"), "{}/{}".format))

    def _is_gone(self, path: str) -> bool:
        """As in git, a folder goes with its last file."""
        is_emptied = bool(self._removed) and path in self.base.folders and path not in self.folders
        return is_emptied or self._is_removed(path)
