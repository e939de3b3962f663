"""Syntax trees from tree-sitter's grammar for Bash, and the care that it needs.

The grammar reads a copy of the script, of the same length, in which whatever would mislead it is
blanked out. Words are then cut from the original.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Language, Node

_MISREAD = re.compile(
    r"[^\t\n\r -~]"  # so that a byte is a character
    r"|(?<!\S)\$(?=\s)"  # it would join the next word
    r"|\\[\\ ]"  # an escaped space would end a word
    r"|(?<=\n)\\(?=[\w./])"  # `\ls` would join the line before
)
_PROSE = re.compile(
    r"(?P<prompt>^[ \t]*+(?:_(?= \S)|%(?= \S)|>(?= \w+ [\w-])))"  # `$` has become `_`
    r"|(?<!<)<[\w.@-][\w ./:|,=@*-]{0,60}(?<! )(?<! \d)>"  # <target>
    r"|(?<!\S)\[[\w.-][\w ./:|,=-]{0,60}\]"  # [options]
    r"|(?<=[\w\]>] )[\w:.=-]++(?:\|[\w:.-]++)++(?=[ \t]*+(?:$|#|&&|;))"  # build|test
    r"|(?<=\w\w)'(?=(?:s|t|ll|re|ve|d) [^'\n]*+$|(?:s|t)$)",  # don't
    re.MULTILINE,
)
_LINE = re.compile(r"""(?:\\\r?\n|(?<!<)<<-?[ ]?["'\\]?(?P<terminator>\w++)|[^\n])*+\n?""")
_LINES_IN_A_STATEMENT = 60  # how far to look for the end of one that a line leaves open
_RETRIED_CHARACTERS = 100_000  # in all, while looking


def for_the_grammar(script: str) -> str:
    return _MISREAD.sub(lambda found: "_" * len(found[0]), script)


def without_prose(source: str) -> str:
    return _PROSE.sub(lambda found: (" " if found["prompt"] else "_") * len(found[0]), source)


def parse(source: str) -> "Node":
    from tree_sitter import Parser

    return Parser(_bash()).parse(source.encode()).root_node  # threads cannot share a parser


def statements(source: str) -> Iterator[tuple[int, "Node"]]:
    """The start and tree of each statement of a broken script, so that no error spreads."""
    ends = list(_line_ends(source))
    start, line, retries_left = 0, 0, _RETRIED_CHARACTERS
    while line < len(ends):
        root = parse(source[start : ends[line]])
        further = range(line + 1, min(line + _LINES_IN_A_STATEMENT, len(ends)))
        for last in further if root.has_error else ():
            retries_left -= ends[last] - start
            if retries_left < 0:
                break
            if not (longer := parse(source[start : ends[last]])).has_error:
                root, line = longer, last
                break
        yield start, root
        start, line = ends[line], line + 1


def _line_ends(source: str) -> Iterator[int]:
    """A line takes in its continuations and its here-document."""
    end = 0
    while end < len(source) and (line := _LINE.match(source, end)):
        end = line.end()
        if line["terminator"]:
            closing = re.compile(rf"^[ \t]*+{line['terminator']}\r?$\n?", re.MULTILINE)
            end = found.end() if (found := closing.search(source, end)) else len(source)
        yield end


@cache
def _bash() -> "Language":
    import tree_sitter_bash
    from tree_sitter import Language

    return Language(tree_sitter_bash.language())
