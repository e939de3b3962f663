"""Looking for many phrases in one text, without reading all of it for each."""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property

SCANS_FIRST = 100  # the index costs about as much to make as so many scans
_COMPARED = 100  # characters
_MOST_CANDIDATES = 200  # past this, a scan is quicker


class TextIndex:
    def __init__(self, text: str) -> None:
        self._text = text
        self._searches = 0

    def first_two(self, phrase: str) -> list[int]:
        """The offsets at which it occurs, up to the second."""
        self._searches += 1
        # A phrase may begin inside a word, but what follows its first space can't.
        head, _, tail = phrase.partition(" ")
        if tail and self._searches > SCANS_FIRST:
            starts = self._words_that_begin(tail[:_COMPARED])
            if len(starts) <= _MOST_CANDIDATES:
                offsets = sorted(self._word_starts[each] - len(head) - 1 for each in starts)
                return [at for at in offsets if at >= 0 and self._text.startswith(phrase, at)][:2]
        first = self._text.find(phrase)
        second = self._text.find(phrase, first + 1) if first >= 0 else -1
        return [at for at in (first, second) if at >= 0]

    def _words_that_begin(self, words: str) -> range:
        def opening(start: int) -> str:
            return self._text[start : start + len(words)]

        starts = self._word_starts
        return range(
            bisect_left(starts, words, key=opening), bisect_right(starts, words, key=opening)
        )

    @cached_property
    def _word_starts(self) -> list[int]:
        """In the order of the text that follows each."""
        starts = (space.end() for space in re.finditer(" ", self._text))
        return sorted(starts, key=lambda start: self._text[start : start + _COMPARED])
