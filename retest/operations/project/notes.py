"""In the memory tool's folder each version of each file is one rule, whatever it says."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from retest.model.config import Entry, is_entry_file
from retest.model.decision import Action, Decision
from retest.model.directive import Directive, Kind
from retest.model.document import Document
from retest.model.errors import StorageError
from retest.operations.project.note_history import NoteHistory
from retest.store.versions import recall
from retest.system.text import decode

_KINDS = (Kind.IRREVERSIBLE, Kind.VIOLATION, Kind.CHECKABLE, Kind.PREFERENCE)  # the first wins


def following_renames(entries: Sequence[Entry], history: NoteHistory) -> tuple[Entry, ...]:
    """A note's entry goes with it, though the model may not edit retest.toml."""
    paths = {id: path for path, id in history.present.items()}
    return tuple(replace(e, source=paths.get(e.directive.id, e.source)) for e in entries)


def as_notes(
    directives: Sequence[Directive], documents: Mapping[str, Document], history: NoteHistory
) -> list[Directive]:
    """The entries in retest.toml, and then a note in place of the rules in each file."""
    present = history.present
    inside: dict[str, list[Directive]] = defaultdict(list)
    listed: dict[str, Directive] = {}
    for each in directives:
        if not is_entry_file(each.declared_in) and each.source and each.source.path in present:
            inside[each.source.path].append(each)
        else:
            listed[each.id] = each
    for path, id in present.items():
        if id in listed:
            listed[id] = replace(listed[id], file=history.versions[id])
        elif path in documents:
            listed[id] = _note(id, documents[path], inside[path], history)
    return list(listed.values())


def with_earlier_versions(directives: Sequence[Directive], history: NoteHistory) -> list[Directive]:
    """What is in no file has no check, though it keeps the name of any entry that it had."""
    listed = {each.id: each for each in directives}
    present = set(history.present.values())
    for id in history.versions:
        if id not in present or id not in listed:
            entry = listed[id].declared_in if id in listed else None
            listed[id] = replace(_bare(id, history), declared_in=entry)
    return list(listed.values())


def as_it_was(
    root: Path, directives: Sequence[Directive], decisions: Mapping[str, Sequence[Decision]]
) -> Iterator[Directive]:
    """Without the notes that were yet to be written, and with the others where they then stood."""
    for each in directives:
        if each.file is None:
            yield each
        elif files := [decision.file for decision in decisions[each.id] if decision.file]:
            source = each.source and replace(each.source, path=files[-1].path)
            yield with_text(root, replace(each, file=files[-1], source=source))


def with_text(root: Path, directive: Directive) -> Directive:
    """An earlier version's whole text is read only when it is wanted."""
    if directive.file and not directive.text:
        with suppress(StorageError):
            return replace(directive, text=decode(recall(root, directive.file.digest)))
    return directive


def _bare(id: str, history: NoteHistory) -> Directive:
    written = (each for each in history.decisions_on(id) if each.action is Action.WRITE)
    return Directive(
        id=id,
        rule=history.opening(id),
        kind=Kind.CHECKABLE,
        guess="it is a note, which may say what can be tested",
        file=history.versions[id],
        by_agent=("text",) if any(each.by_model for each in written) else (),
    )


def _note(id: str, document: Document, rules: list[Directive], history: NoteHistory) -> Directive:
    note = _bare(id, history)
    note = replace(note, source=note.place, text=document.text)
    if not rules:
        return note
    rule = min(rules, key=lambda rule: (not rule.declared_in, _KINDS.index(rule.kind)))
    note = replace(note, kind=rule.kind, guess=rule.guess, reason=rule.reason)
    if not rule.declared_in:
        return note
    return replace(
        note,
        check=rule.check,
        trouble=rule.trouble,
        declared_in=rule.declared_in,
        by_agent=(*note.by_agent, "check") if note.by_agent and rule.check else note.by_agent,
    )
