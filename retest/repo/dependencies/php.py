"""PHP: composer.json and composer.lock."""

import re
from collections.abc import Iterator, Sequence

from retest.repo.ecosystems import ECOSYSTEMS
from retest.repo.files import Tree
from retest.repo.settings_files import read_settings, table_at

MANIFESTS = re.compile(r"/composer\.json$")


def declared(tree: Tree, manifest: str) -> Iterator[tuple[str, str]]:
    data = read_settings(tree, manifest)
    for section in ("require", "require-dev"):
        for name, range in table_at(data, section).items():
            if "/" in name:  # the others are PHP itself and its extensions
                yield name, str(range).replace("~", "~>")  # its tilde is Bundler's, not npm's


def lock_files(tree: Tree, folder: str) -> Sequence[str]:
    return ECOSYSTEMS["php"].lock_files


def locked(lock_file: str, text: str, name: str) -> list[str]:
    return re.findall(rf'"name":\s*"{re.escape(name)}",\s*"version":\s*"v?(\d[^"]*)"', text)
