"""Entries for the rules that have no check written. Nothing is run."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from retest.config.editing import save_entry
from retest.derive.pairs import pair_for
from retest.model.config import is_entry_file
from retest.model.directive import Directive, Kind
from retest.model.errors import RetestError
from retest.operations.add.quoting import file_for, quoting_keys
from retest.operations.job import NOBODY, Listener, Location
from retest.operations.project import Project
from retest.store.folder import edit_lock

_PAIR_NOTE = "the two commands are guessed from its words, so read them before you accept"


class Suggestion(Struct, frozen=True):
    id: str
    why: str
    file: str
    entry: dict[str, Any]


class SuggestResult(Struct, frozen=True):
    suggestions: list[Suggestion]
    left_out: list[str]  # for each rule that no entry can quote, why


def suggest(
    location: Location, ids: Sequence[str] = (), accept: bool = False, listener: Listener = NOBODY
) -> SuggestResult:
    """For the rules named, or for all. With `accept`, their entries are written."""
    if accept and not ids:
        raise RetestError("--accept needs the id of each entry; `retest suggest` lists them")
    with location.read(listener) as project:
        found = SuggestResult(_named(project, ids), []) if ids else _all(project)
    for each in found.suggestions if accept else ():
        with edit_lock(location.root):
            save_entry(location.root, each.id, each.entry, each.file)
    return found


def _all(project: Project) -> SuggestResult:
    suggestions, left_out = [], []
    for state in project.states():
        try:
            if not state.retired and (suggestion := _suggestion(project, state.directive)):
                suggestions.append(suggestion)
        except RetestError as error:
            left_out.append(str(error))
    return SuggestResult(suggestions, left_out)


def _named(project: Project, ids: Sequence[str]) -> list[Suggestion]:
    suggestions = {}
    for directive in map(project.find, ids):
        suggestion = _suggestion(project, directive)
        if suggestion is None:
            raise RetestError(f"nothing to suggest for {directive.id}: {_why_none(directive)}")
        suggestions[directive.id] = suggestion
    return list(suggestions.values())


def _suggestion(project: Project, directive: Directive) -> Suggestion | None:
    # An entry in a memory's front matter is left to its author.
    editable = directive.declared_in is None or is_entry_file(directive.declared_in)
    if directive.guess is None or directive.trouble or not editable:
        return None
    check = replace(directive.check, violation=pair_for(directive))
    if not check:
        return None
    keys = {} if directive.declared_in else quoting_keys(project, directive)
    keys |= {"family": directive.family} if directive.family else {}
    reasons = (directive.recipe and directive.guess, check.violation and _PAIR_NOTE)
    why = "; ".join(reason for reason in reasons if reason)
    file = directive.declared_in or file_for(project, keys)
    return Suggestion(directive.id, why, file, keys | check.written())


def _why_none(directive: Directive) -> str:
    if directive.kind is Kind.IRREVERSIBLE:
        return "it is irreversible, so nothing may run for it"
    if directive.declared_in:
        return f"it has an entry in {directive.declared_in}; edit it there"
    return "no recipe fits its words; `retest add` takes a check of your own"
