"""The lines of source code that hold a name. One pass of `git grep` serves many names."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from retest.model.errors import Unseen
from retest.repo.copies import is_ours
from retest.repo.ecosystems import SOURCE_ENDINGS
from retest.repo.files import Tree

MOST_SOURCE_FILES = 15_000


class Line(NamedTuple):
    path: str
    text: str


class Symbols:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._expected: list[Iterable[str]] = []
        self._failure: Unseen | None = None
        self._lines: dict[str, list[Line]] = {}

    def expect(self, names: Iterable[str]) -> None:
        """Seek these too in the next search. They are not worked out unless there is one."""
        self._expected.append(names)

    def lines_with(self, name: str) -> list[Line]:
        """`name` is a plain identifier."""
        if name not in self._lines and self.can_search:
            if self._failure:
                raise self._failure.with_traceback(None)
            try:
                self._search({name, *chain.from_iterable(self._expected)} - self._lines.keys())
            except Unseen as failure:
                self._failure = failure
                raise
            self._expected.clear()
        return self._lines.get(name, [])

    def is_absent(self, name: str) -> bool:
        return self.can_search and not self.lines_with(name)

    def absent(self) -> Iterator[str]:
        """The names sought so far that are in no code."""
        yield from [name for name, lines in self._lines.items() if not lines]

    @cached_property
    def can_search(self) -> bool:
        """False for a project that is too large to search on every run."""
        return sum(path.endswith(SOURCE_ENDINGS) for path in self._tree.files) <= MOST_SOURCE_FILES

    def _search(self, names: set[str]) -> None:
        hits = self._tree.grep(sorted(names))
        self._lines |= {name: [] for name in names}
        for path, text in hits:
            if is_ours(path):
                for name in names.intersection(re.findall(r"\w+", text)):
                    self._lines[name].append(Line(path, text))
