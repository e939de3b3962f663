"""Where a file's comments are."""

import re
from typing import Any

from retest.repo.code.languages import CodeLanguage, language_of
from retest.repo.code.syntax import parse, span
from retest.repo.code.worker import MOST_CHARACTERS, ParserStopped, apart

_STRING = r""""(?:[^"\\\n]|\\.)*+"|(?<!\w)'[^'\n]*+'"""
# A string that is a statement of its own does nothing but explain.
_DOCSTRING = {
    "kind": "string",
    "inside": {"kind": "expression_statement", "not": {"has": {"nthChild": 2}}},
}


def comments(path: str, text: str) -> list[tuple[int, int]]:
    """The start and end of each comment and docstring, in order. Empty where we can't tell."""
    language = language_of(path, text)
    if language is None or len(text) > MOST_CHARACTERS:
        return []
    try:
        return (
            apart(_by_grammar, language, text) if language.grammar else _by_markers(language, text)
        )
    except ParserStopped:
        return []


def without_comments(path: str, text: str) -> str:
    """The text with each comment blanked, so that every line keeps its number."""
    pieces: list[str] = []
    done = 0
    for start, end in comments(path, text):
        pieces += text[done:start], " ", "\n" * text.count("\n", start, end)
        done = end
    return "".join(pieces) + text[done:]


def _by_grammar(language: CodeLanguage, text: str) -> list[tuple[int, int]]:
    rules: list[Any] = [{"kind": kind} for kind in language.comments]
    if language.grammar == "python":
        rules.append(_DOCSTRING)
    spans: list[tuple[int, int]] = []
    for start, end in map(span, parse(text, language).find_all(any=rules)):
        if not spans or start >= spans[-1][1]:  # else it is nested in the last
            spans.append((start, end))
    return spans


def _by_markers(language: CodeLanguage, text: str) -> list[tuple[int, int]]:
    forms = [
        *(rf"({re.escape(a)}(?s:.*?)(?:{re.escape(z)}|\Z))" for a, z in language.block),
        *(rf"(?<!\S)({re.escape(marker)}[^\r\n]*)" for marker in language.line),
        *(rf"^[ \t]*+({re.escape(marker)}[^\r\n]*)" for marker in language.own_line),
    ]
    if language.line:
        forms.append(_STRING)  # passed over, with any marker in it
    found = re.finditer("|".join(forms), text, re.MULTILINE) if forms else ()
    return [each.span(each.lastindex) for each in found if each.lastindex]
