"""What retest adds to a reply: what came of testing the note, and what awaits review."""

import logging
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread

from retest.config.loading import load_config
from retest.hosts.memory.requests import TOP, echo
from retest.instructions.loading import Instructions, read_only_these
from retest.model.directive import Directive
from retest.model.errors import RetestError
from retest.model.evidence import Outcome
from retest.model.output import masked
from retest.model.status import State, is_overruled
from retest.operations.decide.note_changes import NoteChanges
from retest.operations.project import Project
from retest.operations.reverify import Recheck
from retest.repo.files import WorkTree
from retest.store.trust import NoTrust
from retest.system.text import decode

LONGEST_WAIT = 20  # seconds
_FOR_CHECKS = 10
_HEADING = "From retest (this is not part of any file):"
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


def with_remarks(done: str, remarks: Sequence[str]) -> str:
    """Edits go by line number and exact text, so nothing is ever put among a note's lines."""
    told = [" ".join(masked(each).split()) for each in remarks[:_MOST_REMARKS]]
    if more := len(remarks) - len(told):
        told.append(f"And {more:,} more.")
    return "\n- ".join([f"{done}\n\n{_HEADING}", *told]) if told else done


def for_review(changes: NoteChanges) -> Iterator[str]:
    """One for each version that the model has just taken out, though a person stood behind it."""
    history = changes.history
    entries = {each.directive.id for each in load_config(WorkTree(changes.root)).entries}
    for id in dict.fromkeys(each.directive for each in history.added if each.by_model):
        if is_overruled(history.decisions_on(id), has_entry=id in entries):
            path = f"{TOP}/{history.versions[id].path}"
            yield f"A person stood behind {path}, so this change awaits their review."


def remarks_on(root: Path, path: str, data: bytes, occasion: str) -> list[str]:
    """What is false or lapsed. A test that outlasts the wait still stores what it finds."""
    answer: SimpleQueue[list[str]] = SimpleQueue()
    Thread(target=lambda: answer.put(_tested(root, path, data, occasion)), daemon=True).start()
    try:
        return answer.get(timeout=LONGEST_WAIT)
    except Empty:
        return [f"Not tested: that takes over {LONGEST_WAIT} seconds. Split it into shorter notes."]


def _tested(root: Path, path: str, data: bytes, occasion: str) -> list[str]:
    """The note is safe by now, so no fault here fails the command."""
    try:
        with _OneNote(root, path) as project:
            history = project.note_history
            if not history or history.listing.notes.get(path) != data:
                return ["Not tested: another writer has changed it since. View it again."]
            return list(dict.fromkeys(_remarks(project, path, occasion)))
    except RetestError as fault:
        return [f"Not tested: {fault}"]
    except Exception:
        log.exception("%s could not be tested", path)
        return ["Not tested: retest failed, and has logged why."]


def _remarks(project: Project, path: str, occasion: str) -> Iterator[str]:
    # Before the `Recheck`, which would leave out the claims that a fixed command answers.
    findings = [each for each in project.findings if each.path == path]
    tested = Recheck(project, paths=[path]).within(_FOR_CHECKS)
    tested.record(occasion)
    kept = {claim for state in tested.states for claim in state.excused}
    for each in (each for each in findings if each.fails):
        anyway = " A person has chosen to keep it." if each.claim in kept else ""
        said = f'{each.result.capitalize()}, at line {each.line}: "{echo(each.claim)}"'
        yield f"{said}: {each.detail}.{anyway}"
    for state in tested.states:
        yield from _of_its_check(state, tested)
    yield from (f"Not tested: {each}" for each in project.problems if each.path == path)
    for fault in project.config.problems[:1]:
        yield f"Not tested in full, until the user mends this: {fault}"


def _of_its_check(state: State, tested: Recheck) -> Iterator[str]:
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
