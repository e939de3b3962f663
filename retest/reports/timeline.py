"""A rule's history, cut down so that a thousand nightly results take no more room than ten."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from msgspec import Struct

from retest.model.decision import Decision
from retest.model.evidence import Evidence, Outcome

MARKS = 20
EVENTS = 8


class Spell(Struct):
    """Successive results of one test on one machine that all said the same."""

    first: datetime
    place: datetime  # of the first
    last: Evidence
    count: int = 1
    after_edit: bool = False

    @property
    def time(self) -> datetime:
        return self.first


class Timeline(Struct, frozen=True):
    marks: list[Outcome]  # the latest results, oldest first
    totals: Counter[Outcome]
    events: list[Spell | Decision]  # the latest, latest first
    earlier: int  # events before those


def timeline(history: Sequence[Evidence], decisions: Iterable[Decision]) -> Timeline:
    """`history` is one rule's, oldest first. Proofs are about its check, so they are no marks."""
    outcomes = [record.outcome for record in history if not record.proof]
    events: list[Spell | Decision] = [*_spells(history), *decisions]
    events.sort(key=lambda event: event.place, reverse=True)
    earlier = max(len(events) - EVENTS, 0)
    return Timeline(outcomes[-MARKS:], Counter(outcomes), events[:EVENTS], earlier)


def _spells(history: Sequence[Evidence]) -> Iterator[Spell]:
    running: dict[object, Spell] = {}
    for record in history:
        series = record.scope, record.method, record.claim, record.proof
        spell = running.get(series)
        edited = bool(spell and spell.last.fingerprint != record.fingerprint)
        if spell and not edited and spell.last.outcome is record.outcome:
            spell.last = record
            spell.count += 1
            continue
        if spell:
            yield spell
        running[series] = Spell(record.time, record.place, record, after_edit=edited)
    yield from running.values()
