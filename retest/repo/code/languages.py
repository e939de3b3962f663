"""Facts about each language's files, from languages.toml."""

import posixpath
import re
import tomllib
from fnmatch import translate
from functools import cache
from pathlib import Path

import msgspec

_SHEBANG = re.compile(r"#! ?\S*/(?:env +(?:-S +)?)?([a-z]+)")


class CodeLanguage(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    files: tuple[str, ...]
    runners: tuple[str, ...] = ()
    data: bool = False
    grammar: str | None = None
    comments: tuple[str, ...] = ("comment",)
    line: tuple[str, ...] = ()
    own_line: tuple[str, ...] = ()
    block: tuple[tuple[str, str], ...] = ()


@cache
def languages() -> list[CodeLanguage]:
    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return [
        msgspec.convert({"name": name, **facts}, CodeLanguage) for name, facts in tables.items()
    ]


def language_of(path: str, text: str = "") -> CodeLanguage | None:
    """By the file's name, or else by the `#!` line of its text."""
    if (found := _file_names().match(posixpath.basename(path))) and found.lastindex:
        return languages()[found.lastindex - 1]
    if runner := _SHEBANG.match(text):
        return next((each for each in languages() if runner[1] in each.runners), None)
    return None


def is_program(path: str) -> bool:
    return bool((language := language_of(path)) and not language.data)


def is_data(path: str) -> bool:
    """A file of no known language is neither this nor a program."""
    return bool((language := language_of(path)) and language.data)


def program_files() -> tuple[str, ...]:
    return tuple(name for each in languages() if not each.data for name in each.files)


@cache
def _file_names() -> re.Pattern[str]:
    """A group for each language, in order."""
    groups = ("|".join(map(translate, language.files)) for language in languages())
    return re.compile("|".join(f"({group})" for group in groups))
