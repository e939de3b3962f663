"""Reading a project for an agent that has no tools of its own. It sees what a sandbox would."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from retest.model.errors import CannotTell, RetestError
from retest.model.output import masked
from retest.model.units import counted
from retest.repo.files import WorkTree
from retest.system.patterns import compile_pattern, search, search_time

MOST_LINES = 400
MOST_PATHS = 200
MOST_HITS = 80
MOST_CHARACTERS = 30_000  # hosts cut longer replies
_HITS_IN_ONE_OF_MANY = 8
_LONGEST_LINE = 400
_SEARCH_SECONDS = 30


def read_file(root: Path, path: str, start: int = 1, count: int = MOST_LINES) -> str:
    text = _text_of(WorkTree(root), path)
    if text is None:
        raise RetestError(f"{path} is not a text file here; list_files shows what there is")
    lines = masked(text).removesuffix("\n").split("\n")
    chosen = islice(enumerate(lines, 1), start - 1, start - 1 + min(count, MOST_LINES))
    shown = _fitting(f"{number} | {_cut(line)}" for number, line in chosen)
    if start - 1 + len(shown) < len(lines) or not shown:
        shown.append(f"(it has {counted(len(lines), 'line')})")
    return "\n".join(shown)


def list_files(root: Path, glob: str) -> str:
    tree = WorkTree(root)
    found = tree.find(glob)
    shown = _fitting(path + "/" * (path in tree.folders) for path in found.paths[:MOST_PATHS])
    if more := len(found.paths) - len(shown):
        shown.append(f"(and {more:,} more)")
    return "\n".join([*shown, *([f"({found.unseen})"] if found.unseen else [])]) or "(none)"


def search_files(root: Path, pattern: str, glob: str) -> str:
    try:
        compile_pattern(pattern)
    except ValueError as error:
        raise RetestError(f"the pattern is not a usable regular expression: {error}") from None
    tree = WorkTree(root)
    paths = tree.glob(f"{glob.rstrip('/')}/**" if glob.rstrip("/") in tree.folders else glob)
    if not paths:
        raise RetestError(f"no file matches {glob}")
    with search_time(_SEARCH_SECONDS):
        hits = list(islice(_hits(tree, pattern, paths), MOST_HITS + 1))
    shown = _fitting(iter(hits[:MOST_HITS]))
    more = ["(there are more; narrow the search)"] if len(hits) > len(shown) else []
    return "\n".join([*shown, *more]) or "(no line matches)"


def _hits(tree: WorkTree, pattern: str, paths: list[str]) -> Iterator[str]:
    most = MOST_HITS + 1 if len(paths) == 1 else _HITS_IN_ONE_OF_MANY
    for path in paths:
        text = None
        with suppress(CannotTell):  # hidden, or too large
            text = _text_of(tree, path)
        if not text or not search(pattern, text):
            continue
        lines = enumerate(masked(text).split("\n"), 1)
        found = list(islice(((n, line) for n, line in lines if search(pattern, line)), most + 1))
        yield from (f"{path}:{number}: {_cut(line.strip())}" for number, line in found[:most])
        if len(found) > most:
            yield f"{path}: (and more)"


def _text_of(tree: WorkTree, path: str) -> str | None:
    text = tree.read(path)
    return None if text is None or "\0" in text else text


def _cut(line: str) -> str:
    return line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…"


def _fitting(lines: Iterator[str]) -> list[str]:
    kept, room = [], MOST_CHARACTERS
    for line in lines:
        if (room := room - len(line) - 1) < 0:
            break
        kept.append(line)
    return kept
