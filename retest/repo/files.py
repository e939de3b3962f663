"""A project's files, on disk or at a commit. Paths are POSIX, from the root, which is ""."""

import io
import os
import posixpath
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import accumulate
from pathlib import Path

import bracex

from retest.model.errors import CannotTell
from retest.model.units import format_size
from retest.system.git import git, git_bytes, git_paths
from retest.system.text import decode

LARGEST_FILE = 32 * 2**20
MOST_ALTERNATIVES = 256
_SYMLINK = "120000"  # its mode in git
_NEVER_SOURCE = {".git", ".retest", ".venv", "venv", "node_modules", "__pycache__"}


class OutsideProject(CannotTell):
    """A path leads out of the project, which takes trust."""


class Tree(ABC):
    commit = "HEAD"  # where its history ends

    def __init__(self, root: Path) -> None:
        self.root = root

    @property
    @abstractmethod
    def files(self) -> frozenset[str]:
        """Every file that git tracks or would track."""

    @abstractmethod
    def exists(self, path: str) -> bool:
        """Whether a file or folder is there, ignored or not."""

    @abstractmethod
    def read_bytes(self, path: str) -> bytes | None:
        """None unless the path is a file."""

    @property
    def is_edited(self) -> bool:
        """Whether any tracked file differs from the commit's."""
        return False

    def prefetch(self, paths: Iterable[str]) -> None:  # noqa: B027
        """Get ready to read these files, where reading them one by one is slow."""

    def read(self, path: str) -> str | None:
        data = self.read_bytes(path)
        return None if data is None else decode(data)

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
        """Matching files and folders, sorted. `**` does not wander into ignored folders."""
        try:
            alternatives = bracex.expand(pattern, limit=MOST_ALTERNATIVES)
        except bracex.ExpansionLimitException:
            raise CannotTell(f"{pattern} has more than {MOST_ALTERNATIVES} alternatives") from None
        return sorted({path for each in alternatives for path in self._expand(each) if path})

    def _expand(self, pattern: str) -> Iterable[str]:
        pattern = os.path.expanduser(pattern)
        if self.exists(posixpath.normpath(pattern)):  # such as app/[slug]/page.tsx
            return [posixpath.normpath(pattern)]
        found = {"/" if pattern.startswith("/") else ""}
        for part in posixpath.normpath(pattern).strip("/").split("/"):
            found = {path for folder in found for path in self._step(folder, part)}
        return found

    def _step(self, folder: str, part: str) -> Iterator[str]:
        if part == "**":
            yield from self._everything_under(folder)
        elif any(wildcard in part for wildcard in "*?["):
            names = (n for n in self.names_in(folder) if n == part or fnmatchcase(n, part))
            yield from (posixpath.join(folder, name) for name in names)
        elif self.exists(path := posixpath.join(folder, part)):
            yield path

    def _everything_under(self, folder: str) -> Iterator[str]:
        yield folder
        for name in self.folders.get(folder, ()):
            yield from self._everything_under(posixpath.join(folder, name))


