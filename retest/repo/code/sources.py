"""Going through files of source code, and noting what could not be made out."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import TypeVar

from retest.model.errors import CannotTell, Unseen
from retest.repo.code.commentary import without_comments
from retest.repo.code.languages import language_of
from retest.repo.code.worker import MOST_CHARACTERS, ParserStopped, apart
from retest.repo.files import Tree
from retest.repo.files.tree import Found

Result = TypeVar("Result")

_BATCH = 500  # files that are fetched from a commit at once, and are quick to read
_A_FEW = 20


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
        except ParserStopped as cause:
            raise ParserStopped(f"in {self.path}, {cause}; ask for less, or use `except`") from None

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
        self._hits: dict[str, set[str]] = {}
        self._doubt: CannotTell | None = Unseen(found.unseen) if found.unseen else None

    def having(self, words: Sequence[str]) -> Iterator[Source]:
        """The files that hold all the words, and so are worth parsing."""
        likely = self._likely(words)
        yield from self._read(likely, words)
        yield from self._read(sorted(set(self.paths).difference(likely)), words)

    def some_having(self, words: Sequence[str]) -> Iterator[Source]:
        """A few of those, quickly, for a caller that concludes nothing from their lack."""
        return islice(self._read(self._likely(words), words), _A_FEW)

    def each(
        self, sources: Iterable[Source], look: Callable[[Source], Result | None]
    ) -> Iterator[tuple[Source, Result]]:
        """What `look` finds in each. One file that stops the parser stops the search."""
        for source in sources:
            try:
                if (found := look(source)) is not None:
                    yield source, found
            except ParserStopped:
                raise
            except CannotTell as cause:
                self._doubt = self._doubt or cause

    def ensure_all_seen(self) -> None:
        if self._doubt:
            raise self._doubt

    def _likely(self, words: Sequence[str]) -> list[str]:
        """`git grep` is far quicker than reading, but misses some languages, and UTF-16."""
        if len(self.paths) <= _BATCH or not words:
            return self.paths
        word = words[0]
        if word not in self._hits and word.isascii() and word.isidentifier():
            with suppress(CannotTell):
                self._hits[word] = {path for path, _ in self._tree.grep([word])}
        return [path for path in self.paths if path in self._hits.get(word, ())]

    def _read(self, paths: list[str], words: Sequence[str]) -> Iterator[Source]:
        for start in range(0, len(paths), _BATCH):
            self._tree.prefetch(batch := paths[start : start + _BATCH])
            for path in batch:
                try:
                    text = self._tree.read(path)
                except CannotTell as cause:
                    self._doubt = self._doubt or cause
                    continue
                if text is not None and has_words(text, words):
                    yield Source(path, text)


def whole(word: str) -> re.Pattern[str]:
    # The word comes first, since the engine is quick to find a literal start.
    literal = re.escape(word)
    return re.compile(rf"{literal}(?<!\w{literal})(?!\w)")


def has_words(text: str, words: Iterable[str]) -> bool:
    return all(word in text and whole(word).search(text) for word in words)
