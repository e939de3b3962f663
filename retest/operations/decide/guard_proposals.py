"""Guards that an agent has proposed. `suggest` lists them, and only a person arms one."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from retest.config.guards import read_guards
from retest.model.config import is_entry_file
from retest.model.directive import Directive, digest
from retest.model.errors import RetestError
from retest.model.guard import Guard
from retest.model.status import State
from retest.model.tables import Invalid
from retest.operations.add.draft import ensure_writable
from retest.operations.add.quoting import quoting_keys
from retest.operations.decide.proposals import (
    cleaned_why,
    ensure_store_is_untracked,
    is_store_tracked,
)
from retest.operations.job import Location
from retest.operations.project import Project
from retest.store.folder import edit_lock
from retest.store.proposals import GuardProposal, read_guard_proposals, write_guard_proposals

Pending = dict[str, tuple[tuple[Guard, ...], str]]  # by id: the guards, and the agent's why


def propose(
    location: Location,
    id: str,
    tables: list[dict[str, Any]],
    why: str,
    vet: Callable[[Directive, Guard], None],
) -> Directive:
    """Store them in place of any earlier proposal, and return the rule as it would be."""
    why = cleaned_why(why)
    ensure_writable(id, {"guard": tables})
    guards = read_guards(tables, ("guard",))
    with location.load() as project:
        state = project.state_of(id)
        rule = state.directive
        if cause := why_closed(state):
            raise RetestError(f"{rule.id} takes no proposal for a guard: {cause}")
        if not rule.declared_in:
            quoting_keys(project, rule)  # it raises if no entry could be written
        for guard in guards:
            vet(rule, guard)
        ensure_store_is_untracked(project)
        proposal = GuardProposal(guards=[g.written() for g in guards], why=why, basis=_basis(rule))
        with edit_lock(project.root):
            stored = read_guard_proposals(project.root)
            write_guard_proposals(project.root, stored | {rule.id: proposal})
    return replace(rule, guards=guards)


def pending(project: Project) -> Pending:
    """Those whose rule still has no guard, and the words that it had."""
    stored, found = read_guard_proposals(project.root), Pending()
    for state in project.states() if stored and not is_store_tracked(project) else ():
        proposal = stored.get(id := state.directive.id)
        if proposal and not why_closed(state) and proposal.basis == _basis(state.directive):
            with suppress(Invalid):
                found[id] = read_guards(proposal.guards, ("guard",)), proposal.why
    return found


def forget(project: Project, id: str) -> None:
    """Once accepted, so that it does not come back if the person takes the guard out.

    The caller holds the edit lock.
    """
    stored = read_guard_proposals(project.root)
    if id in stored and not is_store_tracked(project):
        del stored[id]
        write_guard_proposals(project.root, stored)


def why_closed(state: State) -> str | None:
    """Why no guard may be offered for it."""
    rule = state.directive
    if rule.is_claim:
        return "it is a claim, which orders nothing"
    if state.retired:
        return f"it is {state.standing}"
    if rule.guards:
        return "it has one, which only a person may change"
    if rule.declared_in and not is_entry_file(rule.declared_in):
        return f"its entry is in the header of {rule.declared_in}, which is left to its author"
    return rule.trouble


def _basis(rule: Directive) -> str:
    """Without its check, which the same agent may be about to write."""
    return digest([rule.source.path, rule.text] if rule.source else rule.rule)
