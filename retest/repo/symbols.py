"""The lines of source code that hold a name. One pass of `git grep` serves many names."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from retest.repo.copies import is_ours
from retest.repo.ecosystems import SOURCE_ENDINGS
from retest.repo.files import CommitTree, Tree
from retest.system.git import git, git_bytes

MOST_SOURCE_FILES = 15_000
_NAMES_PER_PATTERN = 400  # a compiled pattern's size is limited
_LONGEST_LINE = 1000


class Line(NamedTuple):
    path: str
    text: str


class Symbols:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._expected: list[Iterable[str]] = []
        self._lines: dict[str, list[Line]] = {}

    def expect(self, names: Iterable[str]) -> None:
        """Seek these too in the next search. They are not worked out unless there is one."""
        self._expected.append(names)

    def lines_with(self, name: str) -> list[Line]:
        """`name` is a plain identifier."""
        if name not in self._lines and self.can_search:
            self._search({name, *chain.from_iterable(self._expected)} - self._lines.keys())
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
        self._lines |= {name: [] for name in names}
        for record in _grep(self._tree, sorted(names)).split("\n"):
            path, _, text = record.partition("\0")
            if isinstance(self._tree, CommitTree):
                path = path.partition(":")[2]
            if is_ours(path):
                for name in names.intersection(re.findall(r"\w+", text[:_LONGEST_LINE])):
                    self._lines[name].append(Line(path, text[:_LONGEST_LINE]))


def _grep(tree: Tree, names: list[str]) -> str:
    batches = (names[n : n + _NAMES_PER_PATTERN] for n in range(0, len(names), _NAMES_PER_PATTERN))
    # `\b` is four times as fast as `-w`, but is sure to work only in Perl's syntax.
    syntax, whole = (("-P",), r"\b(?:{})\b") if _has_perl_syntax() else (("-E", "-w"), "({})")
    patterns = [part for batch in batches for part in ("-e", whole.format("|".join(batch)))]
    plainly = ("-I", "-z", "--no-line-number", "--no-column", "--no-color", "--no-full-name")
    if isinstance(tree, CommitTree):
        where = tree.commit
    else:
        where = "--untracked" if git(tree.root, "rev-parse", "--git-dir") else "--no-index"
    endings = (f"*{ending}" for ending in SOURCE_ENDINGS)
    output = git_bytes(tree.root, "grep", *syntax, *plainly, *patterns, where, "--", *endings)
    return (output or b"").decode(errors="replace")


@cache
def _has_perl_syntax() -> bool:
    """Perl's is many times faster, but not every git has it."""
    here = Path(__file__)
    return git(here.parent, "grep", "--no-index", "-qP", "def", here.name) is not None
