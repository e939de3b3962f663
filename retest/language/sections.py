"""What a heading, or the line that introduces a list, says about the text under it."""

import functools
import re

from retest.language.cues import cue
from retest.language.inline import readable, skeleton
from retest.language.orders import Force


@functools.lru_cache(maxsize=256)
def force_needed(titles: tuple[str, ...]) -> Force:
    """The least force that makes a rule under these titles. The nearest that tells decides."""
    for distance, title in enumerate(skeleton(readable(title)) for title in reversed(titles)):
        if cue("sections.of_plans").search(title) or tells_what_happens(title):
            return Force.DEMAND
        if cue("sections.of_rules").search(title):
            return Force.FRAGMENT if distance == 0 else Force.STEP
        if cue("sections.of_work").search(title):
            return Force.STEP
        if cue("sections.of_facts").search(title):
            return Force.ADVICE
    return Force.STEP


def tells_what_happens(lead: str) -> bool:
    """Whether, as after "The release job will:", the steps that follow are not the reader's."""
    return bool(cue("sections.what_happens").search(lead[-30:]))


def polarity(title: str) -> str | None:
    """The words of a title such as "Never:", which makes a rule of each item under it."""
    words = readable(title)
    if modal := cue("sections.closing_modal").search(words[-30:]):
        return modal[0].capitalize()
    if len(words) > 50 or not cue("sections.polarity").fullmatch(skeleton(words)):
        return None
    return re.sub(r"^\W+|\W+$", "", words)
