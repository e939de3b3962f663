"""conda's environment files, and pixi's manifests."""

import re
from collections.abc import Iterator
from typing import Any

from retest.repo.dependencies.python import pip
from retest.repo.dependencies.ranges import conda, pep440
from retest.repo.dependencies.reader import Files, Gap, Requirement
from retest.repo.settings_files import read_settings, setting, table_at

# channel::name range build, where `=` may stand for either space
_SPEC = re.compile(
    r"(?:\S*::)?(?P<name>\w[\w.-]*)\s*"
    r"(?P<range>(?:(?:[<>=!~]=?)?\s*[\d*][\w.*!+]*(?:\s*[,|]\s*|(?![\w.*])))?"
    r"(?:(?<=[,|\s])(?:[<>=!~]=?)\s*\d[\w.*!+]*(?:\s*[,|]\s*)?|(?<=[,|])\d[\w.*!+]*[,|]?)*)"
)
_PIXI_SECTION = re.compile(r"(?:(?:host|build|run|pypi)-)?dependencies")


def in_environment(files: Files, manifest: str) -> Iterator[Requirement | Gap]:
    if not re.search(r"(?m)^dependencies *:", files.text(manifest)):  # some other tool's file
        return
    entries = setting(read_settings(files.tree, manifest), "dependencies")
    for entry in entries if isinstance(entries, list) else ():
        if isinstance(lines := setting(entry, "pip"), list):
            yield from pip.listed(files, manifest, map(str, lines))
        elif isinstance(entry, str) and "://" not in entry and (found := _SPEC.match(entry)):
            yield Requirement(found["name"], found["range"].strip(), manifest, conda)
        else:
            yield Gap(
                manifest, f"{manifest} names it in an entry that is not understood", str(entry)
            )


def in_pixi_toml(files: Files, manifest: str) -> Iterator[Requirement]:
    return in_pixi(read_settings(files.tree, manifest), manifest)


def in_pixi(data: Any, manifest: str, *, is_conditional: bool = False) -> Iterator[Requirement]:
    for section, table in table_at(data).items():
        if _PIXI_SECTION.fullmatch(section):
            syntax = pep440 if section.startswith("pypi") else conda
            for name, value in table_at(table).items():
                range = value if isinstance(value, str) else table_at(value).get("version", "")
                yield Requirement(name, str(range), manifest, syntax, is_conditional=is_conditional)
        elif section in ("feature", "target"):
            for each in table_at(table).values():
                yield from in_pixi(each, manifest, is_conditional=True)
        elif section in ("package", "workspace"):
            yield from in_pixi(table, manifest)
