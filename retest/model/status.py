"""What is believed about a rule, derived from evidence and decisions and never stored."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from retest.model.config import is_entry_file
from retest.model.decision import Action, Decision, retirements
from retest.model.directive import Directive, Kind, plain
from retest.model.evidence import Evidence, Method, Outcome
from retest.model.finding import claim_key


class Status(StrEnum):
    """In order of precedence: the first that applies wins."""

    NEEDS_REVIEW = "needs-review"
    UNVERIFIABLE = "unverifiable"
    KEPT = "kept"
    PREFERENCE = "preference"
    NO_CHECK = "no-check"
    UNTESTED = "untested"
    INCONCLUSIVE = "inconclusive"
    HOLDING = "holding"

    @property
    def label(self) -> str:
        """The status as people are told it."""
        return _LABELS.get(self, self.value.replace("-", " "))

    @property
    def wants_attention(self) -> bool:
        return self in (Status.NEEDS_REVIEW, Status.INCONCLUSIVE)


_LABELS = {Status.UNVERIFIABLE: "unverifiable by design", Status.UNTESTED: "never tested"}


class Standing(StrEnum):
    UNCONFIRMED = "unconfirmed"
    CONFIRMED = "confirmed"
    SUPERSEDED = "superseded"
    WITHDRAWN = "withdrawn"


_STANDING_AFTER = {
    Action.CONFIRM: Standing.CONFIRMED,
    Action.WITHDRAW: Standing.WITHDRAWN,
    Action.REINSTATE: Standing.UNCONFIRMED,
    Action.SUPERSEDE: Standing.SUPERSEDED,
    Action.AMEND: Standing.UNCONFIRMED,
    Action.WRITE: Standing.UNCONFIRMED,
}


class Lapse(Struct, frozen=True):
    """A lapse that is still open."""

    evidence: Evidence  # the latest record of it
    since: datetime  # when it was first seen
    answered: bool


class State(Struct, frozen=True, kw_only=True):
    directive: Directive
    status: Status
    standing: Standing
    lapses: tuple[Lapse, ...]
    latest: Evidence | None  # the latest run of the check as it stands
    results: tuple[Evidence, ...]  # its latest conclusive result for each machine and method
    seen_to_fail: bool  # the check as it stands has said lapsed, for real or in a proof
    decision: Decision | None  # the one that gave it its standing
    decisions: tuple[Decision, ...] = ()  # oldest first
    excused: frozenset[str] = frozenset()  # claims confirmed though false, and not since seen true
    overruled: bool = False  # the model retired it, though a person stood behind it

    @property
    def disputed(self) -> tuple[Evidence, ...]:
        """The results on which machines disagree."""
        outcomes = {(result.method, result.outcome) for result in self.results}
        return tuple(
            result
            for result in self.results
            if {(result.method, Outcome.HOLDS), (result.method, Outcome.LAPSED)} <= outcomes
        )

    @property
    def retired(self) -> bool:
        """Out of sweeps."""
        return self.standing in (Standing.SUPERSEDED, Standing.WITHDRAWN)

    @property
    def current(self) -> bool:
        """In the current view. A withdrawn rule stays there while agents can still read it."""
        return not self.retired or self.overruled or _lingers(self.directive, self.standing)

    @property
    def awaits_review(self) -> bool:
        return self.status is Status.NEEDS_REVIEW and not self.retired

    @property
    def last_tested(self) -> datetime | None:
        return self.latest.time if self.latest else None

    @property
    def detail(self) -> str | None:
        """The one fact that best explains the status."""
        if _lingers(self.directive, self.standing):
            return f"withdrawn, but its text is still at {self.directive.source}"
        if self.overruled:
            act = "deleted" if self.standing is Standing.WITHDRAWN else "edited"
            return f"a person stood behind it, and the model has since {act} it"
        if self.lapses:
            return min(self.lapses, key=lambda lapse: lapse.answered).evidence.detail
        return self.directive.trouble or (self.latest.detail if self.latest else None)


def assess(
    directive: Directive,
    evidence: Iterable[Evidence],
    decisions: Iterable[Decision],
    fingerprint: str | None = None,
) -> State:
    """The state of one rule, from its own evidence and decisions in any order."""
    fingerprint = fingerprint or directive.fingerprint
    decided = sorted(decisions, key=lambda decision: decision.order)
    records = sorted(carried_over(evidence, decided, fingerprint), key=lambda record: record.order)
    own = [r for r in records if r.fingerprint == fingerprint and r.method is not Method.CLAIM]
    runs = [record for record in own if not record.proof]
    latest = runs[-1] if runs else None
    decision = _last_word(decided)
    standing = _STANDING_AFTER[decision.action] if decision else Standing.UNCONFIRMED
    conclusive = [record for record in records if record.conclusive and not record.proof]
    lapses = tuple(
        lapse
        for lapse in _unmended_lapses(directive, conclusive, decided)
        if _still_applies(lapse.evidence, directive, fingerprint, conclusive)
    )
    results = {(run.scope, run.method): run for run in runs if run.conclusive}
    overruled = is_overruled(decided, has_entry=is_entry_file(directive.declared_in))
    return State(
        directive=directive,
        overruled=overruled,
        status=Status.NEEDS_REVIEW if overruled else _status(directive, standing, lapses, latest),
        standing=standing,
        lapses=tuple(sorted(lapses, key=lambda lapse: lapse.evidence.order)),
        latest=latest,
        results=tuple(sorted(results.values(), key=lambda record: record.order)),
        seen_to_fail=any(record.outcome is Outcome.LAPSED for record in own),
        decision=decision,
        decisions=tuple(decided),
        excused=frozenset(_excused_claims(conclusive, decided)),
    )


def assess_past(
    directive: Directive, evidence: Iterable[Evidence], decisions: Iterable[Decision]
) -> State:
    """The state at the end of some older records. Today's files can't speak for that time."""
    records = sorted(evidence, key=lambda record: record.order)
    checks = [r.fingerprint for r in records if r.method is not Method.CLAIM and not r.proof]
    decided = list(decisions)
    source = None if retirements(decided) else directive.source
    then = replace(directive, source=source, trouble=None)
    return assess(then, records, decided, checks[-1] if checks else None)


def is_overruled(decisions: Sequence[Decision], *, has_entry: bool = False) -> bool:
    """Whether a note that a person confirmed, or wrote an entry for, is out on a model's word."""
    if not any(each.by_model for each in decisions):
        return False
    is_backed = has_entry or any(each.action is Action.CONFIRM for each in decisions)
    return is_backed and {each.by_model for each in retirements(decisions)} == {True}


