"""The words without which a guard can't fire, worked out once so that the sieve can use them."""

import re
import warnings
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from retest.hosts.guards.sieve import EDITS, RUNS, SAYS, Clue, fold
from retest.language.shell.wanted import Wanted
from retest.model.guard import Guard
from retest.repo.files.globs import alternatives

_NOT_LITERAL = re.compile(r"[*?/]|\[.*\]|^~|(?<![^/])\.\.?(?![^/])")
_FUZZY = re.compile(r"\{[^}]*[eids]")  # `regex` takes it for errors allowed, and `re` for text
_MOST_CHOICES = 50


def clues_of(guard: Guard) -> list[Clue]:
    """One that has `then` has two: for the edit, and for the command that must follow it."""
    if guard.runs:
        return [(RUNS, [*_in_command(guard.runs), *_in_any_argument(guard.with_)])]
    if guard.edits:
        edit: Clue = (EDITS, _any_of([_in_glob(each) for each in alternatives(guard.edits)]))
        return [edit, (RUNS, _in_command(guard.then))] if guard.then else [edit]
    return [(guard.tool or SAYS, _in_pattern(guard.matches or guard.says or ""))]


def _in_command(command: str) -> list[list[str]]:
    wanted = Wanted.of(command)
    words = (*wanted.wrappers, wanted.program.rpartition("/")[2], *wanted.operands)
    return [[fold(word)] for word in sorted(words, key=len, reverse=True)]


def _in_any_argument(arguments: tuple[str, ...]) -> list[list[str]]:
    words = (max(re.split(r"[\s=]", each), key=len) for each in arguments)
    return _any_of([word if re.match(r"--|[^-]", word) else word[-1:] for word in words])


def _in_glob(glob: str) -> str:
    return max(_NOT_LITERAL.split(glob), key=len)


def _in_pattern(pattern: str) -> list[list[str]]:
    try:
        with warnings.catch_warnings(action="error"):  # where `regex` may read it another way
            choices = [] if _FUZZY.search(pattern) else _needed(_parser.parse(pattern))
    except (re.error, Warning, RecursionError, OverflowError):
        choices = []
    return [each for words in choices for each in _any_of(words)]


def _needed(parts: Any) -> list[list[str]]:
    """Every match has a text from each of these lists."""
    lists, run = [], ""
    for kind, value in parts:
        if str(kind) == "LITERAL":
            run += chr(value)
            continue
        lists.append([run])
        run = ""
        if str(kind) == "SUBPATTERN":
            lists += _needed(value[-1])
        elif str(kind).endswith("_REPEAT") and value[0]:
            lists += _needed(value[2])
        elif str(kind) == "BRANCH":
            best = (max(_needed(each), key=_rarity, default=[""]) for each in value[1])
            lists.append([text for each in best for text in each])
    return sorted(filter(_rarity, [*lists, [run]]), key=_rarity, reverse=True)


def _rarity(choices: list[str]) -> int:
    return min(map(len, choices))


def _any_of(texts: list[str]) -> list[list[str]]:
    """Nothing if one is empty. A line's end may have been folded away with a backslash."""
    words = [fold(max(re.split(r"[\r\n]", text), key=len)) for text in texts]
    return [words] if words and all(words) and len(words) <= _MOST_CHOICES else []
