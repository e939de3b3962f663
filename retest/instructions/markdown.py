"""Markdown in, blocks with their line numbers out. Inline markup is left as it was written."""

import functools
import re
import textwrap
from collections.abc import Iterator
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from retest.instructions.front_matter import split_front_matter
from retest.model.document import Block, Document, Shape
from retest.model.errors import CannotTell

DEEPEST_NESTING = 20  # lists and quotes, one in another
# Every block repeats its context, which must be short for time to stay linear.
_LONGEST_CONTEXT = 500

_TYPED_BULLET = re.compile(
    r"^([ \t>]*)(?:[•◦▪▫‣●○■□・][ \t\xa0]?|[\u2013\u2014\u2043·][ \t\xa0]|[-*+]\xa0)", re.MULTILINE
)
_TAGS_ALONE = re.compile(r"(?:</?[A-Za-z][\w-]*(?:\s[^<>]*|/)?>\s*)+")


class TooDeep(CannotTell):
    """Lists or quotes are nested past the limit."""


def parse_document(path: str, text: str) -> Document:
    """`text` has "\\n" line ends. Raises TooDeep."""
    front_matter, body = split_front_matter(path, text)
    source = _TYPED_BULLET.sub(r"\1- ", textwrap.dedent(body))
    comments: list[Block] = []
    tokens = _parser().parse(source, {"comments": comments, "last_close": source.rfind("-->")})
    blocks = tuple(_Outline(text.split("\n")).blocks(tokens))
    return Document(
        path=path, text=text, blocks=blocks, comments=tuple(comments), front_matter=front_matter
    )


@functools.cache
def _parser() -> MarkdownIt:
    # Agents read the Markdown under <rules> and its like, which CommonMark would call HTML.
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 4 * DEEPEST_NESTING})
    parser.enable("table").disable(["inline", "text_join", "reference"])
    parser.block.ruler.before("table", "nesting", _refuse_deep_nesting)
    parser.block.ruler.before("heading", "tags", _skip_tags, {"alt": ["paragraph"]})
    parser.block.ruler.before("heading", "comment", _set_comment_aside, {"alt": ["paragraph"]})
    return parser


def _refuse_deep_nesting(state: StateBlock, line: int, _end: int, _silent: bool) -> bool:
    # A list and its item are a level each.
    if state.level > 2 * DEEPEST_NESTING:
        raise TooDeep(f"line {line + 1} is nested more than {DEEPEST_NESTING} lists deep")
    return False


def _skip_tags(state: StateBlock, line: int, _end: int, silent: bool) -> bool:
    start = state.bMarks[line] + state.tShift[line]
    if not _TAGS_ALONE.fullmatch(state.src, start, state.eMarks[line]):
        return False
    if not silent:
        state.line = line + 1
    return True


def _set_comment_aside(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    start = state.bMarks[line] + state.tShift[line]
    if not state.src.startswith("<!--", start) or start > state.env["last_close"]:
        return False
    close = state.src.find("-->", start, state.eMarks[end - 1])
    if close < 0:
        return False
    last = line + state.src.count("\n", start, close)
    if last == line and state.src[close + 3 : state.eMarks[line]].strip():
        return False
    if not silent:
        state.line = last + 1
        text = state.src[start + 4 : close]
        comment = Block(shape=Shape.PARAGRAPH, line=line + 1, end_line=last + 1, text=text)
        state.env["comments"].append(comment)
    return True


class _Outline:
    """Follows the tokens, knowing which headings and items are open."""

    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        self._headings: dict[str, str] = {}  # by tag, "h1" to "h6"
        self._leads = [""]  # the latest prose at each depth of list
        self._header = ""

    def blocks(self, tokens: list[Token]) -> Iterator[Block]:
        for index, token in enumerate(tokens):
            match token.type:
                case "list_item_open":
                    self._leads.append("")
                case "list_item_close":
                    self._leads.pop()
                case "heading_open":
                    yield self._heading(token, tokens[index + 1].content)
                case "paragraph_open":
                    first = index > 0 and tokens[index - 1].type == "list_item_open"
                    yield self._prose(token, tokens[index + 1].content, opens_item=first)
                case "fence" | "code_block":
                    yield self._code(token)
                case "tr_open":
                    yield self._row(token, first=tokens[index - 1].type == "thead_open")
                case "hr":
                    self._leads[-1] = ""

    def _heading(self, token: Token, text: str) -> Block:
        self._headings = {tag: title for tag, title in self._headings.items() if tag < token.tag}
        self._leads[-1] = ""
        block = self._block(Shape.HEADING, _first_line(token), text)
        self._headings[token.tag] = text[:_LONGEST_CONTEXT]
        return block

    def _prose(self, token: Token, text: str, *, opens_item: bool) -> Block:
        shape = Shape.ITEM if opens_item else Shape.PARAGRAPH
        lead = self._leads[-2] if len(self._leads) > 1 else ""
        self._leads[-1] = text[-_LONGEST_CONTEXT:]
        return self._block(shape, _first_line(token), text, lead=lead)

    def _code(self, token: Token) -> Block:
        line = _first_line(token) + (token.type == "fence")
        rows = token.content.removesuffix("\n").split("\n")
        # In code, what looked like a typed bullet stays as it was.
        for index, written in enumerate(self._lines[line - 1 : line - 1 + len(rows)]):
            if _TYPED_BULLET.match(written):
                rows[index] = written
        language = next(iter(token.info.lower().split()), "")
        return self._block(
            Shape.CODE, line, "\n".join(rows), lead=self._leads[-1], language=language
        )

    def _row(self, token: Token, *, first: bool) -> Block:
        line = _first_line(token)
        text = self._lines[line - 1].lstrip("> \t").rstrip()
        header = "" if first else self._header
        self._header = header or text[:_LONGEST_CONTEXT]
        return self._block(Shape.ROW, line, text, lead=self._leads[-1], header=header)

    def _block(self, shape: Shape, line: int, text: str, **context: Any) -> Block:
        return Block(
            shape=shape,
            line=line,
            end_line=line + text.count("\n"),
            text=text,
            headings=tuple(self._headings.values()),
            depth=len(self._leads) - 1,
            **context,
        )


def _first_line(token: Token) -> int:
    assert token.map is not None  # every opening block token has one
    return token.map[0] + 1
