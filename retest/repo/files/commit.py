"""The files of one commit, read from git's objects."""

import io
import os
import posixpath
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from retest.model.errors import Unseen
from retest.repo.files.grep import Hit, grep
from retest.repo.files.index import SUBMODULE, SYMLINK, Staged
from retest.repo.files.tree import Tree
from retest.system.cache import Kept
from retest.system.git import GitError, git_bytes, git_paths


class CommitTree(Tree):
    def __init__(self, root: Path, commit: str, only: Sequence[str] = ()) -> None:
        """With `only`, just those paths are listed, which is quicker."""
        super().__init__(root)
        self.commit = commit
        self._only = only
        self._blobs: dict[str, bytes] = {}  # by id
        self._submodules: dict[str, CommitTree] = {}

    @cached_property
    def files(self) -> frozenset[str]:
        return frozenset(self._entries)

    def exists(self, path: str) -> bool:
        tree, real = self._locate(path)
        return path in self.files or real in tree.files or real in tree.folders

    def names_in(self, folder: str) -> Iterable[str]:
        tree, real = self._locate(f"{folder}/." if folder else "")
        return tree.folders.get(real, ())

    def read_bytes(self, path: str) -> bytes | None:
        tree, real = self._locate(posixpath.normpath(path))
        is_file = real in tree.files and tree._entries[real].mode != SUBMODULE
        return tree._blob(real) if is_file else None

    def prefetch(self, paths: Iterable[str]) -> None:
        ids = list({self._entries[p].id for p in paths if p in self.files} - self._blobs.keys())
        asked = "".join(f"{id}\n" for id in ids).encode()
        replies = io.BytesIO(
            git_bytes(self.root, "cat-file", "--batch", stdin=asked) if ids else b""
        )
        for id in ids:
            size = replies.readline().rpartition(b" ")[2].strip()
            if size.isdigit():
                self._blobs[id] = replies.read(int(size) + 1)[:-1]

    def submodules(self) -> list[str]:
        return [path for path, entry in self._entries.items() if entry.mode == SUBMODULE]

    def lacks_content(self, path: str) -> bool:
        """Whether a file is in the commit, but its content is not in this clone."""
        self.prefetch([path])
        return path in self.files and self._entries[path].id not in self._blobs

    def grep(self, names: Sequence[str]) -> list[Hit]:
        """Searching a commit unpacks all its files, and the answer never changes."""
        kept = Kept[list[Hit]](self.root, f"search of {self.commit}", list[Hit], names)
        return kept.or_else(lambda: grep(self.root, names, self.commit))

    @cached_property
    def _entries(self) -> dict[str, Staged]:
        paths = (f":(literal){path}" for path in self._only)
        rows = git_paths(self.root, "ls-tree", "-z", "-r", self.commit, "--", *paths)
        split = (row.split("\t", 1) for row in rows)
        return {path: Staged(facts[:6], facts.rpartition(" ")[2]) for facts, path in split}

    def _locate(self, path: str, links_left: int = 20) -> tuple["CommitTree", str]:
        """Where a path leads, through the commit's own symlinks and submodules."""
        for start in accumulate(path.split("/"), posixpath.join):
            rest = path[len(start) :]
            if rest and (inner := self._submodule(start)):
                return inner._locate(rest[1:], links_left)
            if links_left and start in self._entries and self._entries[start].mode == SYMLINK:
                target = posixpath.join(posixpath.dirname(start), os.fsdecode(self._blob(start)))
                return self._locate(posixpath.normpath(target) + rest, links_left - 1)
        return self, posixpath.normpath(f"/{path}")[1:] if ".." not in path else path

    def _submodule(self, path: str) -> "CommitTree | None":
        if path not in self._entries or self._entries[path].mode != SUBMODULE:
            return None
        if not os.path.lexists(self.root / path / ".git"):
            raise Unseen(f"the submodule {path} is not checked out")
        return self._submodules.setdefault(
            path, CommitTree(self.root / path, self._entries[path].id)
        )

    def _blob(self, path: str) -> bytes:
        id = self._entries[path].id
        if id not in self._blobs:
            try:
                self._blobs[id] = git_bytes(self.root, "cat-file", "blob", id)
            except GitError as cause:
                missing = f"{path} at commit {self.commit[:12]} is not in this clone"
                raise GitError(f"{missing}: {cause}") from None
        return self._blobs[id]
