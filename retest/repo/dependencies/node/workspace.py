"""What a workspace's root says of its members' dependencies: catalogs and overrides."""

import posixpath
import re
from collections.abc import Iterator

from retest.repo.dependencies.reader import Files, Requirement
from retest.repo.paths import upwards
from retest.repo.settings_files import setting, table_at

_PNPM = "pnpm-workspace.yaml"
_CATALOGS = ((_PNPM, ""), (".yarnrc.yml", ""), ("package.json", "workspaces"), ("package.json", ""))
# Each table of overrides, and the managers that heed it.
_OVERRIDES = (
    (_PNPM, "overrides", ("pnpm",)),
    ("package.json", "pnpm.overrides", ("pnpm",)),
    ("package.json", "overrides", ("npm", "bun")),
    ("package.json", "resolutions", ("yarn", "pnpm", "bun")),
)


def root_of(files: Files, folder: str) -> str:
    """The nearest workspace's folder; for a package in none, its own."""
    for above in upwards(folder):
        if files.present(above, _PNPM) or "workspaces" in table_at(
            files.settings(above, "package.json")
        ):
            return above
    return folder


def from_catalog(files: Files, root: str, required: Requirement) -> Requirement:
    """The catalog's entry in place of `catalog:` or `catalog:NAME`."""
    protocol, _, catalog = required.range.partition(":")
    if protocol != "catalog":
        return required
    for file, key in _CATALOGS:
        owner = table_at(files.settings(root, file), key)
        entries = table_at(table_at(owner, "catalogs").get(catalog or "default"))
        if catalog in ("", "default"):
            entries |= table_at(owner, "catalog")
        if required.name in entries:
            return required._replace(range=str(entries[required.name]))
    return required


def overrides(
    files: Files, root: str, required: Requirement, manager: str | None = None
) -> list[Requirement]:
    """Those that may replace a requirement, the certain ones first."""
    found = _overrides(files, root, required, manager)
    return sorted(found, key=lambda each: each.is_conditional)


def _overrides(
    files: Files, root: str, required: Requirement, manager: str | None
) -> Iterator[Requirement]:
    name = required.alias or required.name
    member = str(setting(files.settings(required.folder, "package.json"), "name"))
    selector = re.compile(
        rf"(?:\*\*/)?(?P<parent>{re.escape(member)}(?:@[^>/]*)?[>/])?"
        rf"{re.escape(name)}(?P<versions>@(?:(?!>[@a-z])[^/])*)?"
    )
    for file, key, managers in _OVERRIDES:
        if manager and manager not in managers:
            continue
        table = table_at(files.settings(root, file), key)
        # npm puts a parent's overrides in a table under it, with its own version at ".".
        table |= {f"{member}>{inner}": each for inner, each in table_at(table.get(member)).items()}
        for written, value in table.items():
            range = value.get(".") if isinstance(value, dict) else value
            if range is None or not (found := selector.fullmatch(written)):
                continue
            if str(range).startswith("$"):  # the range that the root itself requires
                range = _root_range(files, root, str(range)[1:])
            override = required._replace(
                range=str(range),
                manifest=posixpath.join(root, file),
                is_conditional=bool(found["parent"] or found["versions"]),
            )
            yield from_catalog(files, root, override)


def _root_range(files: Files, root: str, name: str) -> object:
    data = files.settings(root, "package.json")
    return (table_at(data, "devDependencies") | table_at(data, "dependencies")).get(name, "")
