"""Putting a project's open lapses into a few lines of fact."""

import os
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path

from retest.model.directive import Kind
from retest.model.evidence import Outcome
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


def describe_lapses(root: str) -> tuple[str, list[str]]:
    """The text, and the files that it came from."""
    with Project(Path(root)) as project:
        stored = [*project.ledger.files, *project.trust.files]
        records = chain.from_iterable(project.ledger.current().values())
        if not any(record.outcome is Outcome.LAPSED and not record.proof for record in records):
            return "", stored
        text = in_words(project.states())
        paths = (os.path.join(root, path) for path in _inputs(project))
        return text, [*stored, *paths]


def in_words(states: Iterable[State]) -> str:
    """The weightiest and then the oldest first. Never a result's detail, which quotes output."""
    doubted = [(state, lapses) for state in states if state.current and (lapses := _told(state))]
    if not doubted:
        return ""
    doubted.sort(key=lambda each: (-each[0].directive.weight, _since(each[1])))
    these = how_many(state for state, _ in doubted)
    lines = [f"retest has evidence of a lapse for {these} of this project:"]
    room = BUDGET - len(f"{lines[0]}\n{_left_out(len(doubted))}\n{_CLOSING}")
    for number, (state, lapses) in enumerate(doubted):
        line = _line(state, lapses)
        room -= len(line) + 1
        if room < 0:
            lines.append(_left_out(len(doubted) - number))
            break
        lines.append(line)
    return "\n".join([*lines, _CLOSING])


def _told(state: State) -> list[Lapse]:
    """No doubt is cast on the reason for a rule whose breaking can't be undone."""
    irreversible = state.directive.kind is Kind.IRREVERSIBLE
    unanswered = (lapse for lapse in state.lapses if not lapse.answered)
    return [lapse for lapse in unanswered if lapse.evidence.claim or not irreversible]


def _line(state: State, lapses: list[Lapse]) -> str:
    directive = state.directive
    of_condition = [lapse for lapse in lapses if not lapse.evidence.claim]
    fact = (
        "its condition" if of_condition and not directive.is_claim else "something that it states"
    )
    day = _since(of_condition or lapses).astimezone(UTC).date()
    place = f" ({cut(str(directive.source), _LONGEST_PLACE)})" if directive.source else ""
    rule = cut(directive.wording, _LONGEST_RULE).replace('"', "'")
    return f'- {cut(directive.id, 100)}{place}, "{rule}": {fact} has tested false since {day}.'


def _left_out(count: int) -> str:
    return f"- and {count:,} more, which `retest status` lists."


def _since(lapses: list[Lapse]) -> datetime:
    return min(lapse.since for lapse in lapses)


def cut(text: str, limit: int) -> str:
    line = " ".join(masked(text).split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def _inputs(project: Project) -> Iterator[str | Path]:
    yield from project.own_files
    yield from (*project.instructions.names, *project.rulebook.documents)
    yield from (os.path.expanduser(e.source) for e in project.config.entries if e.source)
