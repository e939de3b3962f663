"""The copy of a package that one member of a workspace gets, in each manager's lock file."""

import posixpath
import re
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from retest.repo.paths import upwards
from retest.repo.settings_files import parse_settings, table_at


class LockEntry(NamedTuple):
    version: str  # or a path or address, where the lock file gives no version
    asked: str | None = None  # the range that it was locked for, if the lock file says


class Lock(Protocol):
    def entry(self, member: str, name: str, ranges: list[str]) -> LockEntry | None:
        """`member` is a folder, from the lock file's own. `ranges` are those it may be under."""


class _Npm:
    def __init__(self, path: str, text: str) -> None:
        data = parse_settings(path, text)
        self._packages = table_at(data, "packages") or {
            f"node_modules/{name}": each for name, each in table_at(data, "dependencies").items()
        }

    def entry(self, member: str, name: str, ranges: list[str]) -> LockEntry | None:
        asked = _asked(self._packages.get(member), name)
        if asked is None and "" in self._packages:  # it lists its members, and what each requires
            return None
        for folder in upwards(member):  # as Node itself looks
            if copy := table_at(self._packages.get(posixpath.join(folder, "node_modules", name))):
                if copy.get("link"):
                    copy = table_at(self._packages.get(str(copy.get("resolved"))))
                return LockEntry(re.sub(r"^npm:.*@", "", str(copy.get("version"))), asked)
        return None


class _Bun:
    def __init__(self, path: str, text: str) -> None:
        data = parse_settings(path, text)
        self._members, self._packages = table_at(data, "workspaces"), table_at(data, "packages")

    def entry(self, member: str, name: str, ranges: list[str]) -> LockEntry | None:
        owner = table_at(self._members.get(member))
        asked = _asked(owner, name)
        if asked is None and self._members:
            return None
        nested = self._packages.get(f"{owner.get('name')}/{name}") if member else None
        match nested or self._packages.get(name):
            case [str(copy), *_]:
                return LockEntry(copy[1:].partition("@")[2], asked)
        return None


class _Yarn:
    """Its entries are found by the range asked for, whichever member asked."""

    def __init__(self, path: str, text: str) -> None:
        self._versions = {
            key.strip('" ').partition("::")[0].replace("@npm:", "@", 1): version
            for keys, version in re.findall(r'(?m)^([^\s#].*):\n +version:? "?([^\s"]+)', text)
            for key in keys.split(", ")
        }
        self._members = {key.partition("@workspace:")[2] for key in self._versions}
        self._lists_members = "\n__metadata:" in f"\n{text}" and "." in self._members

    def entry(self, member: str, name: str, ranges: list[str]) -> LockEntry | None:
        if self._lists_members and (member or ".") not in self._members:
            return None
        for range in ranges:
            version = self._versions.get(f"{name}@{range.removeprefix('npm:')}")
            if version and not version.endswith("-use.local"):
                return LockEntry(version, range)
        return None


class _Pnpm:
    """Searched, since parsing a megabyte of YAML takes seconds."""

    def __init__(self, path: str, text: str) -> None:
        self._text = text
        self._members: dict[str, str] = {}
        for section in re.findall(r"(?m)^importers:\n((?:(?: .*)?\n)*+(?: .*)?)", text):
            for block in re.split(r"\n  (?=\S)", f"\n{section}")[1:]:
                folder = block.partition(":")[0].strip("'\"")
                self._members[folder] = self._members.get(folder, "") + f"{block}\n"
        self._members.setdefault(".", text.partition("\npackages:")[0])  # a lone package's

    def entry(self, member: str, name: str, ranges: list[str]) -> LockEntry | None:
        block, key = self._members.get(member or ".", ""), rf"(?m)^ +['\"]?{re.escape(name)}['\"]?:"
        if found := re.search(rf"{key}\n +specifier: (.*)\n +version: (.*)", block):
            return LockEntry(self._version(name, found[2]), found[1].strip("'\""))
        # Before version 6 there was a table of the ranges, and then tables of the versions.
        lines = re.findall(rf"{key} (.*)", block.partition("specifiers:")[2])
        return (
            LockEntry(self._version(name, lines[1]), lines[0].strip("'\"")) if lines[1:] else None
        )

    def _version(self, name: str, written: str) -> str:
        copy = written.strip("'\"").partition("(")[0]
        if plain := re.fullmatch(
            r"(?:/?(?:@[^/]+/)?[^/@:]+[@/])??(\d+\.\d+\.[^_/]+)(?:_.*)?", copy
        ):
            return plain[1]
        # A git address or a tarball, whose version is in its own entry.
        entry = rf"(?m)^  '?(?:{re.escape(name)}@)?{re.escape(copy)}'?:\n(?:    .*\n)*?"
        found = re.search(rf"{entry}    version: '?([^\s']+)", self._text)
        return found[1] if found else ""


def _asked(member: Any, name: str) -> str | None:
    kinds = ("optionalDependencies", "dependencies", "devDependencies", "peerDependencies")
    tables = (table_at(member, kind) for kind in kinds)
    return next((str(table[name]) for table in tables if name in table), None)


LOCKS: dict[str, Callable[[str, str], Lock]] = {
    "npm": _Npm,
    "bun": _Bun,
    "yarn": _Yarn,
    "pnpm": _Pnpm,
}
