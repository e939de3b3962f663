"""Tells whether breaking a rule would do harm that can't be undone."""

from collections.abc import Iterator

from retest.language.cues import cue
from retest.language.evidence import evidence
from retest.language.languages import Language

_HARMS = ("harms.leak", "harms.shared", "harms.loss", "harms.live")
_HARMS_IF_BANNED = (
    "harms.leak_if_banned",
    "harms.shared_if_banned",
    "harms.loss_if_banned",
    "harms.live_if_banned",
)
_LONGEST_SUBJECT = 120  # characters


def harm_in(text: str, language: Language) -> str | None:
    """`text` is folded, and keeps its code, since the harmful command is often quoted."""
    if_banned = (evidence(banned, *_HARMS_IF_BANNED) for banned in _banned_in(text))
    return evidence(text, *language.cues("harm"), *_HARMS) or next(filter(None, if_banned), None)


def _banned_in(text: str) -> Iterator[str]:
    """Each stretch of the text that says what not to do, or what needs someone's leave."""
    for ban in cue("harms.ban").finditer(text):
        if clause := cue("harms.scope_of_ban").match(text, ban.end()):
            yield clause[0]
    for ban in cue("harms.ban_after").finditer(text):
        before = text[max(ban.start() - _LONGEST_SUBJECT, 0) : ban.start()]
        yield before.removesuffix(". ").rpartition(". ")[2]
