"""Node: package.json, with the lock files of npm, pnpm, Yarn and Bun."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from retest.model.errors import CannotTell
from retest.repo.ecosystems import ECOSYSTEMS
from retest.repo.files import Tree
from retest.repo.settings_files import read_settings, setting, table_at

MANIFESTS = re.compile(r"/package\.json$")
_MANAGERS = ECOSYSTEMS["node"].managers
_SECTIONS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")


def declared(tree: Tree, manifest: str) -> Iterator[tuple[str, str]]:
    data = read_settings(tree, manifest)
    for section in _SECTIONS:
        for name, range in table_at(data, section).items():
            yield name, str(range)


def declared_manager(tree: Tree, folder: str) -> str | None:
    """The package manager that a folder's package.json names."""
    try:
        data = read_settings(tree, posixpath.join(folder, "package.json"))
    except CannotTell:
        return None
    name = str(setting(data, "packageManager")).partition("@")[0]
    return name if name in _MANAGERS else None


def lock_files(tree: Tree, folder: str) -> Sequence[str]:
    # Old lock files linger, so `packageManager` outranks them.
    manager = declared_manager(tree, folder)
    return _MANAGERS[manager] if manager else [n for names in _MANAGERS.values() for n in names]


def locked(lock_file: str, text: str, name: str) -> list[str]:
    name = re.escape(name)
    pattern = {
        "pnpm-lock.yaml": rf"^ +'?{name}'?:(?:\n +specifier: .*\n +version:) (\d[^\s(_]*)",
        "yarn.lock": rf'^"?{name}@.*:\n +version:? "?(\d[^\s"]*)',
        "bun.lock": rf'^ +"(?:[^"\n]+/)?{name}": \["{name}@(\d[^"]*)"',
    }.get(lock_file, rf'"(?:[^"\n]*node_modules/)?{name}":\s*\{{\s*"version":\s*"(\d[^"]*)"')
    versions = re.findall(pattern, text, re.MULTILINE)
    if lock_file.endswith(".json"):  # the hoisted copy is the one that the project's own code gets
        return (
            re.findall(rf'"node_modules/{name}":[^}}]*?"version":\s*"(\d[^"]*)"', text) or versions
        )
    return versions
