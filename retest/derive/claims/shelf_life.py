"""Lines that say when they stop being true. A date alone, however old, says no such thing."""

import calendar
import re
from collections.abc import Iterator
from datetime import date, timedelta

from retest.derive.claims.claim import Claim
from retest.language.prose import Passage
from retest.model.document import Document
from retest.probes import Until

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = (
    r"(?P<date>20\d\d[-/]\d\d(?:[-/]\d\d)?"
    rf"|(?:{_DAY} {_MONTH}|{_MONTH}(?: {_DAY})?|Q[1-4]),? 20\d\d)(?![\d-])"
)
_SHELF_LIFE = re.compile(
    r"\b(?:until|till|expires?|expiry|expiration|shelf[ _-]life"
    r"|(?:valid|good|frozen|in effect) (?:through|thru|to)"
    r"|(?:remove|delete|drop|revisit|review|re-?check|re-?verify|stale|obsolete)"
    r"(?: this(?: \w+)?| it| me)?[ _-](?:after|by))"
    rf"(?: date)?[\s:=*`]{{1,6}}(?:(?:on|after|the|end of) ){{0,3}}{_DATE}",
    re.IGNORECASE,
)
_HEADER = re.compile(
    rf"\s*((?:expires?(?:[_-]?(?:at|on))?|expiry|valid[_-]?until|(?:review|stale)[_-]?(?:by|after))"
    rf"""\s*:\s*["']?{_DATE})""",
    re.IGNORECASE,
)
_PERIOD = re.compile(
    rf"\b(?:as of|checked|verified)(?: on)?:? {_DATE}[^.\n]{{0,120}}?"
    r"\b(?:valid for|good for|expires (?:in|after)|shelf[ _-]life(?: of)?):? "
    r"(?P<count>\d{1,4}) ?(?P<unit>d|w|mo|y)[a-z]*",
    re.IGNORECASE,
)
_DAYS = {"d": 1, "w": 7, "mo": 31, "y": 366}
_PAST = re.compile(r"\b(?:was|were|had|did|used|been|ran|worked|lived|lasted|stayed)(?:n't)?\b")


def shelf_life_claims(passage: Passage) -> Iterator[Claim]:
    for found in () if passage.is_code else _SHELF_LIFE.finditer(passage.text):
        mention = passage.at(*found.span())
        is_code = passage.in_code(found.start())
        until = found[0].lower().startswith(("until", "till"))
        is_history = until and _PAST.search(
            f"{mention.before.rpartition(';')[2]} {mention.after.partition(';')[0]}"
        )
        if not (is_code or is_history) and (last := _last_day(found["date"])):
            yield Claim(mention, "shelf-life", (Until(last),))
    for mention, found in passage.find(_PERIOD):
        if start := _last_day(found["date"]):
            period = timedelta(days=int(found["count"]) * _DAYS[found["unit"].lower()])
            last = start + min(period, date.max - start)
            yield Claim(mention, "shelf-life", (Until(last),))


def header_shelf_life(document: Document) -> Iterator[Claim]:
    header = document.text.partition("\n---")[0] if document.front_matter else ""
    for line in Passage(header, document.path, line=1).lines():
        if (found := _HEADER.match(line.text)) and (last := _last_day(found["date"])):
            yield Claim(line.part(*found.span(1)), "shelf-life", (Until(last),))


def _last_day(written: str) -> date | None:
    """The day, or the last day of the month or quarter."""
    numbers = [int(number) for number in re.findall(r"\d+", written)]
    if written[0] in "Qq":
        numbers = [numbers[1], 3 * numbers[0]]
    elif name := re.search("|".join(_MONTHS), written.lower()):
        numbers = [numbers[-1], _MONTHS.index(name[0]) + 1, *numbers[:-1]]
    year, month, *day = numbers
    try:
        return date(year, month, day[0] if day else calendar.monthrange(year, month)[1])
    except ValueError:
        return None
