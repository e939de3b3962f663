"""Ruby: Gemfile, gemspecs and Gemfile.lock."""

import re
from collections.abc import Iterator, Sequence

from retest.repo.ecosystems import ECOSYSTEMS
from retest.repo.files import Tree

MANIFESTS = re.compile(r"/(?:Gemfile|[\w.-]+\.gemspec)$")
_GEM = re.compile(
    r"""^[ \t]*(?:gem|\w+\.add_\w*dependency)[ (]+["']([\w.-]+)["']((?:, *["'][^"'\n]*["'])*)""",
    re.MULTILINE,
)


def declared(tree: Tree, manifest: str) -> Iterator[tuple[str, str]]:
    for name, ranges in _GEM.findall(tree.read(manifest) or ""):
        yield name, re.sub("[\"']", "", ranges).lstrip(", ")


def lock_files(tree: Tree, folder: str) -> Sequence[str]:
    return ECOSYSTEMS["ruby"].lock_files


def locked(lock_file: str, text: str, name: str) -> list[str]:
    return re.findall(rf"(?m)^    {re.escape(name)} \((\d[^)-]*)", text)
