"""The decisions. A rule's text is always in its file, in the record, or in both."""

import os
from collections.abc import Callable, Container, Mapping, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from retest.instructions.fragments import Searchable
from retest.model.decision import Action, Decision, amendments, retirements
from retest.model.directive import Directive
from retest.model.errors import RetestError
from retest.model.evidence import Outcome
from retest.model.guard import guards_in_words
from retest.model.status import Standing, State
from retest.operations.decide.amending import amend, undoing
from retest.operations.decide.notes import confirm_note, reinstate_note, withdraw_note
from retest.operations.decide.recording import Decided, log_for, new_decision, recorded
from retest.operations.decide.removing import removal, restoration
from retest.operations.decide.retesting import retest_amended
from retest.operations.job import NOBODY, Listener, Location
from retest.operations.project import Project
from retest.operations.project.claims import claims_by_rule
from retest.operations.project.retired import snapshot
from retest.probes import Reach, observe_all
from retest.store.proposals import Proposal
from retest.system.stamps import machine_name


class DecisionResult(Struct, frozen=True):
    decided: Decided
    state: State | None  # afterwards; None if no rule has its id any more
    broken: Sequence[Directive] = ()  # the entries that can no longer be tested


def decide(
    location: Location,
    action: Action,
    id: str,
    note: str | Callable[[], str],
    by: str | None = None,
    listener: Listener = NOBODY,
    *,
    text: str | None = None,
    check: Mapping[str, Any] | None = None,
) -> DecisionResult:
    """`by` is the rule that supersedes; `text` and `check` are an amendment's.

    A `note` that is a function is asked once ids are found.
    """
    with location.read(listener) as project:
        state = project.state_of(id)
        sound = {each.id for each in project.directives if not each.trouble}
        if action is Action.SUPERSEDE:
            heir = project.state_of(by or "")
            decided = supersede(project, state, _words_of(note), heir)
        elif action is Action.AMEND:
            decided = amend(project, state, _words_of(note), text, check)
        else:
            act = {Action.CONFIRM: confirm, Action.WITHDRAW: withdraw, Action.REINSTATE: reinstate}
            decided = act[action](project, state, _words_of(note))
    return aftermath(location, decided, sound)


def aftermath(location: Location, decided: Decided, sound: Container[str]) -> DecisionResult:
    """Re-test what was amended, and see how things stand. `sound` had no trouble before."""
    if decided.decision.action is Action.AMEND:
        retest_amended(location, decided)
    with location.reload() as edited:
        states = {each.directive.id: each for each in edited.states()}
    current = (state.directive for state in states.values() if not state.retired)
    broken = [each for each in current if each.trouble and each.id in sound]
    return DecisionResult(decided, states.get(decided.decision.directive), broken)


def confirm(project: Project, state: State, note: str) -> Decided:
    """Keep a rule. This answers the lapses that there are now, here or on any other machine."""
    directive = state.directive
    if state.retired:
        raise RetestError(f"{directive.id} is {state.standing}; `retest reinstate` it first")
    lapses = [lapse.evidence for lapse in state.lapses]
    fingerprints = {lapse.fingerprint for lapse in lapses if not lapse.claim}
    if directive.testable and not _holds_in_every_clone(project, directive):
        fingerprints.add(directive.fingerprint)
    findings = claims_by_rule(project, [directive]).get(directive.id, [])
    claims = {lapse.claim for lapse in lapses if lapse.claim}
    claims.update(finding.claim for finding in findings if finding.fails)
    decision = new_decision(
        project,
        directive,
        Action.CONFIRM,
        note,
        fingerprints=tuple(sorted(fingerprints)),
        claims=tuple(sorted(claims)),
        held_on=machine_name() if _holds_on_this_machine(state) else None,
    )
    if directive.file:
        return confirm_note(project, decision)
    return recorded(project, [decision], [log_for(project, directive)])


def withdraw(project: Project, state: State, note: str) -> Decided:
    directive = state.directive
    if state.standing is Standing.WITHDRAWN and not state.current:
        raise RetestError(f"{directive.id} is already withdrawn")
    if directive.file:
        return withdraw_note(project, directive.id, note)
    if directive.source is None:
        _ensure_gone(project, directive)
    out = removal(project, directive)
    log = log_for(project, directive, (cut.path for cut in out.cuts))

    def withdrawal(of: Directive, **fields: Any) -> Decision:
        was = snapshot(of, shared=log is project.logs.shared)
        return new_decision(project, of, Action.WITHDRAW, note, was=was, **fields)

    decision = withdrawal(directive, cuts=tuple(out.cuts))
    along = [withdrawal(claim, along_with=decision.id) for claim in out.claims]
    return recorded(project, [decision, *along], [log], out.edits)


