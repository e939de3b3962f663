"""Tells an order from a description, in English."""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache

from retest.language.cues import cue
from retest.language.inline import CODE, sentences, skeleton, without_code
from retest.language.words import words_in


class Force(IntEnum):
    """How surely a passage is a rule. The less sure, the more its section has to vouch for it."""

    NONE = 0
    FRAGMENT = 1  # "Four spaces, double quotes"
    STEP = 2  # "Add a route"
    ADVICE = 3  # "Keep functions short"
    DEMAND = 4  # "Never edit it"


_WORD = re.compile(r"""[`"]|[\w'-]+(?:\.\w+)*""")
_LEADING_MARKS = re.compile(r'[^\w`"]*')


@lru_cache(maxsize=1024)  # table cells repeat, and a line is asked about by several readers
def force_of(text: str) -> Force:
    """`text` is readable prose."""
    parts = [skeleton(sentence) for sentence in sentences(text)]
    prose = " ".join(parts)
    if cue("orders.aside").match(prose):
        return Force.NONE
    force = max(map(_force_of_sentence, parts), default=Force.NONE)
    if force is Force.DEMAND or _is_shouted(text):
        return Force.DEMAND
    if cue("orders.question_and_place").match(prose):
        return Force.ADVICE
    if name := cue("orders.name_and_purpose").match(prose):
        purpose, *more = re.split(r"[.;] ", prose[name.end() :])
        advises = _force_of_clause(purpose) is Force.ADVICE
        return force if advises or any(map(_force_of_sentence, more)) else Force.NONE
    if cue("orders.purpose_and_command").match(prose):
        return force if force is Force.ADVICE else Force.NONE
    return force or (Force.FRAGMENT if _is_fragment(prose) else Force.NONE)


def _is_shouted(text: str) -> bool:
    has_capitals = not text[1:].islower()
    return has_capitals and bool(cue("orders.shouted").search(without_code(text)))


def _force_of_sentence(sentence: str) -> Force:
    if sentence.endswith("?") or cue("orders.preamble").match(sentence):
        return Force.NONE
    if cue("orders.demand").search(sentence) or cue("orders.later_demand").search(sentence):
        return Force.DEMAND
    force = max(map(_force_of_clause, _clauses(sentence)), default=Force.NONE)
    if force is Force.STEP and cue("orders.obligation").search(sentence):
        return Force.ADVICE
    return force or (Force.STEP if cue("orders.norm").search(sentence) else Force.NONE)


def _clauses(sentence: str) -> Iterator[str]:
    """Each place at which an order could begin."""
    for part in cue("orders.clause_break").split(sentence):
        clause = _LEADING_MARKS.sub("", part, count=1)
        yield clause
        if cue("orders.circumstance").match(clause):
            yield from clause.split(", ")[1:]


def _force_of_clause(clause: str) -> Force:
    words = _WORD.findall(clause[:200])
    while len(words) > 1 and words[0] in words_in("adverbs"):
        del words[0]
    if len(words) < 2:
        return Force.NONE
    if cue("orders.opening_demand").match(" ".join(words[:4])):
        return Force.DEMAND
    if _has_subject(words):
        return Force.NONE
    if words[0] in words_in("advising") and words[1] not in ("case", "cases", "of"):
        return Force.ADVICE
    return Force.STEP if _is_imperative(words) or cue("orders.limit").match(clause) else Force.NONE


def _is_imperative(words: list[str]) -> bool:
    first, second = words[:2]
    if first in words_in("acting") or first.endswith(("alize", "erize", "itize", "ify")):
        return second != "of"
    if first in words_in("nouns_too"):
        paired = second in ("and", "or") and not words_in("acting").isdisjoint(words[2:3])
        timed = not words_in("when").isdisjoint(words[2:7])
        return paired or timed or second in words_in("after_a_verb", "determiners")
    inflected = first.endswith(("s", "ed", "ing", "ly")) or not first.isalpha()
    may_be_a_verb = not inflected and first not in words_in("not_verbs", "determiners")
    return may_be_a_verb and second in words_in("determiners")


def _has_subject(words: list[str]) -> bool:
    """Whether it only looks like an order, as "Import order is checked by the linter" does."""
    if words[0] in words_in("before_a_statement"):
        return False
    for word in words[1:5]:
        if word in words_in("finite"):
            return True
        if word in words_in("after_a_verb", "determiners") or word in ("which", "where", "there"):
            break
    return False


def _is_fragment(prose: str) -> bool:
    words = _WORD.findall(prose.rpartition(": ")[2])
    is_statement = not words_in("finite").isdisjoint(words) or "see" in words or words[:1] == [CODE]
    return 2 <= len(words) <= 25 and not is_statement and not prose.endswith((":", "?"))
