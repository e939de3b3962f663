"""Which new lines came by git, as in a pull or a checkout, and so were not written in this turn."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from retest.instructions.markdown import parse_document
from retest.operations.project import Project
from retest.operations.project.lines import Line, digest_of
from retest.repo.files.commit import CommitTree
from retest.system.git import git, git_paths
from retest.system.text import decode

_MOST_REFS = 20
_MOST_MOVES = 100
_MOVE = re.compile(r"(?P<commit>\w+) \S*@\{(?P<second>\d+)\} (?P<action>[^:]*)")
_WRITING = ("commit", "commit (initial)", "commit (amend)")
# The last four are there while a conflict holds up the command that would move HEAD.
_HEADS = ("HEAD", "MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD")


def brought_by_git(project: Project, lines: list[Line], began: int) -> set[str]:
    """Their digests. The first commit that has a line decides, so a rebase does not disown one."""
    paths = sorted({line.span.path for line in lines if not Path(line.span.path).is_absolute()})
    if not paths or not project.tree.index:
        return set()
    digests_in = cache(_digests_in)
    undecided, brought = {line.digest for line in lines}, set()
    for commit, was_written in _commits(project.root, began // 10**9):
        tree = CommitTree(project.root, commit, only=paths)
        tree.prefetch(paths)
        for path in tree.files.intersection(paths):
            there = undecided & digests_in(path, tree.read_bytes(path) or b"")
            undecided -= there
            if not was_written:
                brought |= there
        if not undecided:
            break
    return brought


def _commits(root: Path, began: int) -> Iterator[tuple[str, bool]]:
    """Each that may hold a line, earliest first, and whether this turn made it by `git commit`."""
    newest_first = (f"--count={_MOST_REFS}", "--sort=-committerdate")
    refs = git(root, "for-each-ref", *newest_first, "--format=%(objectname) %(committerdate:unix)")
    tips = re.findall(r"(\w+) (\d+)", refs)
    yield from dict.fromkeys((tip, False) for tip, second in tips if int(second) < began)

    heads = [git(root, "rev-parse", "--verify", "--quiet", name, no=[1]) for name in _HEADS]
    if heads[0]:
        yield from reversed(list(_moves(root, began)))
    yield from ((head, False) for head in heads if head)


def _moves(root: Path, began: int) -> Iterator[tuple[str, bool]]:
    """Where HEAD has been, back to where it was as the turn began."""
    form = ("-z", "--date=unix", "--format=%H %gd %gs", f"--max-count={_MOST_MOVES}")
    for move in filter(None, map(_MOVE.match, git_paths(root, "log", "-g", *form, "HEAD", "--"))):
        is_in_turn = int(move["second"]) >= began
        yield move["commit"], is_in_turn and move["action"] in _WRITING
        if not is_in_turn:
            return


def _digests_in(path: str, content: bytes) -> set[str]:
    document = parse_document(path, decode(content))
    return {digest_of(document, block) for block in document.blocks}
