"""How states and evidence are put into words, the same in the terminal and in reports."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime

from retest.model.decision import Decision
from retest.model.directive import Kind
from retest.model.evidence import Evidence, Method, Outcome
from retest.model.guard import Guard
from retest.model.status import State, Status
from retest.model.units import counted, format_duration
from retest.probes.issue import asks_a_forge
from retest.system.stamps import now

# What wants attention comes first.
DISPLAY_ORDER = (
    Status.NEEDS_REVIEW,
    Status.INCONCLUSIVE,
    Status.KEPT,
    Status.HOLDING,
    Status.UNTESTED,
    Status.UNVERIFIABLE,
    Status.NO_CHECK,
    Status.PREFERENCE,
)

_SHOWS = {
    (Method.PREDICATE, Outcome.HOLDS): (
        "The condition held when it was probed. That supports the rule only as far as the probe "
        "captures its reason."
    ),
    (Method.PREDICATE, Outcome.LAPSED): (
        "The condition that was probed is false. That does not show the rule to be useless: it "
        "may have a reason that nobody wrote down."
    ),
    (Method.VIOLATION, Outcome.HOLDS): (
        "In identical sandboxes, obeying the rule worked and breaking it did harm. That does not "
        "show the stated reason to be the cause."
    ),
    (Method.VIOLATION, Outcome.LAPSED): (
        "In identical sandboxes, breaking the rule worked as well as obeying it. That does not "
        "rule out harm that is rare, happens elsewhere, or is not what these commands look for."
    ),
    (Method.CLAIM, Outcome.LAPSED): (
        "Something that the rule states is no longer so. Its text may only need mending: this "
        "says nothing of its reason."
    ),
}
_SHOWS_OF_A_CLAIM = {
    Outcome.HOLDS: "It was so when it was tested, as far as the check captures what it says.",
    Outcome.LAPSED: "What it says did not test true. The text may want mending, or the check may.",
}
_WITHOUT_EVIDENCE = {
    Status.UNVERIFIABLE: "Testing this rule would do the damage, so nothing is ever run for it.",
    Status.PREFERENCE: "A preference has no condition to test.",
    Status.NO_CHECK: "It has no check, so nothing is known either way. Silence is not evidence.",
    Status.UNTESTED: "Its check has never run as it stands. Silence is not evidence.",
    Status.INCONCLUSIVE: "It could not be tested, which counts neither for it nor against it.",
}


def meaning(state: State) -> str:
    """What the evidence does and does not show."""
    if state.overruled:
        return (
            "The model changed a note that a person stood behind. To reinstate it undoes that; to "
            "withdraw it, or to confirm the note that replaced it, accepts that."
        )
    if state.status is Status.UNTESTED and asks_a_forge(state.directive):
        return "It waits on an issue, which only `sweep --online` or `run --online` asks about."
    if state.status in _WITHOUT_EVIDENCE:
        return _WITHOUT_EVIDENCE[state.status]
    evidence = state.lapses[-1].evidence if state.lapses else state.latest
    if state.retired and state.current:
        return "It was withdrawn, but agents can still read it: its text is in its file."
    assert evidence is not None
    if state.directive.is_claim:
        return _SHOWS_OF_A_CLAIM[evidence.outcome]
    return _SHOWS[evidence.method, evidence.outcome]


def kind_in_words(state: State) -> str:
    directive = state.directive
    if directive.is_claim:
        return "a claim, which describes and orders nothing"
    kind = (
        "irreversible; never run" if directive.kind is Kind.IRREVERSIBLE else directive.kind.value
    )
    return f"{kind} (a guess: {directive.guess})" if directive.guess else kind


def authorship(state: State) -> str | None:
    """Such as `check and reason by an agent`."""
    parts = state.directive.by_agent
    return f"{' and '.join(parts)} by an agent" if parts else None


def live_guards(state: State) -> tuple[Guard, ...]:
    return () if state.retired else state.directive.guards


def how_many(states: Iterable[State]) -> str:
    return rules_and_claims(state.directive.noun for state in states)


def rules_and_claims(nouns: Iterable[str]) -> str:
    """Such as `3 rules and 1 claim`."""
    counts = Counter(nouns)
    return " and ".join(counted(counts[noun], noun) for noun in ("rule", "claim") if counts[noun])


def tally(states: Sequence[State]) -> str:
    """Such as `3 rules: 1 needs review, 2 holding. 1 claim: 1 holding`."""
    tallies = []
    for noun in ("rule", "claim"):
        counts = Counter(state.status for state in states if state.directive.noun == noun)
        if parts := [_so_many(counts[each], each) for each in DISPLAY_ORDER if counts[each]]:
            tallies.append(f"{counted(counts.total(), noun)}: {', '.join(parts)}")
    return ". ".join(tallies) or "No rules"


def _so_many(count: int, status: Status) -> str:
    match status:
        case Status.NEEDS_REVIEW:
            return counted(count, "needs review", "need review")
        case Status.PREFERENCE:
            return counted(count, "preference")
        case Status.NO_CHECK:
            return f"{count:,} with no check"
    return f"{count:,} {status.label}"


def provenance(evidence: Evidence) -> str:
    """Such as `by violation on laptop, in docker, at 1a2b3c4d`."""
    parts = [f"by {evidence.method} on {evidence.machine}"]
    if evidence.backend:
        parts.append(
            "outside any sandbox" if evidence.backend == "host" else f"in {evidence.backend}"
        )
    if evidence.commit:
        parts.append(f"at {evidence.commit[:8]}")
    if evidence.unenforced:
        parts.append(f"with no cap on {', '.join(evidence.unenforced)}")
    return ", ".join(parts)


def ago(time: datetime) -> str:
    seconds = (now() - time).total_seconds()
    if seconds < -60:
        return f"at {minute(time)}, by a clock that was ahead"
    if seconds < 60:
        return "just now"
    rounded = format_duration(seconds)
    return f"{int(float(rounded[:-1]))}{rounded[-1]} ago"


def minute(time: datetime) -> str:
    return time.astimezone().strftime("%Y-%m-%d %H:%M")


def decision_in_words(decision: Decision) -> str:
    """Such as `confirmed by Ada`, or `superseded with use-uv by Ada`."""
    heir = f" with {decision.by}" if decision.by else ""
    return " ".join(f"{decision.action.done}{heir} by {decision.who}".split())
