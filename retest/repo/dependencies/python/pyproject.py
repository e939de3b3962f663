"""pyproject.toml, with the tables of the tools that have their own, and Pipfile."""

import posixpath
from collections.abc import Callable, Iterator
from typing import Any

from retest.repo.dependencies.python import conda, pip
from retest.repo.dependencies.ranges import FROM_AN_ADDRESS, Allowed, pep440, plain
from retest.repo.dependencies.reader import Files, Gap, Requirement
from retest.repo.settings_files import (
    ABSENT,
    read_settings,
    setting,
    strings_at,
    table_at,
    values_at,
)

PLACES = {"git", "path", "url", "file", "workspace"}  # keys for a source that is no index

# In each key, `*` stands for every entry of a table.
_LISTS = (
    "project.dependencies",
    "project.optional-dependencies.*",
    "build-system.requires",
    "dependency-groups.*",
    "tool.uv.dev-dependencies",
    "tool.rye.dev-dependencies",
    "tool.pdm.dev-dependencies.*",
    "tool.flit.metadata.requires",
    "tool.flit.metadata.requires-extra.*",
    "tool.hatch.envs.*.dependencies",
    "tool.hatch.envs.*.extra-dependencies",
)
_POETRY = (
    "tool.poetry.dependencies",
    "tool.poetry.dev-dependencies",
    "tool.poetry.group.*.dependencies",
)
# For each field that may be dynamic: where its lines are, and where the names of its files are.
_HOOKS, _SETUPTOOLS = "tool.hatch.metadata.hooks.*", "tool.setuptools.dynamic"
_DYNAMIC = {
    "dependencies": (
        f"{_HOOKS}.dependencies",
        (f"{_SETUPTOOLS}.dependencies.file", f"{_HOOKS}.files", f"{_HOOKS}.filename"),
    ),
    "optional-dependencies": (
        "tool.hatch.metadata.hooks.uv-dynamic-versioning.optional-dependencies.*",
        (
            f"{_SETUPTOOLS}.optional-dependencies.*.file",
            "tool.hatch.metadata.hooks.requirements_txt.optional-dependencies.*",
        ),
    ),
}


def declared(files: Files, manifest: str) -> Iterator[Requirement | Gap]:
    data = read_settings(files.tree, manifest)
    for table in values_at(data, *_POETRY):
        yield from _from_table(table, manifest, plain)
    yield from pip.listed(files, manifest, strings_at(data, *_LISTS))
    yield from conda.in_pixi(setting(data, "tool.pixi"), manifest)
    for field in strings_at(data, "project.dynamic"):
        if field in _DYNAMIC:
            yield from _dynamic(files, manifest, data, field)


def in_pipfile(files: Files, manifest: str) -> Iterator[Requirement]:
    for section, table in table_at(read_settings(files.tree, manifest)).items():
        if section not in ("source", "requires", "scripts", "pipenv"):  # any other is a category
            yield from _from_table(table, manifest, pep440)


def _dynamic(files: Files, manifest: str, data: Any, field: str) -> Iterator[Requirement | Gap]:
    key, keys_of_files = _DYNAMIC[field]
    lines, names = strings_at(data, key), strings_at(data, *keys_of_files)
    yield from pip.listed(files, manifest, lines)
    yield from pip.included(files, manifest, names)
    beside = files.present(posixpath.dirname(manifest), "setup.py", "setup.cfg")
    by_setuptools = "setuptools" in str(table_at(data, "build-system") or "setuptools") and beside
    is_told = lines or names or setting(data, f"{_SETUPTOOLS}.dependencies") is not ABSENT
    if not (is_told or by_setuptools or table_at(data, "tool.poetry.dependencies")):
        yield Gap(manifest, f"{manifest} leaves its {field} for the build to work out")


def _from_table(
    table: Any, manifest: str, syntax: Callable[[str], Allowed]
) -> Iterator[Requirement]:
    for name, value in table_at(table).items():
        for each in value if isinstance(value, list) else [value]:
            details = {"version": each} if isinstance(each, str) else table_at(each)
            range = str(details.get("version", FROM_AN_ADDRESS if details.keys() & PLACES else ""))
            is_conditional = bool(details.keys() & {"python", "platform", "markers"})
            if name != "python":
                yield Requirement(name, range, manifest, syntax, is_conditional=is_conditional)
