"""Finding a rule's words in a file, whatever their emphasis and line breaks."""

from bisect import bisect_right
from itertools import accumulate

from retest.model.directive import Span, plain
from retest.model.document import Document


class Searchable:
    def __init__(self, document: Document) -> None:
        self.document = document
        self._lines = document.text.split("\n")
        words = (plain(line.lstrip("> \t")) for line in self._lines)
        pieces = [f"{line} " if line else "" for line in words]
        self._text = "".join(pieces)
        self._ends = list(accumulate(map(len, pieces)))

    def find(self, fragment: str) -> list[Span]:
        """Where the fragment is: nowhere, in one place, or the first two of several."""
        wanted = plain(fragment)
        first = self._text.find(wanted)
        starts = (first, self._text.find(wanted, first + 1) if first >= 0 else -1)
        return [self._span(start, start + len(wanted) - 1) for start in starts if start >= 0]

    def closest(self, fragment: str) -> tuple[int, str] | None:
        """The line and the words of the passage most like the fragment, if any is much like it."""
        from rapidfuzz.fuzz import partial_ratio_alignment

        match = partial_ratio_alignment(plain(fragment)[:300], self._text, score_cutoff=55)
        if match is None or not self._text:
            return None
        start = self._text.rfind(" ", 0, match.dest_start + 1) + 1
        end = self._text.find(" ", match.dest_end - 1)
        return self._span(start, end).line, self._text[start:end].removeprefix("- ")

    def text_of(self, span: Span) -> str:
        return "\n".join(self._lines[span.line - 1 : span.end_line])

    def _span(self, first: int, last: int) -> Span:
        line, end_line = (bisect_right(self._ends, offset) + 1 for offset in (first, last))
        return Span(self.document.path, line, end_line)
