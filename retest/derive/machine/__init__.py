"""What personal memory says of this machine: its paths, programs, versions, system and branches.

A note is a few lines of loose prose, so each reader needs words that plainly make its claim, and
`Remark.doubt` then asks whether they are said of this machine, today.
"""

import posixpath
from collections.abc import Iterator, Mapping, Sequence

from retest.derive.claims.claim import Claim
from retest.derive.machine.branches import branch_claims
from retest.derive.machine.dates import date_claims
from retest.derive.machine.paths import path_claims
from retest.derive.machine.programs import module_claims, program_claims
from retest.derive.machine.remarks import Remark, remarks_in
from retest.derive.machine.system import system_claims
from retest.derive.machine.versions import version_claims
from retest.instructions.memory import memory_type
from retest.language.prose import Passage
from retest.model.document import Document
from retest.model.finding import Finding
from retest.probes import Shell
from retest.repo.files import Tree, WorkTree
from retest.repo.paths import is_outside, joined, upwards
from retest.repo.view import Repo
from retest.system.root import NOTES_MARK

_CLONED = f"git tracks its {NOTES_MARK}, so it may be someone else's note; nothing was looked at"
_READERS = (
    path_claims,
    program_claims,
    module_claims,
    version_claims,
    system_claims,
    branch_claims,
    date_claims,
)


def machine_findings(notes: Sequence[Document], tree: WorkTree, shell: Shell) -> list[Finding]:
    """No probe of these reads a file, so they may ask after any path."""
    repo = Repo(WorkTree(tree.root, unconfined=True))
    return [claim.judged(repo, shell, is_local=True) for claim in machine_claims(notes, repo)]


def machine_claims(notes: Sequence[Document], repo: Repo) -> Iterator[Claim]:
    by_path = {note.path: note for note in notes}
    return (claim for note in notes for claim in _claims(note, by_path, repo))


def is_in_doubt(note: Document, words: str) -> bool:
    """Whether a note may say these words of some other machine, or of another time."""
    places = ((each, each.text.find(words)) for each in remarks_in(note, {}))
    doubts = [each.doubt(at, at + len(words)) for each, at in places if at >= 0]
    return bool(doubts) and all(doubts)


def _claims(note: Document, others: Mapping[str, Document], repo: Repo) -> Iterator[Claim]:
    """A note of one fact makes each claim once, though its summary and its text repeat it."""
    if _came_with_clone(note, repo.tree):
        yield Claim(next(Passage(note.text, note.path, line=1).lines()), "unread", doubt=_CLONED)
        return
    made: set[tuple[int, str]] = set()
    for remark in remarks_in(note, others):
        place = 0 if memory_type(note) else remark.passage.line
        for claim in _claims_of(remark, repo):
            if (key := (place, repr(claim.probes or claim.mention.text))) not in made:
                made.add(key)
                yield claim


def _claims_of(remark: Remark, repo: Repo) -> Iterator[Claim]:
    for read in (path_claims,) if remark.passage.is_code else _READERS:
        yield from read(remark, repo)


def _came_with_clone(note: Document, tree: Tree) -> bool:
    """A repository could commit the mark of a folder of notes, to learn what this machine has."""
    if is_outside(note.path) or not (isinstance(tree, WorkTree) and tree.index):
        return False
    folders = upwards(posixpath.dirname(note.path))
    return any(joined(folder, NOTES_MARK) in tree.index.tracked for folder in folders)