def carried_over(
    evidence: Iterable[Evidence], decided: Sequence[Decision], fingerprint: str
) -> Iterable[Evidence]:
    """What a check said stands through a change of words, so that rewording closes no lapse."""
    pairs = [a.fingerprints for each in decided if (a := each.amendment) and a.same_check]
    if not pairs:
        return evidence
    same = {fingerprint}
    while more := {each for pair in pairs if same.intersection(pair) for each in pair} - same:
        same |= more
    return [replace(r, fingerprint=fingerprint) if r.fingerprint in same else r for r in evidence]


def _last_word(decided: Sequence[Decision]) -> Decision | None:
    """Only `reinstate` ends a retirement: a confirmation from another branch puts no text back."""
    keeping = list(filter(_gives_standing, decided))
    return (
        next(reversed(retirements(decided) or _rewound(keeping) or keeping), None)
        if decided
        else None
    )


def _gives_standing(decision: Decision) -> bool:
    """A note that is renamed, or is found in its file after all, stands as it did."""
    if decision.action is Action.REINSTATE:
        return not decision.noticed
    return decision.action in (Action.CONFIRM, Action.AMEND, Action.WRITE)


def _rewound(decided: Sequence[Decision]) -> Sequence[Decision]:
    """To undo an amendment is to go back to before it. What was said since was of other words."""
    undone = decided[-1].undoes if decided else ()
    for place, each in enumerate(decided):
        if each.action is Action.AMEND and each.id in undone:
            return _rewound(decided[:place])
    return decided


