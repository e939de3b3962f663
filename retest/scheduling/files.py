"""Presets and scenarios: flat TOML files, bundled or the user's own."""

import os
import re
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from retest.model.errors import RetestError
from retest.model.tables import Table
from retest.model.units import format_size
from retest.system.text import decode

LARGEST_FILE = 2**20

T = TypeVar("T", bound=Table)


class BadSetting(ValueError):
    """A value that is of the right type, but out of range."""


def require(key: str, value: float, least: float, most: float) -> None:
    if not least <= value <= most:
        raise BadSetting(f"{key} must be from {least:,} to {most:,}, not {value}")


def locate(noun: str, name: str, folder: Path, root: Path) -> Path:
    """The file in `folder` that has this name, else the one at this path from `root`."""
    names = sorted(file.stem for file in folder.glob("*.toml"))
    if name in names:
        return folder / f"{name}.toml"
    if os.path.isfile(root / name):
        return root / name
    raise RetestError(
        f'no {noun} is named "{name}"{_did_you_mean(name, names)}; '
        f"give a file, or one of {', '.join(names)}"
    )


def read_table(file: Path, kind: type[T]) -> T:
    try:
        if file.stat().st_size > LARGEST_FILE:
            raise RetestError(f"{file} is larger than {format_size(LARGEST_FILE)}")
        text = decode(file.read_bytes())
        table = tomllib.loads(text)
    except OSError as error:
        raise RetestError(f"{file} can't be read: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise RetestError(f"{file} is not valid TOML: {error}") from None
    if not table:
        raise RetestError(f"{file} is empty; its keys can be {', '.join(kind.__struct_fields__)}")
    for key, value in table.items():
        if cause := _fault(key, value, kind):
            raise RetestError(f"{_place(file, text, key)}: {cause}")
    return msgspec.convert(table, kind)


def _fault(key: str, value: Any, kind: type[Table]) -> str | None:
    keys = list(kind.__struct_fields__)
    if key not in keys:
        return f'unknown key "{key}"{_did_you_mean(key, keys)}; the keys are {", ".join(keys)}'
    try:
        msgspec.convert({key: value}, kind)
    except msgspec.ValidationError as error:
        if isinstance(error.__cause__, BadSetting):
            return str(error)
        cause = str(error).partition(" - at ")[0]
        return f"{key}: {cause[0].lower()}{cause[1:]}"
    return None


def _place(file: Path, text: str, key: str) -> str:
    found = re.search(rf"""^[ \t\["']*{re.escape(key)}\b""", text, re.MULTILINE)
    line = text.count("\n", 0, found.start()) + 1 if found else None
    return f"{file}:{line}" if line else str(file)


def _did_you_mean(word: str, known: list[str]) -> str:
    close = get_close_matches(word, known, n=1)
    return f' (did you mean "{close[0]}"?)' if close else ""
