"""Putting new words in the place of a rule's, with the Markdown around them left as it is."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import takewhile

from msgspec import Struct

from retest.instructions.conflicts import without_conflicts
from retest.instructions.markdown import TooDeep, parse_document
from retest.language.inline import readable
from retest.language.marks import MARKS, hidden, markup_only, shown
from retest.model.directive import Directive, Span, plain
from retest.model.document import Document, Shape
from retest.model.errors import RetestError

_QUOTING = re.compile(r"^[> \t]+", re.MULTILINE)
_LEAD = re.compile(r"[> \t]*(?:(?:[-+*•]|\d+[.)])[ \t]+(?:\[[ xX]\] )?)?")
_TOKEN = re.compile(r"[^\W_]+|\S")
_TOKEN_BUT_MARKS = re.compile(r"[^\W_]+|[^\s*`_]")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_LONGEST_REPEAT = 1000  # characters


class TextRange(Struct, frozen=True):
    """Characters of a document's text."""

    start: int
    end: int


class Rewording(Struct, frozen=True):
    document: Document  # as it was
    at: TextRange
    put: str
    words: str  # all of the new words, as an entry would quote them

    @property
    def text(self) -> str:
        """All of the file, afterwards."""
        old = self.document.text
        return old[: self.at.start] + self.put + old[self.at.end :]

    @property
    def span(self) -> Span:
        """The lines that change."""
        ends = (self.at.start, self.at.end)
        line, end_line = (self.document.text.count("\n", 0, end) + 1 for end in ends)
        return Span(self.document.path, line, end_line)

    @property
    def lines(self) -> list[str]:
        """Those that take their place."""
        first = self.span.line - 1
        return self.text.split("\n")[first : first + self.put.count("\n") + 1]

    def words_after(self, quoted: TextRange) -> str | None:
        """What other words become. None if the change runs over one of their ends."""
        outer = _with_marks(self.document.text, quoted)
        if self.at.end <= quoted.start or quoted.end <= self.at.start:
            return words_at(self.document.text, quoted)
        if self.at.start < outer.start or outer.end < self.at.end:
            return None
        growth = len(self.put) - (self.at.end - self.at.start)
        return words_at(self.text, TextRange(outer.start, outer.end + growth))


def own_words(document: Document, directive: Directive, span: Span) -> TextRange:
    """What an entry quotes; or else the block that a rule was read from."""
    blocks = [block for block in document.blocks if span.line <= block.line <= span.end_line]
    prose = [block for block in blocks if block.shape is not Shape.HEADING] or blocks
    read_from = (b for b in prose if plain(readable(b.text))[:20] in plain(directive.rule))
    for words in (directive.rule, *(block.text for block in (*read_from, *prose[:1]))):
        if found := _place_of(words, document.text, span):
            return found
    raise RetestError(f"the words of {directive.id} can't be told at {span}; edit them by hand")


def words_at(text: str, at: TextRange) -> str:
    """On one line, and with any emphasis that begins or ends among them."""
    choices = [text[each.start : each.end] for each in _widenings(text, at)]
    words = min(choices, key=_stray_marks)
    return " ".join(_QUOTING.sub("", words).split())


def reword(document: Document, at: TextRange, words: str) -> Rewording:
    """The smallest change that makes these the words there, so that line breaks stay too."""
    at, quoted = _without_repeats(document.text, at, words)
    lead = _lead(document.text, document.text.rfind("\n", 0, at.start) + 1)
    words = quoted.replace("\n", "\n" + re.sub(r"[^>\t]", " ", lead))
    offset, passage, is_code = _passage_around(document, at)
    read = hidden if is_code else markup_only
    old, at = read(passage), TextRange(at.start - offset, at.end - offset)
    for new in (hidden(words), read(words)):  # the first fits words inside a code span
        wanted = _letters(old[: at.start] + new + old[at.end :])
        for each, put in _ways_to_write(old, at, new):
            after = shown(old[: each.start] + put + old[each.end :])
            if _letters(read(after)) == wanted and plain(_flat(words)) in plain(_flat(after)):
                place = TextRange(offset + each.start, offset + each.end)
                _ensure_same_structure(rewording := Rewording(document, place, shown(put), quoted))
                return rewording
    raise RetestError(
        f"the new text would leave a `, * or _ without its pair in {document.path}; "
        "give it with its marks paired, or with none"
    )


def _passage_around(document: Document, at: TextRange) -> tuple[int, str, bool]:
    """The offset and the text of the blocks that are there, and whether they are code."""
    first, last = (document.text.count("\n", 0, end) + 1 for end in (at.start, at.end))
    blocks = [each for each in document.blocks if each.line <= last and first <= each.end_line]
    first = min([first, *(block.line for block in blocks)])
    last = max([last, *(block.end_line for block in blocks)])
    offset, passage = _lines_of(document.text, Span(document.path, first, last))
    return offset, passage, any(block.shape is Shape.CODE for block in blocks)


def _lines_of(text: str, span: Span) -> tuple[int, str]:
    lines = text.split("\n")
    offset = sum(len(line) + 1 for line in lines[: span.line - 1])
    return offset, "\n".join(lines[span.line - 1 : span.end_line])


