"""Reading a project for an agent that has no tools of its own. It sees what a sandbox would."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from retest.model.errors import CannotTell, RetestError
from retest.model.output import masked_lines
from retest.model.units import counted
from retest.repo.files import WorkTree
from retest.system.patterns import compile_pattern, search, search_time

MOST_LINES = 400
MOST_PATHS = 200
MOST_HITS = 80
MOST_CHARACTERS = 30_000  # hosts cut longer replies
_LEAST_SHARE = 8  # hits of one file
_LONGEST_LINE = 400
_SEARCH_SECONDS = 30

Hits = list[tuple[int, str]]  # numbered lines


def read_file(root: Path, path: str, start: int = 1, count: int = MOST_LINES) -> str:
    text = WorkTree(root).read(path)
    if text is None:
        raise RetestError(f"there is no file {path}; list_files shows what there is")
    if "\0" in text:
        raise RetestError(f"{path} is not text")
    lines = masked_lines(text.removesuffix("\n"))
    chosen = islice(enumerate(lines, 1), start - 1, start - 1 + min(count, MOST_LINES))
    shown = _fitting(f"{number} | {_cut(line)}" for number, line in chosen)
    if start - 1 + len(shown) < len(lines) or not shown:
        shown.append(f"(it has {counted(len(lines), 'line')})")
    return "\n".join(shown)


def list_files(root: Path, glob: str) -> str:
    tree = WorkTree(root)
    found = tree.find(glob)
    paths = [path + "/" * (path in tree.folders) for path in found.paths]
    paths = [path for path in paths if path.endswith("/") or not glob.endswith("/")]
    shown = _fitting(paths[:MOST_PATHS])
    if more := len(paths) - len(shown):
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
        files = list(islice(_hits_by_file(tree, pattern, paths), MOST_HITS + 1))
    share = _share(files)
    hits = [hit for path, found in files for hit in _some_hits(path, found, share)]
    shown = _fitting(hits[:MOST_HITS])
    more = ["(there are more; narrow the search)"] if len(hits) > len(shown) else []
    return "\n".join([*shown, *more]) or "(no line matches)"


def _hits_by_file(tree: WorkTree, pattern: str, paths: list[str]) -> Iterator[tuple[str, Hits]]:
    for path in paths:
        text = None
        with suppress(CannotTell):  # hidden, or too large
            text = tree.read(path)
        if text and "\0" not in text and search(pattern, text):
            lines = enumerate(masked_lines(text), 1)
            if hits := [(number, line) for number, line in lines if search(pattern, line)]:
                yield path, hits


def _share(files: list[tuple[str, Hits]]) -> int:
    """The most hits that each file can show without crowding out the others."""
    fitting = (
        share
        for share in range(MOST_HITS, _LEAST_SHARE, -1)
        if sum(min(len(hits), share + 1) for _, hits in files) <= MOST_HITS
    )
    return next(fitting, _LEAST_SHARE)


def _some_hits(path: str, hits: Hits, most: int) -> Iterator[str]:
    yield from (f"{path}:{number}: {_cut(line.strip())}" for number, line in hits[:most])
    if len(hits) > most:
        yield f"{path}: (and {len(hits) - most:,} more, from line {hits[most][0]})"


def _cut(line: str) -> str:
    return line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…"


def _fitting(lines: Iterable[str]) -> list[str]:
    kept, room = [], MOST_CHARACTERS
    for line in lines:
        if (room := room - len(line) - 1) < 0:
            break
        kept.append(line)
    return kept
