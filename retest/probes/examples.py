"""Making up a path that a glob matches, or a text that a pattern does, for a proof to bring in."""

import os
import posixpath
import re
import string
import warnings
from collections.abc import Iterator
from fnmatch import fnmatchcase
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from retest.repo.files.globs import alternatives

_CHARACTERS = string.ascii_lowercase + string.digits + string.ascii_uppercase + " -_.\n"
_WILDCARD = re.compile(r"\?|\[!?+.[^]]*\]")
_CATEGORIES = {"DIGIT": r"\d", "SPACE": r"\s", "WORD": r"\w"}


def paths_like(glob: str, number: int = 1) -> Iterator[str]:
    """Unlike guesses, since an `except` may cover some. Each `number` gives other names."""
    for each in alternatives(glob):
        for name in (f"new{number}", f"Z{number}", str(number)):
            for folders in (".", f"{name}/{name}"):
                path = re.sub(r"(?<![^/])\*\*(?=/.)", folders, os.path.expanduser(each))
                yield posixpath.normpath(re.sub(r"\*+", name, _WILDCARD.sub(_fitting, path)))


def texts_like(pattern: str) -> Iterator[str]:
    """Guesses, to be tried: lookarounds are not heeded. None for syntax that `re` lacks."""
    try:
        with warnings.catch_warnings(action="ignore"):
            parsed = _parser.parse(pattern)
    except (re.error, RecursionError, OverflowError):
        return
    for branch in (0, -1):
        text = _text(parsed, branch)
        yield from (text, f"x{text}x")


def _fitting(wildcard: re.Match[str]) -> str:
    return next((c for c in _CHARACTERS if fnmatchcase(c, wildcard[0])), wildcard[0])


def _text(parts: Any, branch: int) -> str:
    return "".join(_part(str(kind), value, branch) for kind, value in parts)


def _part(kind: str, value: Any, branch: int) -> str:
    match kind:
        case "LITERAL":
            return chr(value)
        case "ANY" | "NOT_LITERAL":
            return "y" if value == ord("x") else "x"
        case "IN":
            return _member([(str(each), item) for each, item in value])
        case "BRANCH":
            return _text(value[1][branch], branch)
        case "SUBPATTERN":
            return _text(value[-1], branch)
        case "ATOMIC_GROUP":
            return _text(value, branch)
        case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
            least, most, inner = value
            return _text(inner, branch) * int(min(max(least, -branch), most))
    return ""


def _member(items: list[tuple[str, Any]]) -> str:
    """A character of a class such as `[^a-z\\d]`."""
    kind, value = items[0]
    if kind in ("LITERAL", "RANGE"):
        return chr(value if kind == "LITERAL" else value[0])
    fitting = (
        c for c in _CHARACTERS if any(_has(*item, c) for item in items) != (kind == "NEGATE")
    )
    return next(fitting, "")


def _has(kind: str, value: Any, character: str) -> bool:
    if kind == "CATEGORY":
        name = str(value)
        return bool(re.match(_CATEGORIES[name.rpartition("_")[2]], character)) != ("NOT" in name)
    if kind == "RANGE":
        return bool(value[0] <= ord(character) <= value[1])
    return kind == "LITERAL" and value == ord(character)
