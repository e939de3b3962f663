"""Putting lapses into a few lines of fact. Never a check's detail, which may quote output."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime
from itertools import starmap
from typing import NamedTuple

from retest.model.directive import Kind
from retest.model.evidence import WHILE_EDITED, Observation, Outcome
from retest.model.finding import Finding
from retest.model.output import masked
from retest.model.status import Lapse, State
from retest.model.units import counted

BUDGET = 1500  # characters; well under every host's cap
_LONGEST_RULE = 120
_LONGEST_PLACE = 80
_NOUNS = ("rule", "claim", "statement")
_CLOSING = (
    "This is evidence, not a decision: each rule stands until a person reviews it. "
    "`retest show ID` has the evidence."
)


class Fact(NamedTuple):
    """One line to tell. The cache holds it as a list."""

    key: str  # it outlasts edits elsewhere in the file
    id: str  # empty for a statement outside any rule
    noun: str
    line: str


def facts_of(states: Iterable[State], false_claims: Iterable[Finding] = ()) -> list[Fact]:
    """The weightiest lapses and then the oldest first, and false claims outside rules last."""
    doubted = [(state, lapses) for state in states if (lapses := _told(state))]
    doubted.sort(key=lambda each: (-each[0].directive.weight, _since(each[1])))
    return [*starmap(_of_lapses, doubted), *map(_of_false_claim, false_claims)]


def in_words(facts: Sequence[Fact]) -> str:
    """For an agent that is starting."""
    counts = Counter(fact.noun for fact in facts)
    these = " and ".join(counted(counts[noun], noun) for noun in _NOUNS if counts[noun])
    opening = f"retest has evidence of a lapse for {these} of this project:"
    return _within_budget(opening, facts, _CLOSING)


def of_files(facts: Sequence[Fact]) -> str:
    opening = "retest checked what you are reading, and some of it has tested false:"
    return _within_budget(opening, facts, f"Look before you rely on those lines. {_CLOSING}")


def at_a_guard(state: State, seen: Observation | None, why_left: str | None) -> str:
    """Only a check that ran just now is said to hold."""
    if lapses := _told(state):
        fact = _fact(state, lapses)
        return f"{fact[0].upper()}{fact[1:]}. The rule awaits review, and stands until then."
    if seen and seen.outcome is Outcome.HOLDS:
        return "Its check was run just now, and holds."
    if seen:
        kept = ", but a person has kept the rule" if state.lapses else ""
        return f"Its condition tested false just now{kept}."
    if not why_left:
        return ""
    held = state.latest if state.latest and state.latest.outcome is Outcome.HOLDS else None
    last = f" It last held on {_day(held.time)}." if held else ""
    return f"It was not tested just now, since {why_left}.{last}"


def cut(text: str, limit: int) -> str:
    line = " ".join(masked(text).split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def in_quotes(words: str, limit: int = _LONGEST_RULE) -> str:
    return '"{}"'.format(cut(words, limit).replace('"', "'"))


def _within_budget(opening: str, facts: Sequence[Fact], closing: str) -> str:
    if not (lines := [fact.line for fact in facts]):
        return ""
    room = BUDGET - len(f"{opening}\n{_left_out(facts)}\n{closing}")
    for number, line in enumerate(lines):
        room -= len(line) + 1
        if room < 0:
            return "\n".join([opening, *lines[:number], _left_out(facts[number:]), closing])
    return "\n".join([opening, *lines, closing])


def _told(state: State) -> list[Lapse]:
    """No doubt is cast on the reason for a rule whose breaking can't be undone."""
    irreversible = state.directive.kind is Kind.IRREVERSIBLE
    unanswered = (lapse for lapse in state.lapses if state.current and not lapse.answered)
    return [lapse for lapse in unanswered if lapse.evidence.claim or not irreversible]


def _of_lapses(state: State, lapses: list[Lapse]) -> Fact:
    directive, latest = state.directive, max(lapse.since for lapse in lapses)
    place = f" ({cut(str(directive.source), _LONGEST_PLACE)})" if directive.source else ""
    words = in_quotes(directive.wording)
    line = f"- {cut(directive.id, 100)}{place}, {words}: {_fact(state, lapses)}."
    return Fact(f"{directive.id} {latest.isoformat()}", directive.id, directive.noun, line)


def _of_false_claim(finding: Finding) -> Fact:
    place, claim = cut(f"{finding.path}:{finding.line}", _LONGEST_PLACE), in_quotes(finding.claim)
    line = f"- {place}, {claim}: {cut(finding.detail, 2 * _LONGEST_RULE)}."
    return Fact(f"{finding.path} {claim}", "", "statement", line)


def _fact(state: State, lapses: list[Lapse]) -> str:
    of_condition = [lapse for lapse in lapses if not lapse.evidence.claim]
    is_of_rule = of_condition and not state.directive.is_claim
    what = "its condition" if is_of_rule else "something that it states"
    edited = all(lapse.evidence.picked.endswith(WHILE_EDITED) for lapse in lapses)
    doubt = ", when there were uncommitted changes" if edited else ""
    return f"{what} has tested false since {_day(_since(of_condition or lapses))}{doubt}"


def _left_out(facts: Sequence[Fact]) -> str:
    listers = "lists" if all(fact.id for fact in facts) else "and `retest audit` list"
    return f"- and {len(facts):,} more, which `retest status` {listers}."


def _since(lapses: list[Lapse]) -> datetime:
    return min(lapse.since for lapse in lapses)


def _day(time: datetime) -> date:
    return time.astimezone(UTC).date()
