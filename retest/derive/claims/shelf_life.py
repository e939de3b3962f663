"""Lines that say when they stop being true. A date alone, however old, says no such thing."""

import calendar
import re
from collections.abc import Iterator
from datetime import date, timedelta

from retest.derive.claims.claim import Claim
from retest.language.cues import cue
from retest.language.prose import Mention, Passage
from retest.model.document import Document
from retest.probes import Until

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DAYS = {"d": 1, "w": 7, "mo": 31, "y": 366}


def shelf_life_claims(passage: Passage) -> Iterator[Claim]:
    # Not the prose alone, since the date may be in a code span.
    for found in () if passage.is_code else cue("shelf_life.last_day").finditer(passage.text):
        mention = passage.at(*found.span())
        is_about_now = not (passage.in_code(mention.start) or _is_history(mention))
        if is_about_now and (last := last_day(found["date"])):
            yield Claim(mention, "shelf-life", (Until(last),))
    for mention, found in passage.find(cue("shelf_life.period")):
        if last := end_of_period(found):
            yield Claim(mention, "shelf-life", (Until(last),))


def end_of_period(found: re.Match[str]) -> date | None:
    """From the groups `date`, `count` and `unit`."""
    start = last_day(found["date"])
    period = timedelta(days=int(found["count"]) * _DAYS[found["unit"].lower()])
    return start and start + min(period, date.max - start)


def header_shelf_life(document: Document) -> Iterator[Claim]:
    header = document.text.partition("\n---")[0] if document.front_matter else ""
    for line in Passage(header, document.path, line=1).lines():
        found = cue("shelf_life.header_line").match(line.text)
        if found and (last := last_day(found["date"])):
            yield Claim(line.part(*found.span(1)), "shelf-life", (Until(last),))


def _is_history(mention: Mention) -> bool:
    """As "it was broken until March 2020" is."""
    clause = f"{mention.before.rpartition(';')[2]} {mention.after.partition(';')[0]}"
    is_until = cue("shelf_life.until").match(mention.text)
    return bool(is_until and cue("shelf_life.past_tense").search(clause))


def last_day(written: str) -> date | None:
    """The day, or the last day of the month, quarter or year."""
    numbers = [int(number) for number in re.findall(r"\d+", written)]
    if written[0] in "Qq":
        numbers = [numbers[1], 3 * numbers[0]]
    elif name := re.search("|".join(_MONTHS), written.lower()):
        numbers = [numbers[-1], _MONTHS.index(name[0]) + 1, *numbers[:-1]]
    elif len(numbers) == 1:
        numbers.append(12)
    elif numbers[0] < numbers[-1]:  # 04/05/2026 is over in every country once both days are
        first, second, year = numbers
        days = (_day(year, first, second), _day(year, second, first))
        return max(filter(None, days), default=None)
    return _day(*numbers)


def _day(year: int, month: int, day: int | None = None) -> date | None:
    try:
        return date(year, month, calendar.monthrange(year, month)[1] if day is None else day)
    except ValueError:
        return None
