"""Shelf lives, in the many ways that a note gives one. A date that records the past is none."""

import re
from collections.abc import Iterator

from retest.derive.claims.claim import Claim
from retest.derive.claims.shelf_life import end_of_period, last_day
from retest.derive.machine.remarks import Remark
from retest.language.cues import cue
from retest.probes import Until
from retest.repo.view import Repo


def date_claims(remark: Remark, repo: Repo) -> Iterator[Claim]:
    words = remark.words.replace("`", " ")
    if "20" not in words:  # every date has its year
        return
    for found in _last_days(remark, words):
        last = last_day(found.groupdict().get("date") or " ".join(found.groups()))
        if last and not (_is_a_record(remark, *found.span()) or _is_put_off(remark, found.end())):
            yield remark.claim(found.span(), "shelf-life", Until(last))
    for kind in ("shelf_life.period", "note_dates.period"):
        for found in cue(kind).finditer(words):
            if (last := end_of_period(found)) and not remark.is_set_aside(*found.span()):
                yield remark.claim(found.span(), "shelf-life", Until(last))


def _last_days(remark: Remark, words: str) -> Iterator[re.Match[str]]:
    """Most stretches of days are history, so one counts only as a freeze, a leave or the like."""
    kinds = ("note_dates.stretch", "note_dates.days_of_a_month")
    stretches = {found.end(): found for kind in kinds for found in cue(kind).finditer(words)}
    yield from (f for f in cue("note_dates.last_day").finditer(words) if f.end() not in stretches)
    for found in stretches.values():
        if cue("note_dates.spell").search(" ".join(remark.clause(*found.span()))):
            yield found


def _is_a_record(remark: Remark, start: int, end: int) -> bool:
    """It tells how long something went on, or how far some data goes."""
    before, after = remark.clause(start, end)
    said = cue("notes.present_clause").split(before)[-1]
    clause = f"{said}{remark.words[start:end]}{after.partition(',')[0] if said.strip() else after}"
    return bool(
        remark.is_set_aside(start, end)
        or remark.is_an_example(start)
        or cue("note_dates.on_purpose").search(remark.words)
        or cue("notes.past").search(clause)
        or cue("stance.example").search(before.lower())
        or cue("note_dates.coverage").search(clause)
    )


def _is_put_off(remark: Remark, end: int) -> bool:
    return bool(cue("note_dates.put_off").search(f"{remark.words[end:]} {remark.later}"))
