"""Telling the `*`, `_` and backticks that mark text up from those that are text, as in a glob."""

import re

from retest.language.inline import CODE_SPAN

MARKS = "*`_"
_STAND_INS = "\ufdd0\ufdd1\ufdd2"  # Unicode keeps these for a program's own use
_HIDDEN, _SHOWN = str.maketrans(MARKS, _STAND_INS), str.maketrans(_STAND_INS, MARKS)
_EMPHASIS = re.compile(
    r"(?<![^\W_])(?<!/)(\*\*|__|\*|_)(?![\s/.])(.{1,600}?)(?<![\s/])\1(?![^\W_])", re.DOTALL
)


def hidden(text: str) -> str:
    """With a stand-in for each of them, so that every offset stays."""
    return text.translate(_HIDDEN)


def shown(text: str) -> str:
    return text.translate(_SHOWN)


def markup_only(text: str) -> str:
    """With a stand-in for each one that is no markup."""
    result, rest = list(hidden(text)), list(text)

    def keep(pair: re.Match[str]) -> None:
        size = len(pair[1])
        for start in (pair.start(), pair.end() - size):
            result[start : start + size] = pair[1]
            rest[start : start + size] = "\0" * size

    for span in CODE_SPAN.finditer(text):
        rest[span.start() : span.end()] = hidden(span[0])
        keep(span)
    while pairs := list(_EMPHASIS.finditer("".join(rest))):  # one may lie in another
        for pair in pairs:
            keep(pair)
    return "".join(result)
