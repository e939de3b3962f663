"""A project's direct dependencies, from the manifests of all its packages."""

import posixpath
import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import chain
from typing import NamedTuple

from retest.model.errors import CannotTell
from retest.repo.copies import is_ours
from retest.repo.dependencies import go, node, php, python, ruby, rust
from retest.repo.dependencies.reader import ManifestReader
from retest.repo.files import Tree
from retest.repo.paths import by_depth

_READERS: tuple[ManifestReader, ...] = (python, node, rust, go, ruby, php)
_MANIFEST = re.compile("|".join(f"(?:{each.MANIFESTS.pattern})" for each in _READERS))
# Far quicker than the patterns at passing over a large project's other files.
_ENDINGS = (".toml", ".json", ".txt", ".in", ".cfg", ".mod", ".gemspec", "file", "setup.py")
_GO_MODULE = re.compile(r"^[\w-]+\.\w+/(?:.*?/)??([\w-]+)(?:/v\d+)?$")


class Requirement(NamedTuple):
    name: str
    range: str  # as the manifest has it; empty for any version
    manifest: str
    reader: ManifestReader

    @property
    def usual_name(self) -> str:
        """In lower case. A Go module goes by the last part of its address."""
        return _GO_MODULE.sub(r"\1", self.name.lower())


class Locked(NamedTuple):
    version: str
    lock_file: str


_LockFile = tuple[str, Callable[[str], list[str]]]  # its path, and a package's versions in it


class Dependencies:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.manifests = _manifests_in(tree)
        tree.prefetch(self.manifests)
        self.unreadable: list[str] = []
        self._by_name: dict[str, list[Requirement]] = {}
        self._locks: dict[tuple[ManifestReader, str], list[_LockFile]] = {}
        for manifest in self.manifests:
            try:
                for requirement in _declared(tree, manifest):
                    self._by_name.setdefault(_normal(requirement.name), []).append(requirement)
            except CannotTell as error:
                self.unreadable.append(str(error))

    def __iter__(self) -> Iterator[Requirement]:
        return chain.from_iterable(self._by_name.values())

    def named(self, name: str) -> list[Requirement]:
        """Where a package is required, the manifest nearest the root first."""
        return self._by_name.get(_normal(name), [])

    def locked(self, requirement: Requirement) -> list[Locked]:
        """Every version of the package in the nearest lock file that has any."""
        folder, reader = requirement.manifest, requirement.reader
        while folder:
            folder = posixpath.dirname(folder)
            if (reader, folder) not in self._locks:
                self._locks[reader, folder] = list(_locks_in(self._tree, reader, folder))
            for path, versions_of in self._locks[reader, folder]:
                if versions := versions_of(requirement.name):
                    return [Locked(version, path) for version in dict.fromkeys(versions)]
        return []


def _manifests_in(tree: Tree) -> list[str]:
    """The project's own manifests, the nearest to the root first."""
    likely = (path for path in tree.files if path.endswith(_ENDINGS))
    found = (p for p in likely if _MANIFEST.search(f"/{p}") and is_ours(p))
    return sorted(found, key=by_depth)


def _locks_in(tree: Tree, reader: ManifestReader, folder: str) -> Iterator[_LockFile]:
    present = set(tree.names_in(folder))
    for name in reader.lock_files(tree, folder):
        if name in present:
            path = posixpath.join(folder, name)
            yield path, cache(partial(reader.locked, name, tree.read(path) or ""))


def _declared(tree: Tree, manifest: str) -> Iterator[Requirement]:
    reader = next(each for each in _READERS if each.MANIFESTS.search(f"/{manifest}"))
    for name, range in reader.declared(tree, manifest):
        yield Requirement(name, range.strip(), manifest, reader)


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
