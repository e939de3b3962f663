"""The versions that Python's lock files give a requirement, and the overrides that they heed."""

import posixpath
import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase

from retest.repo.dependencies.python import pip
from retest.repo.dependencies.python.pyproject import PLACES
from retest.repo.dependencies.ranges import FROM_AN_ADDRESS, pep440
from retest.repo.dependencies.reader import (
    Files,
    Requirement,
    Resolved,
    checked,
    inside,
    normal,
    toml_field,
    toml_packages,
    versions_by_name,
)
from retest.repo.ecosystems import ECOSYSTEMS
from retest.repo.paths import is_outside, joined, upwards
from retest.repo.settings_files import parse_settings, strings_at, table_at, values_at

_PYTHON = ECOSYSTEMS["python"]
_TABLES_OF_OVERRIDES = ("pdm.resolution.overrides", "pixi.pypi-options.dependency-overrides")
# As uv, Poetry, PDM and pylock.toml each say it.
_HAS_AN_ADDRESS = re.compile(
    r"\n(?:source = \{ (?!registry)|\[package\.source\]|(?:git|path|url) = "
    r"|(?:\[packages\.)?(?:vcs|directory|archive)\b)"
)
_Versions = dict[str, list[str]]  # by the normal form of a name


def resolve(files: Files, required: Requirement) -> list[Resolved]:
    root = _workspace_root(files, required.folder)
    in_force = list(_overrides(files, root, required)) or [_from_source(files, root, required)]
    return [
        checked(each, _entries(files, required._replace(range=each.range))) for each in in_force
    ]


def _entries(files: Files, required: Requirement) -> list[tuple[str, str]]:
    folder, name = required.folder, normal(required.name)
    entries = [
        (version, path)
        for path in _lock_files(files, folder, required.manifest)
        for version in _versions(files, path, required)
    ]
    if entries or required.range == FROM_AN_ADDRESS:
        return entries
    # Pins by hand or from an export count only where no lock file speaks.
    for path in _pin_files(files, folder, required.manifest):
        if versions := files.parsed(path, pip.pins).get(name):
            return [(version, path) for version in versions]
    return []


def _lock_files(files: Files, folder: str, manifest: str) -> list[str]:
    if manifest.endswith((".yml", ".yaml")):
        return files.present(folder, "conda-lock.yml")
    if own := {"pixi.toml": "pixi.lock", "Pipfile": "Pipfile.lock"}.get(manifest.split("/")[-1]):
        return files.locks_over(folder, own)
    return files.locks_over(folder, *_PYTHON.lock_files)


def _pin_files(files: Files, folder: str, manifest: str) -> Iterator[str]:
    stem, ending = posixpath.splitext(manifest)
    if ending in (".in", ".txt", ".pip"):
        yield from files.present(*posixpath.split(f"{stem}.txt"))
        for name in re.findall(r"(?m)^(?:-c|--constraint)[ =]*(\S+)", files.text(manifest)):
            if not is_outside(path := joined(posixpath.dirname(manifest), name)):
                yield from files.present(*posixpath.split(path))
    yield from files.present(folder, *_PYTHON.pins)


def _workspace_root(files: Files, folder: str) -> str:
    """That of the uv workspace that a package is in; for one in none, its own."""
    for above in upwards(folder):
        data, member = files.settings(above, "pyproject.toml"), inside(above, folder)
        included, excluded = (
            any(fnmatchcase(member, joined("", each)) for each in strings_at(data, key))
            for key in ("tool.uv.workspace.members", "tool.uv.workspace.exclude")
        )
        if included and not excluded:
            return above
    return folder


def _overrides(files: Files, root: str, required: Requirement) -> Iterator[Requirement]:
    """What uv, PDM or pixi uses in place of a requirement."""
    name, tools = normal(required.name), table_at(files.settings(root, "pyproject.toml"), "tool")
    for file, uv in (
        ("pyproject.toml", tools.get("uv")),
        ("uv.toml", files.settings(root, "uv.toml")),
    ):
        lines = strings_at(uv, "override-dependencies")
        found = (pip.requirement(line, posixpath.join(root, file)) for line in lines)
        yield from (each for each in found if each and normal(each.name) == name)
    tools = {"pixi": files.settings(root, "pixi.toml")} | tools
    for table in values_at(tools, *_TABLES_OF_OVERRIDES):
        for key, value in table_at(table).items():
            if normal(key) == name:
                range = str(table_at(value).get("version", value))
                yield required._replace(range=re.sub(r"^(?=\d)", "==", range), syntax=pep440)


def _from_source(files: Files, root: str, required: Requirement) -> Requirement:
    """uv takes a package from git or a path at whatever version it has."""
    for folder in (required.folder, root):
        sources = table_at(files.settings(folder, "pyproject.toml"), "tool.uv.sources")
        for key, source in sources.items():
            if normal(key) == normal(required.name) and (keys := table_at(source).keys()) & PLACES:
                return required._replace(range="" if "marker" in keys else FROM_AN_ADDRESS)
    return required


def _versions(files: Files, path: str, required: Requirement) -> list[str]:
    name, kind = normal(required.name), posixpath.basename(path)
    if parse := _NOT_TOML.get(kind):
        return files.parsed(path, parse).get(name, [])
    tables = files.parsed(path, toml_packages).get(name, [])
    if required.range == FROM_AN_ADDRESS:
        tables = [table for table in tables if _HAS_AN_ADDRESS.search(table)]
    versions = [toml_field(table, "version") for table in tables]
    if kind == "uv.lock" and required.manifest.endswith("pyproject.toml"):
        folder = inside(posixpath.dirname(path), required.folder) or "."
        if (member := files.parsed(path, _uv_members).get(folder)) is not None:
            # uv gives a version beside the name only where it has locked several.
            own = re.findall(rf'\{{ name = "{re.escape(name)}"(?:, version = "([^"]*)")?', member)
            return [each for each in versions if each in own or "" in own]
    return versions


def _uv_members(path: str, text: str) -> dict[str, str]:
    """The text that lists each member's locked dependencies, by the member's folder."""
    member = r'\nsource = \{ (?:editable|virtual|directory) = "([^"]*)" \}\n'
    found = re.finditer(rf"{member}((?:(?!\[\[package|\[package\.metadata).*\n)*+)", f"{text}\n")
    return {each[1]: each[2] for each in found}


def _pipenv(path: str, text: str) -> _Versions:
    groups = table_at(parse_settings(path, text)).values()
    packages = (each for group in groups for each in table_at(group).items())
    return versions_by_name([(k, str(table_at(v).get("version")).lstrip("=")) for k, v in packages])


def _conda(path: str, text: str) -> _Versions:
    """pixi names a conda package by its file. conda-lock, and pixi for PyPI, use two keys."""
    in_files = re.findall(r"(?m)^- conda: \S*/([^/\s]+)-([^-/\s]+)-[^-/\s]+$", text)
    in_keys = re.findall(r"""(?m)^[- ] name: (\S+)\n  version: ["']?([^\s"']+)""", text)
    return versions_by_name(in_files + in_keys)


_NOT_TOML: dict[str, Callable[[str, str], _Versions]] = {
    "Pipfile.lock": _pipenv,
    "pixi.lock": _conda,
    "conda-lock.yml": _conda,
    "requirements.lock": pip.pins,
}
