"""Which of today's false claims were not false at the base."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

from msgspec import Struct

from retest.model.directive import plain
from retest.model.document import Document
from retest.model.errors import Unseen
from retest.model.finding import Finding, Result, claim_key
from retest.operations.since.base import Base
from retest.repo.view import Repo
from retest.system.git import noting_failures


class _Sighting(Struct, frozen=True):
    finding: Finding
    words: str  # of its line
    file: str | None  # None if its file is there on only one side of the change


# From the surest sign that two are the same finding to the weakest.
_LIKENESSES: tuple[Callable[[_Sighting], Hashable], ...] = (
    lambda each: (each.file, each.words),  # its line moved, or its file was renamed
    lambda each: each.words,  # its line went to another file
    lambda each: each.file,  # its line was reworded
)


def made_false(base: Base) -> list[Finding]:
    """Each old finding excuses one of today's, so a further copy of a false line is new."""
    of_machine = {
        (f.path, f.line, f.claim) for f in base.project.machine_findings
    }  # no change's doing
    failing = [
        f for f in base.project.findings if f.fails and (f.path, f.line, f.claim) not in of_machine
    ]
    if not failing:
        return []
    today = base.project.rulebook.documents
    earlier = [file.document for file in base.files]
    lasting = today.keys() & {document.path for document in earlier}
    new = _sightings(failing, today.values(), lasting)
    with noting_failures() as failures:
        then = _findings_at(base)
    # A credential is looked up outside the project, so only a new mention of one is the change's.
    old = _sightings((f for f in then if f.fails or f.kind == "credential"), earlier, lasting)
    for likeness in _LIKENESSES:
        new, old = _unpaired(new, old, likeness)
    were_true = {finding.claim for finding in then if finding.result is Result.TRUE}
    if failures and any(n.finding.claim not in were_true and base.said(n.words) for n in new):
        raise base.refusal(str(failures[0]))  # an old finding could pass for new
    return [each.finding for each in new]


def _findings_at(base: Base) -> list[Finding]:
    from retest.derive.reading import Reading  # slow to import

    documents = [file.document for file in base.files]
    rules = [rule for file in base.files for rule in file.directives]
    repo = Repo(base.tree, [document.path for document in documents])
    try:
        return Reading(documents, rules, repo).findings()
    except Unseen as cause:
        raise base.refusal(str(cause)) from None


def _sightings(
    findings: Iterable[Finding], documents: Iterable[Document], lasting: set[str]
) -> list[_Sighting]:
    lines = {document.path: document.text.split("\n") for document in documents}
    return [
        _Sighting(f, plain(lines[f.path][f.line - 1]), f.path if f.path in lasting else None)
        for f in findings
    ]


def _unpaired(
    new: Sequence[_Sighting], old: Sequence[_Sighting], likeness: Callable[[_Sighting], Hashable]
) -> tuple[list[_Sighting], list[_Sighting]]:
    waiting = defaultdict(list)
    for each in old:
        waiting[claim_key(each.finding.claim), likeness(each)].append(each)
    left = []
    for each in new:
        if alike := waiting[claim_key(each.finding.claim), likeness(each)]:
            alike.pop()
        else:
            left.append(each)
    return left, [each for alike in waiting.values() for each in alike]
