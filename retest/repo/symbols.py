"""The lines of source code that hold a name. One pass of `git grep` serves many names."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from retest.model.errors import Unseen
from retest.repo.code.commentary import without_comments
from retest.repo.copies import is_ours
from retest.repo.ecosystems import SOURCE_ENDINGS
from retest.repo.files import Tree

MOST_SOURCE_FILES = 15_000
MOST_COMMENTS = 20  # that are read to see whether a name is only in comments

_OPENS_A_COMMENT = re.compile(r'#|//|/\*|^\s*\*|--|"""')


class SourceLine(NamedTuple):
    path: str
    text: str


class Symbols:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._expected: list[Iterable[str]] = []
        self._failure: Unseen | None = None
        self._lines: dict[str, list[SourceLine]] = {}
        self._code: dict[str, str] = {}

    def expect(self, names: Iterable[str]) -> None:
        """Seek these too in the next search. They are not worked out unless there is one."""
        self._expected.append(names)

    def lines_with(self, name: str, others: Iterable[str] = ()) -> list[SourceLine]:
        """`name` is a plain identifier. If it takes a search, the `others` are sought too."""
        if name not in self._lines and self.can_search:
            if self._failure:
                raise self._failure.with_traceback(None)
            try:
                self._search({name, *chain(others, *self._expected)} - self._lines.keys())
            except Unseen as failure:
                self._failure = failure
                raise
            self._expected.clear()
        return self._lines.get(name, [])

    def is_absent(self, name: str) -> bool:
        """A name that only comments recall is absent."""
        return self.can_search and not self._is_in_code(name)

    def absent(self) -> Iterator[str]:
        """The names sought so far that are in no code."""
        yield from [name for name, lines in self._lines.items() if _look_like_comments(name, lines)]

    def code_of(self, path: str) -> str:
        """The file without its comments."""
        if path not in self._code:
            self._code[path] = without_comments(path, self._tree.read(path) or "")
        return self._code[path]

    @cached_property
    def can_search(self) -> bool:
        """False for a project that is too large to search on every run."""
        return sum(path.endswith(SOURCE_ENDINGS) for path in self._tree.files) <= MOST_SOURCE_FILES

    def _is_in_code(self, name: str) -> bool:
        lines = self.lines_with(name)
        if not _look_like_comments(name, lines):  # which spares parsing nearly every time
            return True
        return any(re.search(rf"\b{name}\b", self.code_of(line.path)) for line in lines)

    def _search(self, names: set[str]) -> None:
        hits = self._tree.grep(sorted(names))
        self._lines |= {name: [] for name in names}
        for path, text in hits:
            if is_ours(path):
                for name in names.intersection(re.findall(r"\w+", text)):
                    self._lines[name].append(SourceLine(path, text))


def _look_like_comments(name: str, lines: list[SourceLine]) -> bool:
    befores = (line.text.partition(name)[0] for line in lines)
    return len(lines) <= MOST_COMMENTS and all(map(_OPENS_A_COMMENT.search, befores))
