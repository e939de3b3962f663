"""Going through files of source code, and noting what could not be made out."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TypeVar

from retest.model.errors import CannotTell, Unseen
from retest.repo.code.commentary import without_comments
from retest.repo.code.languages import language_of
from retest.repo.code.worker import MOST_CHARACTERS, Stopped, apart
from retest.repo.files import Tree
from retest.repo.files.tree import Found

Result = TypeVar("Result")

_BATCH = 500  # files that are fetched from a commit at once


class Source:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self.language = language_of(path, text)

    def parsed(self, job: Callable[..., Result], *more: object) -> Result:
        """Call `job(text, language, *more)` in the worker."""
        if len(self.text) > MOST_CHARACTERS:
            raise CannotTell(f"{self.path} is too long to parse; leave it out with `except`")
        try:
            return apart(job, self.text, self.language, *more)
        except Stopped as cause:
            raise Stopped(f"in {self.path}, {cause}; ask for less, or use `except`") from None

    @cached_property
    def lines(self) -> list[str]:
        """Without their comments."""
        return without_comments(self.path, self.text).split("\n")

    def mention(self, words: Sequence[str], within: tuple[int, int] | None = None) -> int | None:
        """If code in those lines has all the words, the number of a line with the first."""
        first, last = within or (1, len(self.lines))
        code = "\n".join(self.lines[first - 1 : last])
        if not has_words(code, words):
            return None
        found = whole(words[0]).search(code) if words else None
        return first + code.count("\n", 0, found.start() if found else 0)

    def quote(self, line: int) -> str:
        return self.text.split("\n", line)[line - 1].strip()[:100]


class Sources:
    """A doubt matters only if no other file settles the question, so it is kept for the end."""

    def __init__(self, tree: Tree, found: Found) -> None:
        self.paths = found.paths
        self._tree = tree
        self._doubt: CannotTell | None = Unseen(found.unseen) if found.unseen else None

    def having(self, words: Sequence[str]) -> Iterator[Source]:
        """The files that hold all the words, and so are worth parsing."""
        for start in range(0, len(self.paths), _BATCH):
            self._tree.prefetch(batch := self.paths[start : start + _BATCH])
            for path in batch:
                try:
                    text = self._tree.read(path)
                except CannotTell as cause:
                    self.doubt(cause)
                    continue
                if text is not None and has_words(text, words):
                    yield Source(path, text)

    def each(
        self, sources: Iterable[Source], look: Callable[[Source], Result | None]
    ) -> Iterator[tuple[Source, Result]]:
        """What `look` finds in each. One file that stops the parser stops the search."""
        for source in sources:
            try:
                if (found := look(source)) is not None:
                    yield source, found
            except Stopped:
                raise
            except CannotTell as cause:
                self.doubt(cause)

    def doubt(self, cause: CannotTell) -> None:
        self._doubt = self._doubt or cause

    def ensure_all_seen(self) -> None:
        if self._doubt:
            raise self._doubt


def whole(word: str) -> re.Pattern[str]:
    # The word comes first, since the engine is quick to find a literal start.
    literal = re.escape(word)
    return re.compile(rf"{literal}(?<!\w{literal})(?!\w)")


def has_words(text: str, words: Iterable[str]) -> bool:
    return all(word in text and whole(word).search(text) for word in words)
