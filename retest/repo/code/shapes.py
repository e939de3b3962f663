"""Finding code by its shape, with ast-grep's patterns.

ast-grep takes almost any text as a pattern, and one that it misread just matches nothing. So a
reading of a pattern is used only if it matches an example that was made from the pattern itself.
"""

import operator
import re
import tomllib
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import islice, product
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from retest.repo.code.languages import CodeLanguage
from retest.repo.code.syntax import has_fault, line_of, lines_of, misread, parse, span

if TYPE_CHECKING:
    from ast_grep_py import SgNode

WILDCARD = re.compile(r"\$\$\$[A-Z_0-9]*|\$\$?[A-Z_][A-Z_0-9]*\b")
_FURTHER_ITEMS = re.compile(r",\s*\$\$\$[A-Z_0-9]*(?=\s*[)\]}])")  # if none, there is no comma
_CALL = re.compile("call|invocation")
_STAND_INS = ("x", "X", '"x"', "X x")  # a value, a type, a string, a parameter
_MOST_EXAMPLES = 100


class Shapes(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    inside: tuple[str, ...] = ()
    endings: tuple[str, ...] = ()
    quotes_alike: bool = False
    opaque: tuple[str, ...] = ()
    example: str | None = None


class Search(msgspec.Struct, frozen=True):
    line: int | None  # of the first match
    unclear: list[tuple[int, int]]  # the first and last line of what may hide others


def shapes_of(language: CodeLanguage) -> Shapes:
    return _tables().get(language.grammar or "", Shapes())


def words_in(pattern: str) -> list[str]:
    """What any code that matches must hold, the longest first."""
    words = dict.fromkeys(re.findall(r"\w+", WILDCARD.sub(" ", pattern)))
    return sorted(words, key=len, reverse=True)


def is_pattern(pattern: str, language: CodeLanguage) -> bool:
    return bool(_readings(pattern, language))


def search(text: str, language: CodeLanguage, pattern: str) -> Search:
    root = parse(text, language)
    if (found := root.find(any=_readings(pattern, language))) is not None:
        return Search(line_of(found), [])
    opaque = (node for kind in shapes_of(language).opaque for node in root.find_all(kind=kind))
    return Search(None, [*misread(root), *map(lines_of, opaque)])


@lru_cache(maxsize=256)
def _readings(pattern: str, language: CodeLanguage) -> list[Any]:
    """An ast-grep rule for each thing that the pattern may be."""
    shapes, readings = shapes_of(language), []
    spellings = _spellings(pattern.strip(), shapes)
    for spelling, ending, around in product(
        spellings, ("", *shapes.endings), ("…", *shapes.inside)
    ):
        before, _, after = around.partition("…")
        if reading := _reading(before, spelling + ending, after, language):
            readings.append(reading)
    # `load($$$)` could start a method too, but whoever writes it means a call.
    calls = [each for each in readings if _CALL.search(each["selector"])]
    return [{"pattern": each} for each in calls or readings]


def _spellings(pattern: str, shapes: Shapes) -> list[str]:
    """What its writer would take to be the same, though ast-grep does not."""
    same = [pattern, _FURTHER_ITEMS.sub("", pattern)]
    if shapes.quotes_alike and ("'" in pattern) != ('"' in pattern):
        same += [each.translate(str.maketrans("'\"", "\"'")) for each in same]
    return list(dict.fromkeys(same))


def _reading(
    before: str, pattern: str, after: str, language: CodeLanguage
) -> dict[str, str] | None:
    for example in islice(_examples(pattern), _MOST_EXAMPLES):
        root = parse(before + example + after, language)
        node = None if has_fault(root) else _node_at(root, len(before), len(before + example))
        if node is None or node.kind() in (*language.comments, "text"):
            continue
        rule = {"context": before + pattern + after, "selector": node.kind()}
        try:
            if node.matches(pattern=rule):  # type: ignore[arg-type]
                return rule
        except RuntimeError:  # with its wildcards, it has no node of that kind
            continue
    return None


def _examples(pattern: str) -> Iterator[str]:
    """The pattern with something in the place of each wildcard, the plainest first."""
    first, *after = WILDCARD.split(pattern)
    choices = []
    for found in WILDCARD.finditer(pattern):
        before, rest = pattern[: found.start()].rstrip(), pattern[found.end() :].lstrip()
        is_beside_comma = before.endswith(",") or rest.startswith(",")
        may_be_empty = found[0].startswith("$$$") and not is_beside_comma
        choices.append(("", "x") if may_be_empty else _STAND_INS)
    for chosen in product(*choices):
        yield (first + "".join(map(operator.add, chosen, after))).strip()


def _node_at(root: "SgNode", start: int, end: int) -> "SgNode | None":
    """The innermost named node with just this extent, but for a line end."""
    node, found = root, None
    while inner := [c for c in node.children() if span(c)[0] <= start and end <= span(c)[1]]:
        node = inner[0]
        if node.is_named() and span(node)[0] == start and len(node.text().rstrip()) == end - start:
            found = node
    return found


@cache
def _tables() -> dict[str, Shapes]:
    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return msgspec.convert(tables, dict[str, Shapes])
