"""What Cargo.toml, package.json and Python's manifests declare for a command to pick."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any

from retest.repo.paths import joined
from retest.repo.settings_files import strings_at, table_at, values_at
from retest.repo.tasks.catalogues import Catalogue

_CRATES = ("dependencies", "target.*.dependencies")
_EXTRAS = ("project.optional-dependencies", "tool.poetry.extras")
_GROUPS = ("dependency-groups", "tool.poetry.group", "tool.pdm.dev-dependencies")
_DEV_GROUPS = ("tool.uv.dev-dependencies", "tool.poetry.dev-dependencies")
_IMPLIED_GROUPS = ("main", "default")  # Poetry's and PDM's names for the ordinary dependencies
_EXTRAS_SECTION = re.compile(r"^\[options\.extras_require\].*((?:\n(?!\[).*)*)", re.M)


def read_crate(found: Catalogue, path: str) -> None:
    """`cargo -p` also takes a dependency."""
    data = found.settings_of(path)
    found.names.update(strings_at(data, "package.name"))
    for table in values_at(data, *_CRATES, "dev-dependencies", "workspace.dependencies"):
        for name, source in table_at(table).items():
            if not table_at(source).keys() & {"path", "workspace"}:
                found.names.add(name)


def read_features(found: Catalogue, path: str) -> None:
    data = found.settings_of(path)
    found.names.update(["default", *table_at(data, "features")])
    for table in values_at(data, *_CRATES, "build-dependencies"):
        found.names.update(n for n, how in table_at(table).items() if table_at(how).get("optional"))


def read_binaries(found: Catalogue, path: str) -> None:
    data = found.settings_of(path)
    listed = [table_at(each) for each in data["bin"]] if isinstance(data.get("bin"), list) else []
    found.names.update(name for each in listed for name in strings_at(each, "name"))
    # Cargo finds the rest by their places, unless an entry has given the file another name.
    taken = {joined("", file) for each in listed for file in strings_at(each, "path")}
    if "src/main.rs" not in taken and found.paths.tracks(joined(found.folder, "src/main.rs")):
        found.names.update(strings_at(data, "package.name"))
    for name in found.paths.tree.folders.get(joined(found.folder, "src/bin"), ()):
        if f"src/bin/{name}" not in taken:
            found.names.add(name.removesuffix(".rs"))


def read_package(found: Catalogue, path: str) -> None:
    names = strings_at(found.settings_of(path), "name")
    found.names.update(names or [posixpath.basename(found.folder)])


def read_workspace(found: Catalogue, path: str) -> None:
    """npm also takes a package's folder, or one above it."""
    read_package(found, path)
    found.names.update(found.folder.split("/"))


def read_project(found: Catalogue, path: str) -> None:
    found.names.update(strings_at(found.settings_of(path), "project.name", "tool.poetry.name"))


def read_extras(found: Catalogue, path: str) -> None:
    if path.endswith(".toml"):
        data = found.settings_of(path)
        found.names.update(_keys_at(data, *_EXTRAS, "tool.flit.metadata.requires-extra"))
        if "optional-dependencies" in strings_at(data, "project.dynamic"):
            found.incomplete = f"{path} leaves its extras for the build to work out"
    elif path.endswith(".cfg"):
        for section in _EXTRAS_SECTION.findall(found.text_of(path)):
            found.names.update(re.findall(r"^([\w.-]+) *[=:]", section, re.M))
    elif re.search(r"extras_require|\bpbr\b|\*\*\w", found.text_of(path)):
        found.incomplete = f"{path} may compute its extras"


def read_groups(found: Catalogue, path: str) -> None:
    data = found.settings_of(path)
    found.names.update(_IMPLIED_GROUPS, _keys_at(data, *_GROUPS))
    found.names.update("dev" for _ in values_at(data, *_DEV_GROUPS))


def read_extras_and_groups(found: Catalogue, path: str) -> None:
    read_extras(found, path)
    read_groups(found, path)


def _keys_at(data: Any, *keys: str) -> Iterator[str]:
    return (name for table in values_at(data, *keys) for name in table_at(table))
