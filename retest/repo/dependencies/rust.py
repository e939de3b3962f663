"""Rust: Cargo.toml and Cargo.lock."""

import re
from collections.abc import Iterator

from retest.repo.dependencies.ranges import FROM_AN_ADDRESS, cargo
from retest.repo.dependencies.reader import (
    Files,
    Requirement,
    Resolved,
    checked,
    normal,
    toml_field,
    toml_packages,
)
from retest.repo.paths import upwards
from retest.repo.settings_files import read_settings, setting, table_at

_SECTIONS = re.compile(r"(?:(?:dev|build)[-_])?dependencies")
_PLACES = {"git", "path"}


def is_manifest(path: str) -> bool:
    return path.endswith("/Cargo.toml")


def declared(files: Files, manifest: str) -> Iterator[Requirement]:
    data = read_settings(files.tree, manifest)
    workspace = table_at(data, "workspace")
    for owner in (data, workspace, *table_at(data, "target").values()):
        for section in filter(_SECTIONS.fullmatch, table_at(owner)):
            for key, value in table_at(owner, section).items():
                details = {"version": value} if isinstance(value, str) else table_at(value)
                if details.get("workspace"):  # that one is in the workspace's own table
                    continue
                name = str(details.get("package", key))
                range = details.get("version", FROM_AN_ADDRESS if details.keys() & _PLACES else "")
                alias = key if key != name else ""
                yield Requirement(
                    name, str(range), manifest, cargo, alias, is_shared=owner is workspace
                )


def resolve(files: Files, required: Requirement) -> list[Resolved]:
    nearest = (p for above in upwards(required.folder) for p in files.present(above, "Cargo.lock"))
    if not (path := next(nearest, None)):
        return [Resolved(required, [])]
    packages = files.parsed(path, toml_packages)
    copies = packages.get(normal(required.name), [])
    if "\ndependencies = [" in files.text(path):
        member = str(setting(read_settings(files.tree, required.manifest), "package.name"))
        owners = packages.values() if required.is_shared else [packages.get(normal(member), [])]
        ours = [table for tables in owners for table in tables if _source(table) == "path"]
        copies = [copy for copy in copies if any(_depends(table, copy) for table in ours)]
    if required.range == FROM_AN_ADDRESS:
        copies = [copy for copy in copies if _source(copy).partition("+")[0] in _PLACES]
    return [checked(required, [(toml_field(copy, "version"), path) for copy in copies])]


def _source(table: str) -> str:
    return toml_field(table, "source") or "path"


def _depends(table: str, copy: str) -> bool:
    """Cargo writes only as much of "name version (source)" as tells the copies apart."""
    name, version = toml_field(copy, "name"), toml_field(copy, "version")
    source = _source(copy)
    sources = (f"{name} {version} ({each})" for each in (source, source.partition("#")[0]))
    return any(f' "{each}",' in table for each in (name, f"{name} {version}", *sources))
