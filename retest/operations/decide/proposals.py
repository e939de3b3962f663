"""An agent's mending of a line that needs review. It waits for a person, who alone applies it."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct, to_builtins

from retest.model.directive import Directive, digest, plain
from retest.model.errors import RetestError, StorageError
from retest.model.evidence import Outcome
from retest.model.output import printable
from retest.model.status import State
from retest.operations.add.vetting import Verdict
from retest.operations.decide.edits import Edit, diff_of
from retest.operations.decide.plan import DecisionPlan
from retest.operations.decide.removing import removal
from retest.operations.job import Location
from retest.operations.project import Project
from retest.store.folder import edit_lock
from retest.store.proposals import NAME, Proposal, read_proposals, write_proposals

LONGEST_WHY = 1_000  # characters


class Proposed(Struct, frozen=True):
    id: str
    diff: str  # what accepting it would change
    warnings: tuple[str, ...] = ()  # from vetting the check that it would have


def propose(
    location: Location, id: str, text: str, check: dict[str, Any] | None, why: str
) -> Proposed:
    """Store a proposal, in place of any earlier one. An empty `text` proposes withdrawing it.

    The keys in `check` take the place of those in its check. No other file is touched.
    """
    why = cleaned_why(why)
    with location.load() as project:
        state = project.state_of(id)
        directive = state.directive
        if not state.awaits_review:
            now = state.standing if state.retired else state.status.label
            raise RetestError(f"{directive.id} does not need review (it is {now}), so leave it be")
        ensure_store_is_untracked(project)
        keys = to_builtins(check) if check else None
        proposal = Proposal(text=text.strip(), check=keys, why=why, basis=_basis(directive))
        if proposal.text:
            plan = DecisionPlan(project, state, proposal.text, keys, by_agent=True)
            verdict = _verdict_that_holds(plan)
            edits: Sequence[Edit] = plan.edits
        else:
            try:
                edits, verdict = edits_for(project, state, proposal), None
            except RetestError as error:  # its remedy is for a person
                raise RetestError(f"{error} You can propose new words instead.") from None
        with edit_lock(project.root):
            write_proposals(project.root, read_proposals(project.root) | {directive.id: proposal})
    return Proposed(directive.id, diff_of(edits), verdict.warnings if verdict else ())


def pending(project: Project) -> dict[str, Proposal]:
    """By id, those whose rule still needs review, with the line and the check that it had."""
    stored = read_proposals(project.root)
    if not stored or is_store_tracked(project):
        return {}
    return {
        id: stored[id]
        for state in project.states()
        if (id := state.directive.id) in stored
        and state.awaits_review
        and stored[id].basis == _basis(state.directive)
    }


def edits_for(project: Project, state: State, proposal: Proposal) -> Sequence[Edit]:
    """What accepting it would change. Nothing is run."""
    if proposal.text:
        return DecisionPlan(project, state, proposal.text, proposal.check, by_agent=True).edits
    if proposal.check:
        raise RetestError("an empty text proposes withdrawing it, and that takes no check")
    return removal(project, state.directive).edits


def _verdict_that_holds(plan: DecisionPlan) -> Verdict | None:
    """None if it would have no check."""
    new = plan.own.new
    for finding in plan.supposed.false_claims(new):
        if plain(finding.claim) in plain(new.rule) or not new.check:
            raise RetestError(f"the line would still be false: {finding.detail}")
    if not new.testable:
        return None
    verdict = plan.vetted()
    for trial in verdict.trials:
        if trial.seen.outcome is Outcome.LAPSED and not trial.proof:
            remedy = "give a check that holds for the new words"
            raise RetestError(f"its check would say lapsed: {trial.seen.detail}; {remedy}")
    return verdict


def _basis(directive: Directive) -> str:
    return digest(
        [directive.source and directive.source.path, directive.text, directive.fingerprint]
    )


def cleaned_why(why: str) -> str:
    why = printable(why).strip()
    if not why or len(why) > LONGEST_WHY:
        raise RetestError(f"say why, in at most {LONGEST_WHY:,} characters")
    return why


def ensure_store_is_untracked(project: Project) -> None:
    if is_store_tracked(project):
        remedy = f"the user can run `git rm --cached {NAME}`"
        raise StorageError(f"git tracks {NAME}, so anyone could have written it; {remedy}")


def is_store_tracked(project: Project) -> bool:
    """Or may be, where git will not say."""
    tree = project.tree
    tracked = tree.index.tracked if tree.index else ()
    return bool(tree.refusal) or any(path.casefold() == NAME for path in tracked)
