"""The lines of source code that hold any of some names, in one pass of `git grep`."""

import re
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from retest.model.directive import digest
from retest.repo.dependencies import NOT_OUR_CODE
from retest.repo.files import CommitTree, Tree
from retest.system.git import git, git_bytes
from retest.system.places import user_cache
from retest.system.text import write_atomically

MOST_SOURCE_FILES = 15_000
MOST_KEPT_SEARCHES = 200
SOURCE_ENDINGS = (
    *(".py", ".pyi", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue"),
    *(".svelte", ".astro", ".go", ".rs", ".rb", ".php", ".java", ".kt", ".scala", ".swift", ".cs"),
    *(".c", ".h", ".cc", ".cpp", ".hpp", ".ex", ".exs", ".erl", ".dart", ".lua", ".zig", ".sh"),
)
_NAMES_PER_PATTERN = 400  # a compiled pattern's size is limited


class Line(NamedTuple):
    path: str
    text: str


def lines_with(tree: Tree, names: Collection[str]) -> dict[str, list[Line]] | None:
    """None if the project is too large to search on every run. Names are plain identifiers."""
    if sum(path.endswith(SOURCE_ENDINGS) for path in tree.files) > MOST_SOURCE_FILES:
        return None
    found = defaultdict(list)
    sought = frozenset(names)
    listed = sorted(sought)
    output = _grep_once(tree, listed) if isinstance(tree, CommitTree) else _grep(tree, listed)
    for record in output.split("\n"):
        path, _, text = record.partition("\0")
        if isinstance(tree, CommitTree):
            path = path.partition(":")[2]
        if not NOT_OUR_CODE.search(path):
            for name in sought.intersection(re.findall(r"\w+", text[:1000])):
                found[name].append(Line(path, text[:1000]))
    return found


def _grep_once(tree: CommitTree, names: list[str]) -> str:
    """Searching a commit unpacks all its files, and the answer never changes, so it is kept."""
    kept = user_cache() / "searches" / digest([str(tree.root), tree.commit, names, SOURCE_ENDINGS])
    with suppress(OSError):
        return kept.read_bytes().decode(errors="replace")
    output = _grep(tree, names)
    with suppress(OSError):
        write_atomically(kept, output.encode())
        by_age = sorted(kept.parent.iterdir(), key=lambda search: search.stat().st_mtime_ns)
        for search in by_age[:-MOST_KEPT_SEARCHES]:
            search.unlink()
    return output


def _grep(tree: Tree, names: list[str]) -> str:
    if not names:
        return ""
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
