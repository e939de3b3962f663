"""Node: package.json, in the workspaces of npm, pnpm, Yarn and Bun."""

import posixpath
import re
from collections.abc import Iterator

from retest.model.errors import CannotTell
from retest.repo.dependencies.node.locks import LOCKS, LockEntry
from retest.repo.dependencies.node.workspace import from_catalog, overrides, root_of
from retest.repo.dependencies.ranges import Allowed, npm
from retest.repo.dependencies.reader import Files, Locked, Requirement, Resolved, inside
from retest.repo.ecosystems import ECOSYSTEMS
from retest.repo.files import Tree
from retest.repo.paths import upwards
from retest.repo.settings_files import read_settings, setting, table_at

_MANAGERS = ECOSYSTEMS["node"].managers
# Of two that name a package, the later decides what is installed.
_SECTIONS = ("peerDependencies", "devDependencies", "dependencies", "optionalDependencies")
_ALIAS = re.compile(r"npm:(?P<name>@[^@]+|[^@\d^~<>=*][^@]*)(?:@|$)")


def is_manifest(path: str) -> bool:
    return path.endswith("/package.json")


def declared(files: Files, manifest: str) -> Iterator[Requirement]:
    data = read_settings(files.tree, manifest)
    ranges = {key: str(range) for each in _SECTIONS for key, range in table_at(data, each).items()}
    for key, range in ranges.items():
        if aliased := _ALIAS.match(range):
            yield Requirement(aliased["name"], range, manifest, _syntax, alias=key)
        else:
            yield Requirement(key, range, manifest, _syntax)


def declared_manager(tree: Tree, folder: str) -> str | None:
    """The package manager that a folder's package.json names."""
    try:
        data = read_settings(tree, posixpath.join(folder, "package.json"))
    except CannotTell:
        return None
    name = str(setting(data, "packageManager")).partition("@")[0]
    return name if name in _MANAGERS else None


def resolve(files: Files, required: Requirement) -> list[Resolved]:
    key, written = required.alias or required.name, required.range
    root = root_of(files, required.folder)
    required = from_catalog(files, root, required)
    forced, locked = overrides(files, root, required), []
    for folder in upwards(required.folder):
        member = inside(folder, required.folder)
        for manager, path in (found := list(_lock_files(files, folder))):
            own = overrides(files, folder, required, manager)
            asked = [required.range, written, *(each.range for each in own)]
            lock = files.parsed(path, LOCKS[manager])
            if entry := lock.entry(member, key, asked):
                if own and lock.entry(member, key, asked[2:]) not in (None, entry):
                    own = []  # Yarn 1 locked the override too, and spared the direct dependency
                locked.append(Locked(entry.version, path, _is_current(entry, required, own)))
                forced = own
        if locked or (found and folder == root):
            break
    if forced:
        # Only a lock file can say whether it applied to this version, or to this folder.
        is_sure = not forced[0].is_conditional and (locked or root == required.folder)
        required = forced[0] if is_sure else required._replace(range="")
    return [Resolved(required, [each for each in locked if each.version[:1].isdecimal()])]


def _syntax(range: str) -> Allowed:
    return npm(_ALIAS.sub("", range).removeprefix("npm:"))


def _lock_files(files: Files, folder: str) -> Iterator[tuple[str, str]]:
    # Old lock files linger, so `packageManager` outranks them.
    chosen = declared_manager(files.tree, folder)
    for manager in [chosen] if chosen else _MANAGERS:
        for path in files.present(folder, *_MANAGERS[manager]):
            if not path.endswith(".lockb"):  # Bun's binary form
                yield manager, path


def _is_current(entry: LockEntry, required: Requirement, forced: list[Requirement]) -> bool:
    if not entry.version[:1].isdecimal():
        return False
    if certain := [each for each in forced if not each.is_conditional]:
        return any(each.allowed.admits(entry.version) for each in certain)
    asked = None if entry.asked is None or entry.asked.startswith("catalog:") else entry.asked
    if asked == required.range or any(each.allowed.admits(entry.version) for each in forced):
        return True
    # A tag or an address admits any version, so only what the lock file was asked for can tell.
    return required.allowed.admits(entry.version) if required.allowed.range else asked is None
