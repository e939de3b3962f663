"""The versions that a project's files give to its toolchains and to itself."""

import posixpath
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from retest.repo.copies import copy_kind, is_ours
from retest.repo.files.globs import alternatives
from retest.repo.paths import Paths, by_depth, upwards
from retest.repo.tools import KNOWN, Toolchain

MOST_FILES = 300

_NO_COMMENT = r"^(?![ \t]*+(?:#|//|<!--))"
_NUMBER = r"\d{1,4}(?:\.\d{1,4})*+"
_PRE_RELEASE = r"-?(?:alpha|beta|rc|dev|next|pre|[ab](?=\d))[\w.]*"


class Declared(NamedTuple):
    file: str
    key: str  # a pattern for what comes before the version
    version: str

    @property
    def major(self) -> int:
        return int(re.split(r"\D", self.version)[0])

    def is_in(self, series: str) -> bool:
        return re.match(_any_of(series), self.version) is not None

    def pattern_for(self, series: str) -> str:
        """What the file would match if it gave such a version here."""
        return rf"{_NO_COMMENT}.*?(?:{self.key}){_any_of(series)}"


def toolchain_versions(paths: Paths, toolchain: Toolchain, folder: str) -> list[Declared]:
    """From the files in the folder, below it and above it."""
    above = set(upwards(folder))

    def is_meant(path: str) -> bool:
        # The wrapper's settings are two folders below the project that they serve.
        home = posixpath.dirname(path).removesuffix("gradle/wrapper").rstrip("/")
        return is_ours(path) and (home in above or folder in upwards(home))

    return _declared(paths, toolchain.files, is_meant)


def own_versions(paths: Paths, folder: str) -> list[Declared]:
    """From the nearest manifests at or above the folder that give one, or else from those below."""

    def is_meant(path: str) -> bool:
        home = posixpath.dirname(path)
        return home in upwards(folder) or (folder in upwards(home) and not copy_kind(path))

    # A later version in the same file is a dependency's.
    firsts: dict[str, Declared] = {}
    for each in _declared(paths, KNOWN.own_version, is_meant):
        firsts.setdefault(each.file, each)
    for above in upwards(folder):
        if nearest := [each for file, each in firsts.items() if posixpath.dirname(file) == above]:
            return nearest
    return list(firsts.values())


def is_named(paths: Paths, manifest: str, name: str) -> bool:
    key = r"""(?:^|")name"?\s*[:=]\s*["']?(?:@[\w.-]+/)?"""
    pattern = re.compile(rf"{key}{re.escape(name)}(?![\w.-])", re.MULTILINE | re.IGNORECASE)
    return pattern.search(paths.read(manifest) or "") is not None


def _any_of(series: str) -> str:
    return rf"{re.escape(series)}(?!\d)"


def _declared(
    paths: Paths, keys: Mapping[str, str], is_meant: Callable[[str], bool]
) -> list[Declared]:
    names = ((name, key) for glob, key in keys.items() for name in alternatives(glob))
    key_of = {path: key for name, key in names for path in paths.files_matching(f"**/{name}")}
    files = sorted(filter(is_meant, key_of), key=by_depth)[:MOST_FILES]
    paths.tree.prefetch(files)
    return [
        Declared(file, key_of[file], version)
        for file in files
        for line in re.findall(rf"{_NO_COMMENT}.+", paths.read(file) or "", re.MULTILINE)
        for version in re.findall(rf"(?:{key_of[file]})({_NUMBER}(?:{_PRE_RELEASE})?)", line)
    ]
