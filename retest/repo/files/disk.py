"""The files on disk, as a sandbox would show them."""

import errno
import os
import posixpath
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import accumulate
from pathlib import Path

from retest.model.errors import CannotTell, Unseen
from retest.model.units import format_size
from retest.repo.ecosystems import SOURCE_ENDINGS
from retest.repo.files.grep import Hit, grep
from retest.repo.files.index import Index
from retest.repo.files.reach import ConfinedTree, note_path
from retest.repo.files.tree import Found, Listing
from retest.system.cache import content_digest
from retest.system.git import GitError, in_repository

LARGEST_FILE = 32 * 2**20
_NEVER_SOURCE = {".git", ".retest", ".venv", "venv", "node_modules", "__pycache__"}
_NOT_THERE = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.ENAMETOOLONG)


class WorkTree(ConfinedTree):
    def __init__(self, root: Path, *, unconfined: bool = False) -> None:
        super().__init__(root, unconfined=unconfined)
        self._inner: dict[str, WorkTree] = {}
        self._closed = cache(self._closed_folder_in)

    @cached_property
    def files(self) -> frozenset[str]:
        if (index := self.index) is None:
            return frozenset(self._walk(""))
        deleted = {path for path in index.deleted if self._is_gone(path)}
        return frozenset((index.tracked.keys() | index.untracked) - deleted)

    @property
    def index(self) -> Index | None:
        return self._asked_of_git if isinstance(self._asked_of_git, Index) else None

    @property
    def refusal(self) -> GitError | None:
        return self._asked_of_git if isinstance(self._asked_of_git, GitError) else None

    def exists(self, path: str) -> bool:
        # Only the folder is confined: a venv's `bin/python` is a link to the outside.
        folder, name = posixpath.split(path)
        return self._stat(os.path.join(self.locate(folder), name), path) is not None

    def read_bytes(self, path: str) -> bytes | None:
        file = self.ensure_in_reach(path)
        if (status := self._stat(file, path)) is None or not stat.S_ISREG(status.st_mode):
            return None
        if status.st_size > LARGEST_FILE:
            raise CannotTell(f"{path} is larger than {format_size(LARGEST_FILE)}")
        try:
            return file.read_bytes()
        except OSError as error:
            raise Unseen(f"{path} can't be read: {error.strerror}") from None

    def names_in(self, folder: str) -> Iterable[str]:
        if folder in self.files and not os.path.isdir(self.root / folder):
            return ()
        real = self.locate(folder)
        self._ensure_checked_out(f"{self._from_root(real)}/*")
        try:
            names = set(os.listdir(real))
        except OSError as error:
            if error.errno not in _NOT_THERE:
                raise Unseen(f"{folder or '.'} can't be read: {error.strerror}") from None
            names = set()
        return names.union(self._sparse.names_in(self._from_root(real))) - {".git", ".retest"}

    def find(self, pattern: str) -> Found:
        found = super().find(pattern)
        sparse = filter(self._sparse.exists, found.paths)
        if left_out := {path for path in sparse if not os.path.lexists(self.root / path)}:
            seen = [path for path in found.paths if path not in left_out]
            return Found(seen, f"{min(left_out)} is outside this sparse checkout")
        return found

    def grep(self, names: Sequence[str]) -> list[Hit]:
        self._ensure_sources_seen()
        hits = grep(self.root, names) if self.index else grep(self.root, names, "--no-index")
        # In one pass with `--untracked`, git would skip tracked files that a pattern ignores.
        if self.index and (new := {p for p in self.index.untracked if p.endswith(SOURCE_ENDINGS)}):
            hits += (hit for hit in grep(self.root, names, "--untracked") if hit[0] in new)
            hits.sort(key=lambda hit: hit[0])
        hidden = set(filter(self.why_out_of_reach, {path for path, _ in hits}))
        return [hit for hit in hits if hit[0] not in hidden]

    def sources_digest(self) -> str:
        """It changes with the content of any source file, and so with what `grep` can find."""
        self._ensure_sources_seen()
        sources = sorted(path for path in self.files if path.endswith(SOURCE_ENDINGS))
        as_staged = self.index.as_staged if self.index else {}
        return content_digest([as_staged.get(path) or self._digest(path) for path in sources])

    def submodules(self) -> list[str]:
        return sorted(self.index.repositories - self.index.deleted) if self.index else []

    def is_edited(self) -> bool:
        return bool(self.index and self.index.is_edited)

    def ignored(self, paths: Iterable[str]) -> set[str]:
        """Those of the paths that git ignores, whether or not they exist."""
        if self.index is None:
            return set()
        # Git will not answer for a path through a symlink, nor for one outside.
        real = {path: self.shown(path) + "/" * path.endswith("/") for path in paths}
        ignored = self.index.would_ignore(each for each in real.values() if each[:1] not in "/")
        return {path for path, each in real.items() if each in ignored}

    def local(self, paths: Iterable[str]) -> set[str]:
        """Those of the paths that another clone would not share: ignored, outside, or git's own."""
        real = {path: self.shown(path) for path in paths}
        local = {path for path in real if real[path].startswith(("/", ".git/"))}
        unlisted = [p for p in real if real[p] not in self.files and real[p] not in self.folders]
        # With a slash too, which is how git tells that an absent path would be a folder.
        ignored = self.ignored(path + end for path in unlisted for end in ("", "/"))
        return local | {path for path in unlisted if {path, f"{path}/"} & ignored}

    @cached_property
    def _asked_of_git(self) -> Index | GitError | None:
        try:
            index = Index(self.root) if in_repository(self.root) else None
        except GitError as refusal:
            return refusal
        # A project may lie in an ignored folder of some other repository.
        is_listed = index and (index.tracked or index.untracked or (self.root / ".git").exists())
        return index if is_listed else None

    @cached_property
    def _sparse(self) -> Listing:
        return Listing(self.root, self.index.sparse if self.index else ())

    def _stat(self, real: str | Path, path: str) -> os.stat_result | None:
        """None only for what is surely not there."""
        if "\0" in str(real):
            return None
        note_path(real)
        try:
            return os.stat(real)
        except ValueError:  # a name that no file can have
            return None
        except OSError as error:
            if error.errno not in _NOT_THERE:
                raise Unseen(f"{path} can't be read: {error.strerror}") from None
        if self.refusal:
            raise self.refusal
        inner = self._from_root(Path(real))
        if inner and self._sparse.exists(inner):
            raise Unseen(f"{path} is outside this sparse checkout")
        self._ensure_checked_out(inner)
        return None

    def _is_gone(self, path: str) -> bool:
        """Git calls a file deleted when its folder is only unreadable."""
        try:
            os.lstat(self.root / path)
        except OSError as error:
            return error.errno in _NOT_THERE
        return False

    def _ensure_checked_out(self, path: str) -> None:
        for folder in accumulate(path.split("/")[:-1], posixpath.join):
            if inner := self._submodule(folder):
                inner._ensure_checked_out(path[len(folder) + 1 :])

    def _submodule(self, path: str) -> "WorkTree | None":
        if self.index is None or path not in self.index.repositories or path in self.index.deleted:
            return None
        if not os.path.lexists(self.root / path / ".git"):
            raise Unseen(f"the submodule {path} is not checked out")
        if path not in self._inner:
            self._inner[path] = WorkTree(self.root / path)
        return self._inner[path]

    def _ensure_all_seen(self, folder: str) -> None:
        if closed := self._closed(folder):
            raise Unseen(f"{closed} can't be read: {os.strerror(errno.EACCES)}")

    def _closed_folder_in(self, folder: str) -> str | None:
        """Git lists nothing in a folder that it can't open."""
        with suppress(OSError), os.scandir(self.root / folder) as entries:
            inner = (e for e in entries if e.is_dir(follow_symlinks=False))
            closed = {
                posixpath.join(folder, e.name) for e in inner if not os.access(e, os.R_OK | os.X_OK)
            }
            return min(closed - self.local(closed), default=None)
        return None

    def _ensure_sources_seen(self) -> None:
        if self.refusal:
            raise self.refusal
        if path := min((p for p in self._sparse.files if p.endswith(SOURCE_ENDINGS)), default=None):
            raise Unseen(f"{path} is outside this sparse checkout")

    def _step(self, folder: str, part: str, found: Found) -> Iterator[str]:
        if folder not in self.files or not os.path.isfile(self.root / folder):
            yield from super()._step(folder, part, found)

    def _may_enter(self, path: str) -> bool:
        return self._sparse.exists(path) or self.exists(path)

    def _everything_under(self, top: str, found: Found) -> Iterator[str]:
        if self.refusal:
            raise self.refusal
        if top in self.folders or top in self.files:
            yield from super()._everything_under(top, found)
        else:  # an ignored or outside folder that the pattern asks for by name
            files = set(self._walk(top, found))
            yield from {top, *files, *map(posixpath.dirname, files)}

    def _walk(self, folder: str, found: Found | None = None) -> Iterator[str]:
        def note(error: OSError) -> None:
            if found and error.errno not in _NOT_THERE:
                found.unseen = (
                    f"{self._from_root(Path(error.filename))} can't be read: {error.strerror}"
                )

        top = self.locate(folder)
        for here, folders, names in os.walk(top, onerror=note):
            note_path(here)
            folders[:] = set(folders) - _NEVER_SOURCE
            inner = os.path.relpath(here, top).replace(os.sep, "/")
            yield from (posixpath.normpath(posixpath.join(folder, inner, name)) for name in names)

    def _digest(self, path: str) -> str:
        try:
            return content_digest(self.read_bytes(path))
        except CannotTell as cause:
            return str(cause)
