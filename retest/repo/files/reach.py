"""Which paths on disk may be read without trust: those that a sandbox shows."""

import os
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path

from retest.model.errors import CannotTell
from retest.repo.files.index import Index
from retest.repo.files.tree import Tree
from retest.system import secrets

_notebooks: dict[int, set[str]] = {}


@contextmanager
def noting_paths(notebook: set[str]) -> Iterator[None]:
    """Meanwhile it gains each path on disk that any tree looks at by name, in any thread."""
    _notebooks[id(notebook)] = notebook
    try:
        yield
    finally:
        del _notebooks[id(notebook)]


def note_path(path: str | Path) -> None:
    for notebook in list(_notebooks.values()):
        notebook.add(os.fspath(path).removesuffix("/"))


class OutOfReach(CannotTell):
    """Sandboxes hide this path, so to read it takes trust."""

    why = ""

    def __init__(self, path: str) -> None:
        super().__init__(f"{path} {self.why}")
        self.path = path


class OutsideProject(OutOfReach):
    why = "is outside the project"


class Secret(OutOfReach):
    why = "may hold secrets"


class ConfinedTree(Tree):
    """Unless `unconfined`, a path that sandboxes hide raises OutOfReach, however it is reached."""

    def __init__(self, root: Path, *, unconfined: bool) -> None:
        super().__init__(root.resolve())
        self._unconfined = unconfined
        self._real_folder = cache(os.path.realpath)
        self.secrets_read: set[str] = set()

    @property
    @abstractmethod
    def index(self) -> Index | None:
        """None where git lists no files: outside a repository, or in one that it refuses."""

    def locate(self, path: str) -> Path:
        """Where a path really is, through symlinks."""
        real = self.resolve(path)
        if not (self._unconfined or self._is_inside(real)):
            raise OutsideProject(path)
        return real

    def resolve(self, path: str) -> Path:
        """As `locate`, but wherever that may be. Nothing is opened."""
        if "\0" in path:
            raise CannotTell("no path holds a NUL character")
        folder, name = os.path.split(os.path.join(self.root, os.path.expanduser(path)))
        note_path(os.path.join(folder, name))
        real = os.path.join(self._real_folder(folder), name)
        return Path(os.path.realpath(real) if name == ".." or os.path.islink(real) else real)

    def ensure_in_reach(self, path: str) -> Path:
        """Where a file really is, if its content may be read."""
        real = self.locate(path)
        if self._is_secret(real):
            if not self._unconfined:
                raise Secret(path)
            self.secrets_read.add(path)
        return real

    def why_out_of_reach(self, path: str) -> str | None:
        """Words to follow the path's name, if it takes trust to read it."""
        real = self.resolve(path)
        if not self._is_inside(real):
            return OutsideProject.why
        return Secret.why if self._is_secret(real) else None

    def shown(self, path: str) -> str:
        """A path's real name: from the root, or absolute outside the project."""
        return self._from_root(self.resolve(path))

    def _is_secret(self, real: Path) -> bool:
        path = self._from_root(real)
        if os.path.isabs(path):
            return False
        if "/.retest/" in f"/{path.casefold()}":
            return True
        if self.index and path in self.index.tracked:
            return False
        if (identity := secrets.identity(real)) is None:
            return False
        # To search the whole project is slow, and is needed only where a name gives cause.
        suspect = secrets.may_hide(path) or path not in self.files or self._has_env_links
        return (suspect or real in self._git_settings) and identity in self._secrets

    @cached_property
    def _git_settings(self) -> set[Path]:
        return set(secrets.settings_with_secrets(self.root / ".git"))

    @cached_property
    def _has_env_links(self) -> bool:
        paths = self.index.ignored | self.index.untracked if self.index else self.files
        return any(secrets.may_hide(path) and os.path.islink(self.root / path) for path in paths)

    @cached_property
    def _secrets(self) -> set[tuple[int, int] | None]:
        return {secrets.identity(self.root / p) for p in secrets.in_project(self.root)} - {None}

    def _is_inside(self, real: Path) -> bool:
        return not os.path.isabs(self._from_root(real))

    def _from_root(self, real: Path) -> str:
        root, path = self.root.as_posix().rstrip("/"), real.as_posix()
        return path[len(root) + 1 :] if f"{path}/".startswith(f"{root}/") else path