def reinstate(project: Project, state: State, note: str) -> Decided:
    """Undo its retirement, or else its latest amendment, with all that went along with that."""
    directive, logs = state.directive, project.logs
    if directive.file and state.retired and not directive.source:
        return reinstate_note(project, directive.id, note)
    if not directive.file and any(each.file for each in state.decisions):
        remedy = "use `retest -C FOLDER`, with a folder that the tool has opened on this machine"
        raise RetestError(f"{directive.id} is a note of the memory tool's; {remedy}")
    own = retirements(state.decisions) or amendments(state.decisions)[-1:]
    if not own:
        raise RetestError(f"{directive.id} is neither withdrawn nor superseded, nor amended")
    leads = {each.along_with or each.id for each in own}
    standing = retirements if state.retired else amendments
    undone = [each for each in standing(project.decisions) if (each.along_with or each.id) in leads]
    if state.retired:
        cuts = [(cut, logs.holding(each) is logs.shared) for each in undone for cut in each.cuts]
        declared = any(entry.directive.id == directive.id for entry in project.config.entries)
        if not (cuts or declared or directive.source):
            cause = f"{directive.id} was taken out by hand, so there is no text to put back"
            raise RetestError(f"{cause}; write it into its file first")
        edits = restoration(project, cuts)
    else:
        edits = [edit for each in undone for edit in undoing(project, each)]
    decisions = [
        new_decision(project, each, Action.REINSTATE, note, undoes=undoes)
        for each in (
            directive,
            *(other for other in project.directives if other.id != directive.id),
        )
        if (undoes := tuple(d.id for d in undone if d.directive == each.id))
    ]
    return recorded(project, decisions, list(dict.fromkeys(map(logs.holding, undone))), edits)


def accept(
    project: Project, state: State, note: str, proposal: Proposal, text: str | None = None
) -> Decided:
    """Apply what an agent proposed, with a person's own `text` if any. Its check is vetted anew."""
    if words := text or proposal.text:
        return amend(project, state, note, words, proposal.check, by_agent=True)
    return withdraw(project, state, note)


def supersede(project: Project, state: State, note: str, by: State) -> Decided:
    directive = state.directive
    if by.directive.id == directive.id:
        raise RetestError(f"{directive.id} can't supersede itself")
    if by.retired:
        raise RetestError(f"{by.directive.id} is itself {by.standing}; name a current rule")
    # An id spells out the start of its rule, so a personal one must not reach git either.
    log, shared = log_for(project, directive), project.logs.shared
    if log is shared and log_for(project, by.directive) is not shared:
        log = project.logs.personal
    was = snapshot(directive, shared=log is project.logs.shared)
    decision = new_decision(project, directive, Action.SUPERSEDE, note, by=by.directive.id, was=was)
    ended = [guard for guard in directive.guards if guard not in by.directive.guards]
    remark = f"{by.directive.id} does not take over the guard that {guards_in_words(ended)}."
    return replace(recorded(project, [decision], [log]), remarks=[remark] if ended else [])


def _words_of(note: str | Callable[[], str]) -> str:
    return note if isinstance(note, str) else note()


def _holds_in_every_clone(project: Project, directive: Directive) -> bool:
    """Known only where the repository alone decides, and then by looking."""
    check = directive.check
    if {probe.reach for probe in check.leaves} - {Reach.CLOCK} != {Reach.REPOSITORY}:
        return False
    is_shared = not project.tree.local(probe.path for probe in check.leaves if probe.path)
    return is_shared and observe_all(check.holds_while, project.repo).outcome is Outcome.HOLDS


def _holds_on_this_machine(state: State) -> bool:
    here = machine_name()
    return {result.outcome for result in state.results if result.scope == here} == {Outcome.HOLDS}


def _ensure_gone(project: Project, directive: Directive) -> None:
    """A rule may have no place because its file is unread, or holds it twice."""
    rulebook = project.rulebook
    for entry in project.config.entries:
        if entry.directive.id != directive.id or not entry.source:
            continue
        real = os.path.realpath(project.root / os.path.expanduser(entry.source))
        document = rulebook.documents.get(real.removeprefix(f"{project.root}/"))
        if real in rulebook.untrusted or (document and Searchable(document).find(directive.rule)):
            raise RetestError(f"{directive.id} can't be taken out: {directive.trouble}")
