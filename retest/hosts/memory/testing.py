"""Testing one note as it is used, and telling the model what came of it."""

import logging
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path

from retest.hosts.memory.requests import echo
from retest.instructions.loading import Instructions, read_only_these
from retest.model.directive import Directive
from retest.model.errors import RetestError
from retest.model.evidence import Outcome
from retest.model.output import masked, printable
from retest.model.status import State
from retest.operations.project import Project
from retest.operations.reverify import Reverified, reverify
from retest.store.trust import NoTrust
from retest.system.text import decode

_SECONDS = 10
_MOST_REMARKS = 20
_WIKI_LINK = re.compile(r"\[\[([^\[\]#|\n]{1,200})")
_HEADER_NAME = re.compile(r"^name:(.*)", re.MULTILINE)

log = logging.getLogger(__name__)


class _OneNote(Project):
    """The folder with one note read, so that a call costs little however many there are."""

    def __init__(self, root: Path, path: str) -> None:
        super().__init__(root, trust=NoTrust(root))
        self._path = path

    @cached_property
    def instructions(self) -> Instructions:
        notes = self.note_history.listing.notes if self.note_history else {}
        paths = [self._path, *_linked(notes, self._path)] if self._path in notes else []
        return read_only_these(self.tree, self.config.settings, paths)

    @cached_property
    def directives(self) -> list[Directive]:
        return self._reading.directives


def remarks_on(root: Path, path: str, data: bytes, occasion: str) -> list[str]:
    """What is false or lapsed. The note is safe by now, so no fault here fails the command."""
    try:
        with _OneNote(root, path) as project:
            history = project.note_history
            if not history or history.listing.notes.get(path) != data:
                return ["Not tested: another writer has changed it since. View it again."]
            remarks = list(dict.fromkeys(_remarks(project, path, occasion)))
    except RetestError as fault:
        remarks = [f"Not tested: {fault}"]
    except Exception:
        log.exception("%s could not be tested", path)
        remarks = ["Not tested: retest failed, and has logged why."]
    told = [" ".join(printable(masked(each)).split()) for each in islice(remarks, _MOST_REMARKS)]
    return told + ([f"And {more:,} more."] if (more := len(remarks) - len(told)) else [])


def _remarks(project: Project, path: str, occasion: str) -> Iterator[str]:
    # Before `reverify`, which would leave out the claims that a fixed command answers.
    findings = [each for each in project.findings if each.path == path]
    tested = reverify(project, occasion, _SECONDS, path=path)
    kept = {claim for state in tested.states for claim in state.excused}
    for each in (each for each in findings if each.fails):
        anyway = " A person has chosen to keep it." if each.claim in kept else ""
        said = f'{each.result.capitalize()}, at line {each.line}: "{echo(each.claim)}"'
        yield f"{said}: {each.detail}.{anyway}"
    for state in tested.states:
        yield from _of_its_check(state, tested)
    yield from (f"Not tested: {each}" for each in project.problems if each.path == path)


def _of_its_check(state: State, tested: Reverified) -> Iterator[str]:
    id = state.directive.id
    seen = tested.seen.get(id)
    lapses = [lapse for lapse in state.lapses if not lapse.evidence.claim]
    anyway = " A person has chosen to keep it." if any(each.answered for each in lapses) else ""
    if seen and seen.outcome is Outcome.LAPSED:
        yield f"Lapsed: what this note rests on is no longer so: {seen.detail}.{anyway}"
    elif lapses and not seen:
        last = lapses[-1].evidence
        yield f"Lapsed when it was tested on {last.time:%Y-%m-%d}: {last.detail}.{anyway}"
    if id in tested.left:
        yield f"Not tested now: {tested.left[id]}, so it is left to `retest sweep`."


def _linked(notes: dict[str, bytes], path: str) -> Iterator[str]:
    """The other notes that its [[links]] may mean, by their file's name or their header's."""
    wanted = set(map(_letters, _WIKI_LINK.findall(decode(notes[path]))))
    for other, data in notes.items() if wanted else ():
        names = [other, *_HEADER_NAME.findall(decode(data))[:1]]
        if other != path and not wanted.isdisjoint(map(_letters, names)):
            yield other


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, Path(name).name.removesuffix(".md"))).casefold()
