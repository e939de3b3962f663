"""The rule that a person means by what they typed."""

import os
import re
from collections.abc import Sequence
from difflib import get_close_matches

from retest.model.directive import Directive, Span
from retest.model.errors import RetestError

_PLACE = re.compile(r"(.+):([0-9]{1,9})")
_MOST_LISTED = 5


def find_rule(directives: Sequence[Directive], typed: str) -> Directive:
    by_id = {directive.id: directive for directive in directives}
    ids = [typed] if typed in by_id else [id for id in by_id if id.startswith(typed)]
    if len(ids) == 1 and typed:
        return by_id[ids[0]]
    if len(ids) > 1:
        raise RetestError(f'"{typed}" starts {len(ids)} ids ({_listed(ids)}); type more of it')
    if place := _PLACE.fullmatch(typed):
        line = int(place[2])
        return _rule_at(directives, Span(os.path.normpath(place[1]), line, line))
    close = get_close_matches(typed[:100], by_id, n=1)
    hint = f"did you mean {close[0]}?" if close else "`retest status` lists the ids"
    raise RetestError(f'no rule has the id "{typed}"; {hint}')


def _rule_at(directives: Sequence[Directive], place: Span) -> Directive:
    there = [each for each in directives if each.source and each.source.overlaps(place)]
    if len(there) > 1:
        ids = _listed([each.id for each in there])
        raise RetestError(f"{place} has more than one entry ({ids}); give its id")
    if not there:
        raise RetestError(
            f"no rule is at {place}; `retest audit` checks the claims on other lines, "
            f"and `retest add NEW-ID --source {place.path} --text ...` gives one a check"
        )
    return there[0]


def _listed(ids: Sequence[str]) -> str:
    return ", ".join(ids[:_MOST_LISTED]) + (", …" if len(ids) > _MOST_LISTED else "")
