"""How each grammar spells a definition, from definitions.toml."""

import tomllib
from collections import defaultdict
from enum import StrEnum, auto
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple


class Role(StrEnum):
    """In order of precedence. definitions.toml says what each means."""

    IGNORED = auto()
    OPAQUE = auto()
    PACKAGE = auto()
    MEMBER = auto()
    FUNCTION = auto()
    TYPE = auto()
    VARIABLE = auto()
    EXTENSION = auto()
    LOCAL = auto()


class DefinitionForm(NamedTuple):
    role: Role
    to_name: list[str]
    to_owner: list[str]
    condition: dict[str, Any]


class Forms(NamedTuple):
    by_kind: dict[str, list[DefinitionForm]]
    through: dict[str, list[str]]
    modules: bool


@cache
def forms_of(grammar: str | None) -> Forms | None:
    tables = []
    while grammar in _tables():
        tables.append(_tables()[grammar])
        grammar = tables[-1].get("like")
    by_kind = defaultdict(list)
    for role in Role:
        for written in (each for table in tables for each in table.get(role, ())):
            keys: dict[str, Any] = {"at": written} if isinstance(written, str) else written
            kind, *steps = keys["at"].split()
            to_owner = keys.get("of", "").split()
            by_kind[kind].append(
                DefinitionForm(role, steps or ["name:"], to_owner, keys.get("if", {}))
            )
    paths = (each.split() for table in tables for each in table.get("through", ()))
    through = {kind: steps for kind, *steps in paths}
    modules = any(table.get("modules") for table in tables)
    return Forms(dict(by_kind), through, modules) if tables else None


@cache
def _tables() -> dict[Any, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_name("definitions.toml").read_text(encoding="utf-8"))
