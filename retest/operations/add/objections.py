"""What a draft may not do, whatever its id and however it quotes its rule."""

import re
from collections.abc import Iterator

from msgspec.structs import replace
from rapidfuzz.fuzz import partial_ratio

from retest.checks.runner import Runner
from retest.language.kinds import guess_kind
from retest.language.languages import language_of
from retest.model.directive import Directive, Kind
from retest.model.errors import RetestError
from retest.model.evidence import Method, Outcome
from retest.model.status import Standing, State, assess
from retest.operations.add.draft import Draft
from retest.operations.project import Project
from retest.probes import Reach, observe_all

_SAME_WORDS = 90  # how alike, of 100, the shorter text must be to a part of the longer
_COMPARED = 500  # characters
_WRONG_GUESS = "if that guess is wrong, a person can give its kind, with `retest add --kind`"


def ensure_harmless(project: Project, draft: Draft) -> None:
    """Raises, before anything runs, unless an irreversible rule would stay irreversible."""
    directive = draft.directive
    if directive.kind is Kind.IRREVERSIBLE or _only_looks(directive):
        return
    for other in project.directives:
        if other.kind is not Kind.IRREVERSIBLE or (other.guess and draft.overrules_guess):
            continue
        if other.id == draft.id or _overlap(directive, other) or _alike(directive, other):
            remedy = f" ({other.guess}); {_WRONG_GUESS}" if other.guess else ""
            raise RetestError(f"{other.id} is irreversible, so nothing may run for it{remedy}")
    words = f"{directive.rule} {directive.reason or ''}"
    kind, why = guess_kind(words, language_of(words))
    if kind is Kind.IRREVERSIBLE and not draft.overrules_guess:
        cause = f"{draft.id} reads as irreversible, so nothing may run for it ({why})"
        raise RetestError(f"{cause}; {_WRONG_GUESS}")


def _only_looks(directive: Directive) -> bool:
    """A claim that runs nothing takes no rule's place, and does no more than the audit does."""
    check = directive.check
    runs = check.violation or check.lapses_after or check.has_command_probe
    return directive.is_claim and not runs


def left_to_a_person(project: Project, draft: Draft, runner: Runner | None = None) -> str | None:
    """Why saving this draft would amount to a decision, if it would.

    With a `runner`, a check that it revises is run in full, commands and all.
    """
    for state in () if draft.amends else _displaced(project, draft):
        if cause := _objection(project, draft, state, runner):
            remedy = f"that is for a person to change, by editing {draft.file}"
            if state.directive.id != draft.id and "check" in state.directive.by_agent:
                remedy = "an agent can revise it under that id"
            elif draft.is_new and state.directive.guards and state.directive.guess:
                remedy = "to give it a check, use that id and leave out its words"
            return f"{state.directive.id} {cause}; {remedy}"
    return None


def _objection(project: Project, draft: Draft, state: State, runner: Runner | None) -> str | None:
    old, new = state.directive, draft.directive
    is_revised = draft.revises and old.id == new.id
    if old.declared_in and old.check and not (old.recipe or is_revised):
        return f"already has a check in {old.declared_in}"
    # A header that has only guards loses nothing to an entry.
    is_joined = old.guards and old.guess and old.source and old.source.path == old.declared_in
    is_moved = old.declared_in != draft.file and not is_joined
    if old.declared_in and ((draft.is_new and not is_revised) or is_moved):
        return f"is already in {old.declared_in}"
    if old.guards and is_revised and _words(old) != _words(new):
        return "has a guard, which this entry would put under other words"
    is_elsewhere = not _overlap(old, new) if old.source else is_revised and not old.trouble
    if draft.is_new and old.id == new.id and (is_elsewhere or old.is_claim != new.is_claim):
        return f"is the id of another {old.noun}"
    if state.standing is not Standing.UNCONFIRMED:
        return f"was {state.standing} as it stands"
    # A false claim stays with its id, whatever the check.
    if any(old.id != new.id or not lapse.evidence.claim for lapse in state.lapses):
        return "has an open lapse, which this entry would close"
    check = "derived check" if old.recipe else "check"
    if old.check and not (new.check or draft.overrules_guess or new.kind is Kind.IRREVERSIBLE):
        return f"has a {check}, which this entry would remove"
    may_run = is_revised and old.testable and new.kind is not Kind.IRREVERSIBLE
    if _check_fails(project, old) or (runner and may_run and _fails_when_run(runner, old)):
        return f"has a {check} that says lapsed, which this entry would hide"
    return None


def _displaced(project: Project, draft: Draft) -> Iterator[State]:
    """The rules whose place the draft would take."""
    new = draft.directive
    states = project.states()
    for state in states:
        old = state.directive
        if old.id == new.id:
            yield state
        elif old.is_claim or new.is_claim:
            if old.is_claim == new.is_claim and _words(old) == _words(new) and _overlap(old, new):
                yield state
        elif old.declared_in or state.retired:
            # Two entries may share a paragraph, each with words of its own.
            elsewhere = old.source and new.source and not _overlap(old, new)
            if not elsewhere and (_words(old) in _words(new) or _words(new) in _words(old)):
                yield state
        elif _overlap(old, new):
            yield state
    if all(state.directive.id != new.id for state in states):
        # An id that was once in use brings its history with it.
        past = Directive(id=new.id, rule=new.rule, kind=new.kind, is_claim=new.is_claim)
        decisions = [each for each in project.decisions if each.directive == new.id]
        yield assess(past, project.ledger.history(new.id), decisions)


def _check_fails(project: Project, directive: Directive) -> bool:
    """Looked at now, since no sweep may have run yet."""
    shared = {Reach.REPOSITORY, Reach.CLOCK}
    probes = [p for p in directive.check.holds_while if {leaf.reach for leaf in p.leaves} <= shared]
    return bool(probes) and observe_all(probes, project.repo).outcome is Outcome.LAPSED


def _fails_when_run(runner: Runner, directive: Directive) -> bool:
    check = directive.check
    parts = {Method.PREDICATE: check.holds_while, Method.VIOLATION: check.violation}
    runnable = replace(directive, trouble=None)  # or to reword its line first would get round this
    seen = (runner.test(runnable, method) for method, part in parts.items() if part)
    return any(each and each.outcome is Outcome.LAPSED for each in seen)


def _overlap(one: Directive, other: Directive) -> bool:
    return bool(one.source and other.source and one.source.overlaps(other.source))


def _alike(one: Directive, other: Directive) -> bool:
    words, others = _words(one), _words(other)
    if words in others or others in words:
        return True
    return partial_ratio(words[:_COMPARED], others[:_COMPARED]) >= _SAME_WORDS


def _words(directive: Directive) -> str:
    """Without case or punctuation, and padded so that only whole words are found in it."""
    words = re.findall(r"[^\W_]+", directive.rule.casefold()) or [directive.rule]
    return f" {' '.join(words)} "
