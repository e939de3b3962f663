"""What the module for each ecosystem provides, and the values that it deals in."""

import posixpath
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Protocol, TypeVar

from retest.repo.dependencies.ranges import Allowed
from retest.repo.files import Tree
from retest.repo.paths import upwards
from retest.repo.settings_files import read_settings

_GO_MODULE = re.compile(r"^[\w-]+\.\w+/(?:.*?/)??([\w-]+)(?:/v\d+)?$")
_IN_A_FOLDER_OF_LISTS = re.compile(r"(?<![^/])requirements/(?=[^/]*\.(?:txt|in|pip)$)")

Parsed = TypeVar("Parsed")


class Requirement(NamedTuple):
    name: str
    range: str  # as the manifest has it; empty for any version
    manifest: str
    syntax: Callable[[str], Allowed]  # what a range means there
    alias: str = ""  # what the project calls it, if not by its name
    is_conditional: bool = False  # as on a platform, so a sound lock file may not meet it
    is_shared: bool = False  # declared once for all the members of a workspace

    @property
    def usual_name(self) -> str:
        """In lower case. A Go module goes by the last part of its address."""
        return _GO_MODULE.sub(r"\1", self.name.lower())

    @property
    def folder(self) -> str:
        """That of the package that requires it."""
        return posixpath.dirname(_IN_A_FOLDER_OF_LISTS.sub("", self.manifest))

    @property
    def allowed(self) -> Allowed:
        return self.syntax(self.range)


class Gap(NamedTuple):
    """A part of a manifest that was not understood, and so may require a package."""

    file: str
    cause: str
    text: str | None = None  # where the package would have to be named, if that is known

    def may_hide(self, name: str) -> bool:
        if self.text is None:
            return True
        # Word by word, since Maven and Gradle write the parts of a name in several places.
        text, words = self.text.lower(), re.findall(r"[a-z0-9]+", name.lower())
        return all(re.search(rf"(?<![a-z0-9]){word}(?![a-z0-9])", text) for word in words)


class Locked(NamedTuple):
    version: str
    lock_file: str
    is_current: bool  # False where the manifest has changed and left it behind


class Resolved(NamedTuple):
    required: Requirement  # or the override or catalog entry that stands in for it
    locked: list[Locked]

    @property
    def current(self) -> list[Locked]:
        return [each for each in self.locked if each.is_current]


class Files:
    """A tree's files, each parsed at most once, since lock files run to megabytes."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._texts: dict[str, str] = {}
        self._parsed: dict[tuple[str, object], Any] = {}
        self._listings: dict[str, set[str]] = {}

    def text(self, path: str) -> str:
        if path not in self._texts:
            self._texts[path] = (self.tree.read(path) or "").replace("\r\n", "\n")
        return self._texts[path]

    def parsed(self, path: str, parse: Callable[[str, str], Parsed]) -> Parsed:
        if (path, parse) not in self._parsed:
            self._parsed[path, parse] = parse(path, self.text(path))
        result: Parsed = self._parsed[path, parse]
        return result

    def present(self, folder: str, *names: str) -> list[str]:
        """The paths of those of the files that the folder has."""
        if folder not in self._listings:
            self._listings[folder] = set(self.tree.names_in(folder))
        return [posixpath.join(folder, name) for name in names if name in self._listings[folder]]

    def settings(self, folder: str, name: str) -> Any:
        """None if there is no such file."""
        return next((read_settings(self.tree, path) for path in self.present(folder, name)), None)

    def locks_over(self, folder: str, *names: str) -> list[str]:
        """The nearest lock files that are beside a package, or that name its folder."""
        for above in upwards(folder):
            named = re.compile(rf"""["' ](?:\./)?{re.escape(inside(above, folder))}/?["'\n]""")
            paths = self.present(above, *names)
            if paths := [p for p in paths if above == folder or named.search(self.text(p))]:
                return paths
        return []


class ManifestReader(Protocol):
    def is_manifest(self, path: str) -> bool:
        """Whether it reads a file. This is asked of every path, each with a "/" in front."""

    def declared(self, files: Files, manifest: str) -> Iterator[Requirement | Gap]:
        """Its direct dependencies. Raises CannotTell for a broken manifest."""

    def resolve(self, files: Files, required: Requirement) -> list[Resolved]:
        """What is in force for a requirement, with the lock files' own entries for it."""


def checked(required: Requirement, entries: list[tuple[str, str]]) -> Resolved:
    """For lock files that are current while their version is in the manifest's range."""
    locked = [
        Locked(version, path, required.allowed.admits(version))
        for version, path in dict.fromkeys(entries)
        if version[:1].isdecimal()
    ]
    return Resolved(required, locked)


def inside(above: str, folder: str) -> str:
    """The way from a folder to one within it."""
    return folder[len(above) :].lstrip("/")


def normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def versions_by_name(packages: list[tuple[str, str]]) -> dict[str, list[str]]:
    versions: dict[str, list[str]] = {}
    for name, version in packages:
        versions.setdefault(normal(name), []).append(version)
    return versions


def toml_packages(path: str, text: str) -> dict[str, list[str]]:
    """Each package's tables, unparsed, in the form that Cargo, uv, Poetry, PDM and pip share."""
    tables: dict[str, list[str]] = {}
    for table in re.split(r"\n\[\[packages?\]\]", f"\n{text}")[1:]:
        tables.setdefault(normal(toml_field(table, "name")), []).append(table)
    return tables


def toml_field(table: str, key: str) -> str:
    found = re.search(rf"""\n{key} = ["']([^"'\n]*)""", table.partition("\n[")[0])
    return found[1] if found else ""
