"""Where a file's comments are."""

import re
from typing import Any

from retest.repo.code.languages import Language, language_of

MOST_CHARACTERS = 1_000_000  # a longer file is generated, and takes seconds to parse

_STRING = r""""(?:[^"\\\n]|\\.)*+"|(?<!\w)'[^'\n]*+'"""
# A string that is a statement of its own does nothing but explain.
_DOCSTRING = {
    "kind": "string",
    "inside": {"kind": "expression_statement", "not": {"has": {"nthChild": 2}}},
}


def comments(path: str, text: str) -> list[tuple[int, int]]:
    """The start and end of each comment and docstring, in order. Empty where we can't tell."""
    language = language_of(path)
    if language is None or len(text) > MOST_CHARACTERS:
        return []
    if language.grammar is None:
        return _by_markers(language, text)
    from ast_grep_py import SgRoot

    rules: list[Any] = [{"kind": kind} for kind in language.comments]
    if language.grammar == "python":
        rules.append(_DOCSTRING)
    spans: list[tuple[int, int]] = []
    for node in SgRoot(text, language.grammar).root().find_all(any=rules):
        span = node.range()
        if not spans or span.start.index >= spans[-1][1]:  # else it is nested in the last
            spans.append((span.start.index, span.end.index))
    return spans


def _by_markers(language: Language, text: str) -> list[tuple[int, int]]:
    forms = [
        *(rf"({re.escape(a)}(?s:.*?)(?:{re.escape(z)}|\Z))" for a, z in language.block),
        *(rf"(?<!\S)({re.escape(marker)}[^\r\n]*)" for marker in language.line),
        *(rf"^[ \t]*+({re.escape(marker)}[^\r\n]*)" for marker in language.own_line),
    ]
    if language.line:
        forms.append(_STRING)  # passed over, with any marker in it
    found = re.finditer("|".join(forms), text, re.MULTILINE)
    return [each.span(each.lastindex) for each in found if each.lastindex]
