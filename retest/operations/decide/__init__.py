"""The four decisions. A rule's text is always in its file, in the record, or in both."""

import getpass
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

from msgspec import Struct

from retest.instructions.fragments import Searchable
from retest.model.config import LOCAL_FILE
from retest.model.decision import Action, Decision, retirements
from retest.model.directive import Directive
from retest.model.errors import RetestError
from retest.model.evidence import Outcome
from retest.model.output import printable
from retest.model.status import Standing, State
from retest.operations.decide.edits import Edit, removal, restoration
from retest.operations.job import NOBODY, Listener, Location
from retest.operations.project import Project
from retest.operations.project.claims import claims_by_rule
from retest.operations.project.retired import snapshot
from retest.probes import Reach, observe_all
from retest.store.decisions import SHARED, Log
from retest.store.folder import edit_lock
from retest.system.git import GitError, git
from retest.system.stamps import machine_name, new_id, now

LONGEST_NOTE = 10_000  # characters


class Decided(Struct, frozen=True):
    decision: Decision
    edits: Sequence[Edit]
    recorded_in: list[str]  # the names of the logs
    is_ignored: bool  # it went to the shared log, and git ignores that

    @property
    def is_shared(self) -> bool:
        return SHARED in self.recorded_in


class DecisionResult(Struct, frozen=True):
    decided: Decided
    state: State | None  # afterwards; None if no rule has its id any more


def decide(
    location: Location,
    action: Action,
    id: str,
    note: str | Callable[[], str],
    by: str | None = None,
    listener: Listener = NOBODY,
) -> DecisionResult:
    """`by` is the rule that supersedes. A `note` that is a function is asked once ids are found."""
    with location.read(listener) as project:
        (state,) = project.states_of([project.find(id)])
        if action is Action.SUPERSEDE:
            (heir,) = project.states_of([project.find(by or "")])
            decided = supersede(project, state, _words_of(note), heir)
        else:
            act = {Action.CONFIRM: confirm, Action.WITHDRAW: withdraw, Action.REINSTATE: reinstate}
            decided = act[action](project, state, _words_of(note))
    with location.reload() as edited:
        states = {each.directive.id: each for each in edited.states()}
    return DecisionResult(decided, states.get(decided.decision.directive))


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
    decision = _decision(
        project,
        directive,
        Action.CONFIRM,
        note,
        fingerprints=tuple(sorted(fingerprints)),
        claims=tuple(sorted(claims)),
        held_on=machine_name() if _holds_on_this_machine(state) else None,
    )
    return _recorded(project, decision, [_log_for(project, directive)])


def withdraw(project: Project, state: State, note: str) -> Decided:
    directive = state.directive
    if state.standing is Standing.WITHDRAWN and not state.current:
        raise RetestError(f"{directive.id} is already withdrawn")
    if directive.source is None:
        _ensure_gone(project, directive)
    edits, cuts = removal(project, directive, directive.source) if directive.source else ([], [])
    log = _log_for(project, directive, (cut.path for cut in cuts))
    was = snapshot(directive, shared=log is project.logs.shared)
    decision = _decision(project, directive, Action.WITHDRAW, note, cuts=tuple(cuts), was=was)
    return _recorded(project, decision, [log], edits)


def reinstate(project: Project, state: State, note: str) -> Decided:
    directive, logs = state.directive, project.logs
    undone = retirements(state.decisions)
    if not undone:
        raise RetestError(f"{directive.id} is neither withdrawn nor superseded")
    cuts = [(cut, logs.holding(each) is logs.shared) for each in undone for cut in each.cuts]
    declared = any(entry.directive.id == directive.id for entry in project.config.entries)
    if not (cuts or declared or directive.source):
        cause = f"{directive.id} was taken out by hand, so there is no text to put back"
        raise RetestError(f"{cause}; write it into its file first")
    undoes = tuple(each.id for each in undone)
    decision = _decision(project, directive, Action.REINSTATE, note, undoes=undoes)
    told = list(dict.fromkeys(map(logs.holding, undone)))
    return _recorded(project, decision, told, restoration(project, cuts))


def supersede(project: Project, state: State, note: str, by: State) -> Decided:
    directive = state.directive
    if by.directive.id == directive.id:
        raise RetestError(f"{directive.id} can't supersede itself")
    if by.retired:
        raise RetestError(f"{by.directive.id} is itself {by.standing}; name a current rule")
    # An id spells out the start of its rule, so a personal one must not reach git either.
    personal = _log_for(project, by.directive) is project.logs.personal
    log = project.logs.personal if personal else _log_for(project, directive)
    was = snapshot(directive, shared=log is project.logs.shared)
    decision = _decision(project, directive, Action.SUPERSEDE, note, by=by.directive.id, was=was)
    return _recorded(project, decision, [log])


def _words_of(note: str | Callable[[], str]) -> str:
    return note if isinstance(note, str) else note()


def _recorded(
    project: Project, decision: Decision, logs: Sequence[Log], edits: Sequence[Edit] = ()
) -> Decided:
    """Text is written to its new home first. A crash between leaves a rule that needs review."""
    root = project.root
    record_first = decision.action is Action.WITHDRAW
    with edit_lock(root):
        for edit in edits:
            edit.ensure_possible(root)
        for edit in () if record_first else edits:
            edit.apply(root)
        for log in logs:
            project.logs.append(decision, log)
        for edit in edits if record_first else ():
            edit.apply(root)
    is_ignored = project.logs.shared in logs and bool(project.tree.ignored([SHARED]))
    return Decided(decision, edits, [log.name for log in logs], is_ignored)


def _decision(
    project: Project, directive: Directive, action: Action, note: str, **fields: Any
) -> Decision:
    note = printable(note).strip()
    if not note or len(note) > LONGEST_NOTE:
        raise RetestError(f"the note must say why, in at most {LONGEST_NOTE:,} characters")
    time = now()
    return Decision(
        id=new_id(),
        time=time,
        placed=project.placed(directive, time),
        directive=directive.id,
        action=action,
        who=printable(_who(project)),
        note=note,
        rule=directive.rule,
        **fields,
    )


def _who(project: Project) -> str:
    with suppress(GitError):
        if name := os.environ.get("GIT_AUTHOR_NAME") or git(project.root, "config", "user.name"):
            return name
    with suppress(KeyError, OSError):  # a container may run as a user who has no name
        return getpass.getuser()
    return "unknown"


def _log_for(project: Project, directive: Directive, paths: Iterable[str] = ()) -> Log:
    """What is said of a file that git does not share must not reach git either."""
    logs = project.logs
    if directive.source:
        personal = bool(project.tree.local([directive.source.path, *paths]))
    else:
        earlier = (each for each in logs.personal.decisions.values() if each.cuts or each.was)
        retired_here = any(each.directive == directive.id for each in earlier)
        personal = retired_here or directive.declared_in == LOCAL_FILE
    return logs.personal if personal else logs.shared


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
