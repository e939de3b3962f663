"""Putting lapses into a few lines of fact. Never a check's detail, which may quote output."""

from collections.abc import Collection, Iterable, Sequence
from datetime import UTC, date, datetime
from pathlib import Path

from msgspec.structs import replace

from retest.model.directive import Kind
from retest.model.evidence import WHILE_EDITED, Observation, Outcome
from retest.model.finding import Finding
from retest.model.output import masked
from retest.model.status import Lapse, State
from retest.operations.project import Project
from retest.reports.wording import how_many

BUDGET = 1500  # characters; well under every host's cap
_LONGEST_RULE = 120
_LONGEST_PLACE = 80
_CLOSING = (
    "This is evidence, not a decision: each rule stands until a person reviews it. "
    "`retest show ID` has the evidence."
)


def describe_lapses(root: str, left_out: Collection[str]) -> str:
    """The project's stored lapses, but for those with these keys."""
    with Project(Path(root)) as project:
        return in_words(
            replace(state, lapses=tuple(e for e in state.lapses if _key(e) not in left_out))
            for state in project.states()
        )


def in_words(states: Iterable[State]) -> str:
    """The weightiest and then the oldest first."""
    doubted = [(state, lapses) for state in states if (lapses := _told(state))]
    if not doubted:
        return ""
    doubted.sort(key=lambda each: (-each[0].directive.weight, _since(each[1])))
    these = how_many(state for state, _ in doubted)
    opening = f"retest has evidence of a lapse for {these} of this project:"
    return _within_budget(opening, [_line(state, lapses) for state, lapses in doubted], _CLOSING)


def keys(states: Iterable[State]) -> dict[str, str]:
    """For each lapse that is told, a key that lasts while it is open, and its rule's id."""
    return {_key(lapse): state.directive.id for state in states for lapse in _told(state)}


def facts_in(path: str, states: Sequence[State], false: Sequence[Finding]) -> dict[str, str]:
    """A line about each lapse and false claim in one file, by a key that outlasts other edits."""
    own = (state for state in states if (span := state.directive.source) and span.path == path)
    facts = {_key(lapse): _line(state, _told(state)) for state in own for lapse in _told(state)}
    for each in (finding for finding in false if finding.path == path):
        place, claim = cut(f"{each.path}:{each.line}", _LONGEST_PLACE), _quoted(each.claim)
        facts[claim] = f"- {place}, {claim}: {cut(each.detail, 2 * _LONGEST_RULE)}."
    return facts


def of_files(lines: Sequence[str]) -> str:
    opening = "retest checked what you are reading, and some of it is out of date:"
    closing = f"Look for yourself before you rely on those lines. {_CLOSING}"
    return _within_budget(opening, lines, closing) if lines else ""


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


def _within_budget(opening: str, lines: Sequence[str], closing: str) -> str:
    room = BUDGET - len(f"{opening}\n{_left_out(len(lines))}\n{closing}")
    for number, line in enumerate(lines):
        room -= len(line) + 1
        if room < 0:
            return "\n".join([opening, *lines[:number], _left_out(len(lines) - number), closing])
    return "\n".join([opening, *lines, closing])


def _told(state: State) -> list[Lapse]:
    """No doubt is cast on the reason for a rule whose breaking can't be undone."""
    irreversible = state.directive.kind is Kind.IRREVERSIBLE
    unanswered = (lapse for lapse in state.lapses if state.current and not lapse.answered)
    return [lapse for lapse in unanswered if lapse.evidence.claim or not irreversible]


def _key(lapse: Lapse) -> str:
    return f"{lapse.evidence.directive} {lapse.since.isoformat()}"


def _line(state: State, lapses: list[Lapse]) -> str:
    directive = state.directive
    place = f" ({cut(str(directive.source), _LONGEST_PLACE)})" if directive.source else ""
    rule = _quoted(directive.wording)
    return f"- {cut(directive.id, 100)}{place}, {rule}: {_fact(state, lapses)}."


def _fact(state: State, lapses: list[Lapse]) -> str:
    of_condition = [lapse for lapse in lapses if not lapse.evidence.claim]
    is_of_rule = of_condition and not state.directive.is_claim
    what = "its condition" if is_of_rule else "something that it states"
    edited = all(lapse.evidence.picked.endswith(WHILE_EDITED) for lapse in lapses)
    doubt = ", when there were uncommitted changes" if edited else ""
    return f"{what} has tested false since {_day(_since(of_condition or lapses))}{doubt}"


def _quoted(words: str) -> str:
    return '"{}"'.format(cut(words, _LONGEST_RULE).replace('"', "'"))


def _left_out(count: int) -> str:
    return f"- and {count:,} more, which `retest status` lists."


def _since(lapses: list[Lapse]) -> datetime:
    return min(lapse.since for lapse in lapses)


def _day(time: datetime) -> date:
    return time.astimezone(UTC).date()