class WorkTree(Tree):
    """The files on disk. Unless `unconfined`, a path that leads outside raises OutsideProject."""

    def __init__(self, root: Path, *, unconfined: bool = False) -> None:
        super().__init__(root.resolve())
        self._unconfined = unconfined

    @cached_property
    def files(self) -> frozenset[str]:
        listed = git_paths(self.root, "ls-files", "-z", "-co", "--exclude-standard")
        if not listed:
            return frozenset(self._walk(""))
        deleted = git_paths(self.root, "ls-files", "-z", "--deleted") or ()
        return frozenset(path.rstrip("/") for path in listed).difference(deleted)

    @cached_property
    def is_edited(self) -> bool:
        return bool(
            git(self.root, "diff-index", "--name-only", "--ignore-submodules", "HEAD", "--")
        )

    def exists(self, path: str) -> bool:
        # Only the folder is confined: a venv's `bin/python` is a link to the outside.
        folder, name = posixpath.split(path)
        return "\0" not in path and os.path.exists(os.path.join(self.locate(folder), name))

    def read_bytes(self, path: str) -> bytes | None:
        file = self.locate(path)
        try:
            if not os.path.isfile(file):
                return None
            if file.stat().st_size > LARGEST_FILE:
                raise CannotTell(f"{path} is larger than {format_size(LARGEST_FILE)}")
            return file.read_bytes()
        except OSError as error:
            raise CannotTell(f"{path} can't be read: {error.strerror}") from None

    def names_in(self, folder: str) -> Iterable[str]:
        if folder in self.files and not os.path.isdir(self.root / folder):
            return ()
        try:
            return set(os.listdir(self.locate(folder))) - {".git", ".retest"}
        except OSError:
            return ()

    def locate(self, path: str) -> Path:
        """Where a path really is, through symlinks."""
        real = Path(os.path.realpath(self.root / os.path.expanduser(path)))
        if not (self._unconfined or real.is_relative_to(self.root)):
            raise OutsideProject(f"{path} is outside the project")
        return real

    def ignored(self, paths: Iterable[str]) -> set[str]:
        """Those of the paths that git ignores, whether or not they exist."""
        asked = b"".join(os.fsencode(path) + b"\0" for path in paths)
        return set(git_paths(self.root, "check-ignore", "-z", "--stdin", stdin=asked) or ())

    def local(self, paths: Iterable[str]) -> set[str]:
        """Those of the paths that another clone would not share: ignored, or outside."""
        local, inside = set(), {}
        for path in paths:
            try:
                inside[path] = self.locate(path).relative_to(self.root).as_posix()
            except (OutsideProject, ValueError):
                local.add(path)
        # With a slash too, which is how git tells that an absent path would be a folder.
        untracked = (real for real in inside.values() if real not in self.files)
        ignored = self.ignored(real + end for real in untracked for end in ("", "/"))
        return local | {path for path, real in inside.items() if {real, f"{real}/"} & ignored}

    def _step(self, folder: str, part: str) -> Iterator[str]:
        if folder not in self.files or os.path.isdir(self.root / folder):
            yield from super()._step(folder, part)

    def _everything_under(self, folder: str) -> Iterator[str]:
        if folder in self.folders or folder in self.files:
            yield from super()._everything_under(folder)
        else:  # an ignored or outside folder that the pattern asks for by name
            files = set(self._walk(folder))
            yield from {folder, *files, *map(posixpath.dirname, files)}

    def _walk(self, folder: str) -> Iterator[str]:
        top = self.locate(folder)
        for here, folders, names in os.walk(top):
            folders[:] = set(folders) - _NEVER_SOURCE
            inner = os.path.relpath(here, top)
            yield from (posixpath.normpath(posixpath.join(folder, inner, name)) for name in names)


class CommitTree(Tree):
    """The files of one commit, read from git's objects."""

    def __init__(self, root: Path, commit: str) -> None:
        super().__init__(root)
        self.commit = commit
        self._blobs: dict[str, bytes] = {}

    @cached_property
    def files(self) -> frozenset[str]:
        return frozenset(self._modes)

    def exists(self, path: str) -> bool:
        return any(each in self.files or each in self.folders for each in (path, self._real(path)))

    def names_in(self, folder: str) -> Iterable[str]:
        return super().names_in(self._real(folder))

    def read_bytes(self, path: str) -> bytes | None:
        path = self._real(posixpath.normpath(path))
        return self._blob(path) if path in self.files else None

    def prefetch(self, paths: Iterable[str]) -> None:
        wanted = [path for path in paths if "\n" not in path and path not in self._blobs]
        asked = os.fsencode("".join(f"{self.commit}:./{path}\n" for path in wanted))
        output = git_bytes(self.root, "cat-file", "--batch", stdin=asked) if wanted else None
        replies = io.BytesIO(output or b"")
        for path in wanted:
            size = replies.readline().rpartition(b" ")[2].strip()
            if size.isdigit():
                self._blobs[path] = replies.read(int(size) + 1)[:-1]

    @cached_property
    def _modes(self) -> dict[str, str]:
        listed = git_paths(self.root, "ls-tree", "-z", "-r", self.commit)
        if listed is None:
            raise CannotTell(f"the files of commit {self.commit[:12]} are not in this clone")
        return {row.partition("\t")[2]: row[:6] for row in listed}

    def _real(self, path: str, links_left: int = 20) -> str:
        """Where a path leads, through the commit's own symlinks."""
        for start in accumulate(path.split("/"), posixpath.join):
            if links_left and self._modes.get(start) == _SYMLINK:
                link = os.fsdecode(self._blob(start))
                target = posixpath.join(posixpath.dirname(start), link)
                return self._real(posixpath.normpath(target + path[len(start) :]), links_left - 1)
        return path

    def _blob(self, path: str) -> bytes:
        if path not in self._blobs:
            data = git_bytes(self.root, "cat-file", "blob", f"{self.commit}:./{path}")
            if data is None:
                raise CannotTell(f"{path} at commit {self.commit[:12]} is not in this clone")
            self._blobs[path] = data
        return self._blobs[path]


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
