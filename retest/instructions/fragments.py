"""Finding a rule's words in a file, whatever their emphasis and line breaks."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from retest.instructions.text_index import TextIndex
from retest.model.directive import Span, plain
from retest.model.document import Document

# In ASCII, since some scripts have no spaces between their words.
_INSIDE_A_WORD = re.compile(r"(?<=\w)(?=\w)|(?<=\d)(?=[.,]\d)|(?<=\d[.,])(?=\d)", re.ASCII)


class Searchable:
    def __init__(self, document: Document) -> None:
        self.document = document
        self._lines = document.text.split("\n")
        lines = (plain(line.lstrip("> \t")) for line in self._lines)
        pieces = [f"{line} " if line else "" for line in lines]
        self.words = "".join(pieces)
        self._index = TextIndex(self.words)
        self._ends = list(accumulate(map(len, pieces)))

    def find(self, fragment: str) -> list[Span]:
        """Where the fragment is: nowhere, in one place, or the first two of several."""
        wanted = plain(fragment)
        return [self._span(at, at + len(wanted) - 1) for at in self._index.first_two(wanted)]

    def cuts_a_word(self, fragment: str) -> bool:
        """Whether it begins or ends inside a word or number, as 80 does in 8080."""
        wanted = plain(fragment)
        ends = (end for at in self._index.first_two(wanted)[:1] for end in (at, at + len(wanted)))
        return any(_INSIDE_A_WORD.match(self.words, end) for end in ends)

    def closest(self, fragment: str) -> tuple[int, str] | None:
        """The line and the words of the passage most like the fragment, if any is much like it."""
        from rapidfuzz.fuzz import partial_ratio_alignment

        match = partial_ratio_alignment(plain(fragment)[:300], self.words, score_cutoff=55)
        if match is None or not self.words:
            return None
        start = self.words.rfind(" ", 0, match.dest_start + 1) + 1
        end = self.words.find(" ", match.dest_end - 1)
        return self._span(start, end).line, self.words[start:end].removeprefix("- ")

    def text_of(self, span: Span) -> str:
        return "\n".join(self._lines[span.line - 1 : span.end_line])

    def _span(self, first: int, last: int) -> Span:
        line, end_line = (bisect_right(self._ends, offset) + 1 for offset in (first, last))
        return Span(self.document.path, line, end_line)


class SearchableFiles:
    """Several files, searched as one."""

    def __init__(self, files: Sequence[Searchable]) -> None:
        self._files = files
        self._index = TextIndex("\n".join(file.words for file in files))
        self._ends = list(accumulate(len(file.words) + 1 for file in files))

    def only_place_of(self, fragment: str) -> Span | None:
        match self._index.first_two(plain(fragment)):
            case [offset] if self._files:
                return self._files[bisect_right(self._ends, offset)].find(fragment)[0]
        return None
