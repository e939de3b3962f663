"""Go: go.mod, which is its own lock file."""

import re
from collections.abc import Iterator, Sequence

from retest.repo.files import Tree

MANIFESTS = re.compile(r"/go\.mod$")
_REQUIRE = re.compile(r"^require\s*(?:\((.*?)^\)|([^\n]*))", re.MULTILINE | re.DOTALL)


def declared(tree: Tree, manifest: str) -> Iterator[tuple[str, str]]:
    for block, single in _REQUIRE.findall(tree.read(manifest) or ""):
        for line in (block or single).splitlines():
            found = re.match(r"\s*([\w.~/-]+)\s+v(\d+\.\d+\.\d+)", line)
            if found and "// indirect" not in line:
                yield found[1], found[2]


def lock_files(tree: Tree, folder: str) -> Sequence[str]:
    return ()


def locked(lock_file: str, text: str, name: str) -> list[str]:
    return []