def _place_of(words: str, text: str, span: Span) -> TextRange | None:
    first, lines = _lines_of(text, span)
    passage = _flat(lines)
    offsets = [n for n, char in enumerate(passage) for _ in _letters(char)]
    letters, wanted = "".join(map(_letters, passage)), _letters(words)
    # The marks at either end may be a glob's.
    opening, closing = words.removesuffix(words.lstrip(MARKS)), words[len(words.rstrip(MARKS)) :]
    for found in re.finditer(f"(?={re.escape(wanted)})", letters) if wanted else ():
        start, end = offsets[found.start()], offsets[found.start() + len(wanted) - 1] + 1
        if plain(passage[start:end]).strip("_") == plain(words).strip("_"):
            start -= len(opening) if passage.endswith(opening, 0, start) else 0
            end += len(closing) if passage.startswith(closing, end) else 0
            line_start = text.rfind("\n", 0, first + start) + 1
            after_bullet = line_start + len(_lead(text, line_start))
            return TextRange(min(max(first + start, after_bullet), first + end), first + end)
    return None


def _without_repeats(text: str, at: TextRange, words: str) -> tuple[TextRange, str]:
    """New text may run on into words beside the old, such as a full stop. None is doubled."""
    line_start = text.rfind("\n", 0, at.start) + 1
    line_end = len(text) if (end := text.find("\n", at.end)) < 0 else end
    first = max(line_start + len(_lead(text, line_start)), at.start - _LONGEST_REPEAT)
    before = list(_TOKEN_BUT_MARKS.finditer(text, first, at.start))
    after = list(_TOKEN_BUT_MARKS.finditer(text, at.end, min(line_end, at.end + _LONGEST_REPEAT)))
    new, start, end = _TOKEN_BUT_MARKS.findall(words), at.start, at.end
    for count in range(1, len(new)):
        if [token[0] for token in before[-count:]] == new[:count]:
            start = before[-count].start()
        if [token[0] for token in after[:count]] == new[-count:]:
            end = after[count - 1].end()
    if end == at.end and after and after[0][0] in ",;:":
        words = words.removesuffix(".")
    return TextRange(start, end), words


def _ways_to_write(text: str, at: TextRange, words: str) -> Iterator[tuple[TextRange, str]]:
    """Best first. Text with no marks of its own keeps the file's."""
    if set(words).isdisjoint(MARKS):
        inner, put = _trimmed(text, at, words, _TOKEN_BUT_MARKS)
        yield from ((each, put) for each in _widenings(text, inner))
    outer = _with_marks(text, at)
    start = outer.start if words[0] in MARKS else at.start
    end = outer.end if words[-1] in MARKS else at.end
    for each in (TextRange(start, end), *_widenings(text, at)):
        yield _trimmed(text, each, words, _TOKEN)
        yield each, words


def _trimmed(text: str, at: TextRange, words: str, token: re.Pattern[str]) -> tuple[TextRange, str]:
    """Without the tokens that both begin or end with. At least one is left of each."""
    old = list(token.finditer(_flat(text), at.start, at.end))
    new = list(token.finditer(words))
    if "\n" in words or not (old and new):
        return at, words
    room = min(len(old), len(new)) - 1
    head = min(_in_common(old, new), room)
    tail = min(_in_common(old[::-1], new[::-1]), room - head)
    inner = TextRange(old[head].start(), old[-1 - tail].end())
    return inner, words[new[head].start() : new[-1 - tail].end()]


def _in_common(old: list[re.Match[str]], new: list[re.Match[str]]) -> int:
    return len(list(takewhile(lambda pair: pair[0][0] == pair[1][0], zip(old, new, strict=False))))


def _widenings(text: str, at: TextRange) -> list[TextRange]:
    outer = _with_marks(text, at)
    return [at, TextRange(at.start, outer.end), TextRange(outer.start, at.end), outer]


def _with_marks(text: str, at: TextRange) -> TextRange:
    start = len(text[: at.start].rstrip(MARKS))
    return TextRange(start, len(text) - len(text[at.end :].lstrip(MARKS)))


def _lead(text: str, line_start: int) -> str:
    """A line's indentation, quote marks and bullet."""
    found = _LEAD.match(text, line_start)
    return found[0] if found else ""


def _flat(text: str) -> str:
    """With spaces for quote marks, so that every offset stays."""
    return _QUOTING.sub(lambda marks: " " * len(marks[0]), text)


def _letters(text: str) -> str:
    flat = _flat(text) if len(text) > 1 else text
    return re.sub(r"[\s*`_]", "", unicodedata.normalize("NFD", flat))


def _stray_marks(text: str) -> int:
    return len(_letters(markup_only(text))) - len(_letters(text))


def _ensure_same_structure(rewording: Rewording) -> None:
    try:
        after = parse_document(rewording.document.path, rewording.text)
    except TooDeep:
        after = None
    has_markers = without_conflicts(rewording.text)[1]
    if after is None or has_markers or _structure(after) != _structure(rewording.document):
        raise RetestError(
            f"the new text would change the structure of {rewording.document.path} at line "
            f"{rewording.span.line}; give the words alone, with no bullet, heading, fence, "
            "blank line or added table cell"
        )


def _structure(document: Document) -> object:
    blocks = [
        (each.shape, each.depth, each.shape is Shape.ROW and len(_CELL_BORDER.findall(each.text)))
        for each in document.blocks
    ]
    return blocks, len(document.comments), document.front_matter.keys()
