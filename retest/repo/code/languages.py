"""Facts about each language's files, from languages.toml."""

import posixpath
import re
import tomllib
from fnmatch import translate
from functools import cache
from pathlib import Path

import msgspec


class Language(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    files: tuple[str, ...]
    grammar: str | None = None
    comments: tuple[str, ...] = ("comment",)
    line: tuple[str, ...] = ()
    own_line: tuple[str, ...] = ()
    block: tuple[tuple[str, str], ...] = ()


@cache
def languages() -> list[Language]:
    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return [msgspec.convert({"name": name, **facts}, Language) for name, facts in tables.items()]


def language_of(path: str) -> Language | None:
    found = _file_names().match(posixpath.basename(path))
    return languages()[found.lastindex - 1] if found and found.lastindex else None


@cache
def _file_names() -> re.Pattern[str]:
    """A group for each language, in order."""
    groups = ("|".join(map(translate, language.files)) for language in languages())
    return re.compile("|".join(f"({group})" for group in groups))
