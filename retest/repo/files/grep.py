"""One pass of `git grep` over a project's source code, for many names."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from retest.repo.ecosystems import SOURCE_ENDINGS
from retest.system.git import git, git_bytes

Hit = tuple[str, str]  # a path, and a line of that file

_NAMES_PER_PATTERN = 400  # a compiled pattern's size is limited
_LONGEST_LINE = 1000
# With `--text`, no attribute can hide a file.
_PLAINLY = ("--text", "-z", "--no-line-number", "--no-column", "--no-color", "--no-full-name")


def grep(root: Path, names: Sequence[str], where: str = "--no-untracked") -> list[Hit]:
    """`names` are plain identifiers. `where` may be a commit, `--untracked` or `--no-index`."""
    batches = (names[n : n + _NAMES_PER_PATTERN] for n in range(0, len(names), _NAMES_PER_PATTERN))
    # `\b` is four times as fast as `-w`, but is sure to work only in Perl's syntax.
    syntax, whole = (("-P",), r"\b(?:{})\b") if _has_perl_syntax() else (("-E", "-w"), "({})")
    patterns = [part for batch in batches for part in ("-e", whole.format("|".join(batch)))]
    endings = (f"*{ending}" for ending in SOURCE_ENDINGS)
    output = git_bytes(root, "grep", *syntax, *_PLAINLY, *patterns, where, "--", *endings, no=[1])
    hits = re.findall(r"([^\0\n]+)\0([^\n]*)", output.decode(errors="replace"))
    return [(path.removeprefix(f"{where}:"), text[:_LONGEST_LINE]) for path, text in hits]


@cache
def _has_perl_syntax() -> bool:
    here = Path(__file__)
    return bool(git(here.parent, "grep", "--no-index", "-lP", "def", here.name, no=[1, 128]))
