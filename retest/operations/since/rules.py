"""Whether it was the change that made a rule lapse, or made it impossible to test."""

from collections.abc import Iterator, Sequence
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from retest.checks.runner import Runner, usual_method
from retest.model.config import SHARED_FILE
from retest.model.directive import Directive, Kind
from retest.model.errors import CannotTell
from retest.model.evidence import Method, Observation, Outcome
from retest.model.finding import Finding
from retest.model.output import masked
from retest.model.status import State, Status
from retest.operations.project.claims import claims_by_rule
from retest.operations.since.base import Base
from retest.operations.when.past_commits import results_of_check, split_by_history


class Age(StrEnum):
    """The one that counts most against a change comes first."""

    NEW = "new"
    UNTOLD = "untold"  # it has lapsed, and could not be tested at the base
    OLD = "old"


class Trouble(Struct, frozen=True):
    state: State
    age: Age
    details: list[str]  # what is wrong, of that age
    ran_at_base: bool  # a command ran there, among today's tools and ignored files


class _Fault(Struct, frozen=True):
    age: Age
    detail: str
    ran_at_base: bool = False


def trouble_with(state: State, base: Base, made_false: Sequence[Finding]) -> Trouble:
    faults = list(_faults(state, base, made_false))
    age = min((fault.age for fault in faults), key=list(Age).index)
    telling = [fault for fault in faults if fault.age is age]
    details = list(dict.fromkeys(fault.detail for fault in telling))
    return Trouble(state, age, details, any(fault.ran_at_base for fault in telling))


def _faults(state: State, base: Base, made_false: Sequence[Finding]) -> Iterator[_Fault]:
    directive, detail = state.directive, state.detail or ""
    if state.retired:
        yield _Fault(Age.OLD if base.said(directive.rule) else Age.NEW, detail)
    elif state.status is Status.INCONCLUSIVE and directive.trouble:  # the words it quotes are gone
        is_new = base.said(directive.rule) or not _was_there(directive, base)
        yield _Fault(Age.NEW if is_new else Age.OLD, detail)
    elif state.status is Status.INCONCLUSIVE:
        method = state.latest.method if state.latest else usual_method(directive)
        yield _of_check(directive, method, Observation(Outcome.INCONCLUSIVE, detail), base)
    else:
        own = claims_by_rule(base.project, [directive]).get(directive.id, ())
        new_claims = {finding.claim for finding in own if finding in made_false}
        for seen in (lapse.evidence for lapse in state.lapses if not lapse.answered):
            if seen.claim:
                yield _Fault(Age.NEW if seen.claim in new_claims else Age.OLD, seen.detail)
            else:
                yield _of_check(
                    directive, seen.method, Observation(seen.outcome, seen.detail), base
                )


def _was_there(directive: Directive, base: Base) -> bool:
    is_personal = not directive.source and directive.declared_in != SHARED_FILE
    return is_personal or base.said(directive.rule) or base.entry(directive) is not None


def _of_check(directive: Directive, method: Method, today: Observation, base: Base) -> _Fault:
    if not _was_there(directive, base):
        return _Fault(Age.NEW, today.detail)
    if not _is_swayed_by_commits(directive, method, today, base):
        return _Fault(Age.OLD, today.detail)
    then = _seen_at(base, directive, method)
    if then.outcome is today.outcome or then.unasked:  # no commit closes an issue
        return _Fault(Age.OLD, today.detail, ran_at_base=bool(then.runs))
    if then.outcome is Outcome.INCONCLUSIVE:
        cause = f"at {base.commit[:8]} it could not be tested: {then.detail}"
        return _Fault(Age.UNTOLD, f"{today.detail}; {cause}")
    return _Fault(Age.NEW if then.outcome is Outcome.HOLDS else Age.OLD, today.detail)


def _is_swayed_by_commits(
    directive: Directive, method: Method, today: Observation, base: Base
) -> bool:
    """Not if only the machine, the date, a forge or an ignored file is at fault."""
    project = base.project
    if method is Method.VIOLATION:
        return directive.testable and bool(directive.check.violation)
    movable, fixed = split_by_history(project, directive)
    if not (directive.testable and movable.check.holds_while):
        return False
    if not fixed.check:
        return True
    with Runner(project.repo, project.permissions) as runner:
        seen = runner.test(movable, method)
    return bool(seen and seen.outcome is today.outcome)


def _seen_at(base: Base, directive: Directive, method: Method) -> Observation:
    """By the check that it had then, if it had one of this kind."""
    entry = base.entry(directive) if directive.declared_in == SHARED_FILE else None
    if entry and (entry.check.violation if method is Method.VIOLATION else entry.check.holds_while):
        directive = replace(directive, check=entry.check, kind=Kind.CHECKABLE)
    movable, _ = split_by_history(base.project, replace(directive, trouble=None))
    if method is Method.PREDICATE and not movable.check.holds_while:
        return Observation(Outcome.INCONCLUSIVE, "its check then looked at nothing that git keeps")
    try:
        with results_of_check(base.project, movable, method) as results:
            return results.at(base.commit)
    except CannotTell as cause:
        return Observation(Outcome.INCONCLUSIVE, masked(str(cause)))