def _excused_claims(conclusive: Sequence[Evidence], decided: Sequence[Decision]) -> Iterator[str]:
    for decision in decided:
        later = (record for record in conclusive if record.place > decision.place)
        yield from set(decision.claims) - {r.claim for r in later if r.outcome is Outcome.HOLDS}


def _status(
    directive: Directive, standing: Standing, lapses: Sequence[Lapse], latest: Evidence | None
) -> Status:
    if _lingers(directive, standing) or not all(lapse.answered for lapse in lapses):
        return Status.NEEDS_REVIEW
    if directive.kind is Kind.IRREVERSIBLE:
        return Status.UNVERIFIABLE
    if lapses:
        return Status.KEPT
    if directive.kind is Kind.PREFERENCE:
        return Status.PREFERENCE
    if directive.trouble:
        return Status.INCONCLUSIVE
    if not directive.check:
        return Status.NO_CHECK
    if latest is None:
        return Status.UNTESTED
    return Status.HOLDING if latest.outcome is Outcome.HOLDS else Status.INCONCLUSIVE


def _lingers(directive: Directive, standing: Standing) -> bool:
    return standing is Standing.WITHDRAWN and directive.source is not None


def _unmended_lapses(
    directive: Directive, conclusive: Sequence[Evidence], decisions: Sequence[Decision]
) -> Iterator[Lapse]:
    """The lapses that are the last word on their subject, for their machine and method."""
    series: dict[tuple[str, Method, str], list[Evidence]] = defaultdict(list)
    for record in conclusive:
        series[record.scope, record.method, record.claim or record.fingerprint].append(record)
    for records in series.values():
        last = records[-1]
        if last.outcome is Outcome.HOLDS:
            continue
        held = next((r for r in reversed(records) if r.outcome is Outcome.HOLDS), None)
        first = next(r for r in records if held is None or r.order > held.order)
        answered = any(
            (_answers(decision, last) and (held is None or held.place <= decision.place))
            or _answers_any_spelling(decision, last, directive, conclusive)
            for decision in decisions
        )
        yield Lapse(last, first.time, answered)


def _answers(decision: Decision, lapse: Evidence) -> bool:
    if lapse.claim:
        return claim_key(lapse.claim) in map(claim_key, decision.claims)
    return lapse.fingerprint in decision.fingerprints and lapse.scope != decision.held_on


def _answers_any_spelling(
    decision: Decision, lapse: Evidence, directive: Directive, conclusive: Sequence[Evidence]
) -> bool:
    """A release may respell a derived check, or make it a claim. The rule's words stand for it."""
    is_derived = directive.recipe and lapse.method is Method.PREDICATE
    if not (decision.fingerprints and (is_derived or lapse.claim in directive.premises)):
        return False
    held_since = any(
        record.outcome is Outcome.HOLDS
        and (record.method, record.scope, record.claim) == (lapse.method, lapse.scope, lapse.claim)
        for record in conclusive
        if record.place > decision.place
    )
    same_words = plain(decision.rule) == plain(directive.rule)
    return same_words and lapse.scope != decision.held_on and not held_since


def _still_applies(
    lapse: Evidence, directive: Directive, fingerprint: str, conclusive: Sequence[Evidence]
) -> bool:
    """Whether a lapse has outlived the edits made to its rule since."""
    if lapse.claim:
        return plain(lapse.claim) in plain(directive.text or directive.rule)
    if not directive.check and any(
        record.claim in directive.premises and record.order > lapse.order for record in conclusive
    ):
        return False  # its check is now a claim, which has spoken since
    return lapse.fingerprint == fingerprint or not any(
        record.fingerprint == fingerprint
        or (record.fingerprint != lapse.fingerprint and record.order > lapse.order)
        for record in conclusive
        if record.method is not Method.CLAIM
    )
