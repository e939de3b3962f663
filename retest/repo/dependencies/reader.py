"""What the module for each language provides."""

import re
from collections.abc import Iterator, Sequence
from typing import Protocol

from retest.repo.files import Tree


class ManifestReader(Protocol):
    MANIFESTS: re.Pattern[str]  # sought in a path that starts with "/"

    def declared(self, tree: Tree, manifest: str) -> Iterator[tuple[str, str]]:
        """Each direct dependency's name and range. Raises CannotTell for a broken manifest."""

    def lock_files(self, tree: Tree, folder: str) -> Sequence[str]:
        """The names of the lock files to try in a folder, best first."""

    def locked(self, lock_file: str, text: str, name: str) -> list[str]:
        """A package's versions. Lock files run to megabytes, so they are searched, not parsed."""


def locked_in_toml(text: str, name: str) -> list[str]:
    """The form that Cargo, uv, Poetry and PDM share."""
    spelling = "[-_.]".join(map(re.escape, re.split(r"[-_.]+", name)))
    return re.findall(rf'(?im)^name = "{spelling}"\nversion = "(\d[^"]*)"', text)
