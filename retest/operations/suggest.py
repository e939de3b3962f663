"""Entries for the rules that have no check written, or no guard. Nothing is run."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from retest.config.editing import save_entry
from retest.derive.guards import GuardOffers
from retest.derive.pairs import pair_for
from retest.model.config import is_entry_file
from retest.model.directive import Directive, Kind
from retest.model.errors import RetestError
from retest.model.guard import guards_in_words, written_guards
from retest.model.status import State
from retest.operations.add.quoting import file_for, quoting_keys
from retest.operations.decide import guard_proposals
from retest.operations.job import NOBODY, Listener, Location
from retest.operations.project import Project
from retest.store.folder import edit_lock

_PAIR_NOTE = "the two commands are guessed from its words, so read them before you accept"

_Part = tuple[dict[str, Any], str]  # some keys of an entry, and why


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
        suggester = _Suggester(project)
        found = suggester.for_named(ids) if ids else suggester.for_all()
        for each in found.suggestions if accept else ():
            with edit_lock(location.root):
                save_entry(location.root, each.id, each.entry, each.file)
                guard_proposals.forget(project, each.id)
    return found


class _Suggester:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._offers = GuardOffers([*project.rulebook.documents.values()], project.tree)
        self._proposed = guard_proposals.pending(project)

    def for_all(self) -> SuggestResult:
        suggestions, left_out = [], []
        for state in self._project.states():
            try:
                if not state.retired and (suggestion := self._suggestion(state)):
                    suggestions.append(suggestion)
            except RetestError as error:
                left_out.append(str(error))
        return SuggestResult(suggestions, left_out)

    def for_named(self, ids: Sequence[str]) -> SuggestResult:
        suggestions = []
        for state in self._project.states_of(map(self._project.find, ids)):
            if (suggestion := self._suggestion(state)) is None:
                directive = state.directive
                raise RetestError(f"nothing to suggest for {directive.id}: {_why_none(directive)}")
            suggestions.append(suggestion)
        return SuggestResult(suggestions, [])

    def _suggestion(self, state: State) -> Suggestion | None:
        directive = state.directive
        parts = [part for part in (_check_for(directive), self._guard_for(state)) if part]
        if not parts:
            return None
        keys = {} if directive.declared_in else quoting_keys(self._project, directive)
        file = directive.declared_in or file_for(self._project, keys)
        for part, _ in parts:
            keys |= part
        return Suggestion(directive.id, "; ".join(why for _, why in parts), file, keys)

    def _guard_for(self, state: State) -> _Part | None:
        if guard_proposals.why_closed(state):
            return None
        if state.directive.id in self._proposed:
            guards, why = self._proposed[state.directive.id]
            said = f"an agent proposes a guard that {guards_in_words(guards)}, and says: {why}"
        else:
            guards = self._offers.for_rule(state.directive)
            said = f"its words suggest a guard that {guards_in_words(guards)}"
        return ({"guard": written_guards(guards)}, said.rstrip(".")) if guards else None


def _check_for(directive: Directive) -> _Part | None:
    # An entry in a memory's front matter is left to its author.
    editable = directive.declared_in is None or is_entry_file(directive.declared_in)
    if directive.guess is None or directive.trouble or not editable:
        return None
    check = replace(directive.check, violation=pair_for(directive))
    if not check:
        return None
    keys = {"family": directive.family} if directive.family else {}
    reasons = (directive.recipe and directive.guess, check.violation and _PAIR_NOTE)
    return keys | check.written(), "; ".join(reason for reason in reasons if reason)


def _why_none(directive: Directive) -> str:
    if directive.kind is Kind.IRREVERSIBLE and not directive.guards:
        return "it is irreversible, so nothing may run for it, and no guard fits its words"
    if directive.declared_in:
        return f"it has an entry in {directive.declared_in}; edit it there"
    return "no recipe fits its words; `retest add` takes a check of your own"
