"""The patterns that read prose. They are data: a table in one of the TOML files here is a cue.

docs/development.md describes the keys, and tests/language/test_cues.py runs every example.
"""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec

FOLDER = Path(__file__).parent
_REFERENCE = re.compile(r"(?<!\\)\{([a-z_]+\.)?([a-z_]+)\}")


class Cue(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    means: str  # what finding it tells
    any: tuple[str, ...]  # alternatives, in which `{name}` or `{file.name}` stands for another cue
    whole_words: bool = True
    ignore_case: bool = False
    fits: Literal["anywhere", "start", "all"] = "anywhere"  # as `search`, `match` or `fullmatch`
    reads: Literal["text", "folded", "skeleton"] = "text"  # what the caller makes of a text first
    matches: tuple[str, ...]
    rejects: tuple[str, ...]


@cache
def cue(name: str) -> re.Pattern[str]:
    """The pattern of a cue, such as `stance.ban`. It is compiled when first asked for."""
    file, _, key = name.partition(".")
    return compiled(file, cues_in(file)[key])


def meaning_of(name: str) -> str:
    file, _, key = name.partition(".")
    return cues_in(file)[key].means


@cache
def cues_in(file: str) -> dict[str, Cue]:
    tables = tomllib.loads((FOLDER / f"{file}.toml").read_text(encoding="utf-8"))
    return msgspec.convert(tables, dict[str, Cue])


def compiled(file: str, definition: Cue) -> re.Pattern[str]:
    pattern = _expanded(file, definition.any)
    if definition.whole_words:
        pattern = rf"(?<![\w-]){pattern}(?!\w)"
    return re.compile(pattern, re.IGNORECASE if definition.ignore_case else 0)


def _expanded(file: str, alternatives: Sequence[str]) -> str:
    def referred(found: re.Match[str]) -> str:
        other = found[1].removesuffix(".") if found[1] else file
        return _expanded(other, cues_in(other)[found[2]].any)

    return f"(?:{_REFERENCE.sub(referred, '|'.join(alternatives))})"
