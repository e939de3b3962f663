"""Rust: Cargo.toml and Cargo.lock."""

import re
from collections.abc import Iterator, Sequence

from retest.repo.dependencies.reader import locked_in_toml
from retest.repo.ecosystems import ECOSYSTEMS
from retest.repo.files import Tree
from retest.repo.settings_files import read_settings, table_at

MANIFESTS = re.compile(r"/Cargo\.toml$")
_SECTIONS = ("dependencies", "dev-dependencies", "build-dependencies")


def declared(tree: Tree, manifest: str) -> Iterator[tuple[str, str]]:
    data = read_settings(tree, manifest)
    owners = (data, table_at(data, "workspace"), *table_at(data, "target").values())
    for table in (table_at(owner, section) for owner in owners for section in _SECTIONS):
        for name, value in table.items():
            details = {"version": value} if isinstance(value, str) else table_at(value)
            if not details.get("workspace"):  # that one is in the workspace's own table
                range = re.sub(r"^(?=\d[^*]*$)", "^", str(details.get("version", "")))
                yield str(details.get("package", name)), range


def lock_files(tree: Tree, folder: str) -> Sequence[str]:
    return ECOSYSTEMS["rust"].lock_files


def locked(lock_file: str, text: str, name: str) -> list[str]:
    return locked_in_toml(text, name)
