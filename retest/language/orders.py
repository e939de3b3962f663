"""Tells an order from a description, in English."""

import re
from collections.abc import Iterator
from enum import IntEnum

from retest.language import verbs
from retest.language.inline import CODE, sentences, skeleton, without_code
from retest.language.phrases import any_of


class Force(IntEnum):
    """How surely a passage is a rule. The less sure, the more its section has to vouch for it."""

    NONE = 0
    FRAGMENT = 1  # "Four spaces, double quotes"
    STEP = 2  # "Add a route"
    ADVICE = 3  # "Keep functions short"
    DEMAND = 4  # "Never edit it"


_DEMAND = any_of(
    r"must(?:n't)?|shall|(?:should(?:n't)?|ought to)(?! (?:see|now|look like|print|output)\b)",
    r"make sure|be sure|be careful|take care|under no circumstances|not allowed|not permitted",
    r"forbidden|prohibited|banned|disallowed|discouraged|off.limits|non-negotiable",
    r"(?:you|we) (?:(?:need|have) to|always|never|do not|don't|prefer|avoid|may (?:not|only))",
    r"(?:is|are) (?:preferred|required to|expected to|not to be)",
    r"it(?: is|'s) (?:important|essential|vital)|mandatory(?=:)|(?:is|are) mandatory",
)
# "Never run it" is an order, and "never runs twice" is not.
_ALWAYS = r"(?:always|never) (?!need\b|[a-z]+(?<![su])s\b|[a-z]+(?<!e)ed\b(?<!embed))"
_OPENING_DEMAND = re.compile(rf"{_ALWAYS}|(?:avoid|do not|don'?t) ")
_LATER_DEMAND = re.compile(
    rf"(?:,|\band|\bbut|\bso) (?:{_ALWAYS}|(?:do not|don't|avoid|prefer) (?!need|have|exist|know))"
)
_SHOUTED = re.compile(r"\b(?:NEVER|ALWAYS|DO NOT|DON'T|ONLY)\b")
_NORM = any_of(
    r"(?:go|goes|belong|belongs) (?:in|into|under|at|to|through|here|there)",
    r"(?<!not )(?<!n't )(?<!no )(?<!never )(?<!that )(?<!you )(?<!\()"
    r"(?:needs?|requires?)(?= (?!it\b))",
    r"(?:is|are) required|required(?= for| in| on|\W*$)|(?:has|have) to|is enforced",
    r"(?:do|does|will|wo)(?: not|n't) work|unnecessary to|no need to",
    r"^uses \S+ \(?not|^prefers|^wants|preferred|recommended|we (?:use|follow|keep)|` \(?not(?= `)",
)
_LIMIT = re.compile(r"no (?!longer|need|one\b)[\w`\"]|only |max(?:imum)? (?:of )?\d|at most ")
_OBLIGATION = any_of(
    r"before|after|instead|rather than|not|only|unless|whenever|when|if|first|every|otherwise"
)
_CLAUSE_BREAK = re.compile(r"[;:] | ?(?:\u2014|→|=>) ?| --? | -> |, (?=so |then )| \((?=use |do)")
_CONDITION = re.compile(
    r"(?:if|when|whenever|before|after|for|to|in|on|once|while|unless|where|as|since|because|with"
    r"|during|from|by|inside|within|instead|rather|otherwise|until|at|prior"
    r"|(?:most|more) \w+ly|above all)\b"
)
_WORD = re.compile(r"""[`"]|[\w'-]+(?:\.\w+)*""")
_LEADING_MARKS = re.compile(r'[^\w`"]*')

# `make test`: run the tests
_NAME_AND_PURPOSE = re.compile(
    r"\W{0,3}(?:`(?:,? (?:or |and |/ )?`){0,4}|[^\W_]*[./_-][\w./-]*)(?: \([^()]{0,60}\))?"
    r"(?::| ?\u2014| --?| →) "
)
# Run the tests: `make test`
_PURPOSE_AND_COMMAND = re.compile(
    r"(?!\W*no )(?:(?:run|to|build|start|install) [^`:.]{1,60}|(?:[^`:. ]+ ){0,3}[^`:. ]+)"
    r"(?::| \u2014| -) `(?:[^`.;]{0,50}`){0,3}(?: \([^()]*\)| to [^.;]*)?\.?$"
)
# A new route? → `api/`
_QUESTION_AND_PLACE = re.compile(r"[^?]{1,80}\? (?:→|->) ")
_PREAMBLE = re.compile(r"this (?:file|document|guide) (?:provides|contains|describes|covers)")
_ASIDE = re.compile(r"\W*(?:examples?|e\.g\.|good|bad|wrong|right|(?:in)?correct|todo|done) ?:")


def force_of(text: str) -> Force:
    """`text` is readable prose."""
    parts = [skeleton(sentence) for sentence in sentences(text)]
    prose = " ".join(parts)
    if _ASIDE.match(prose):
        return Force.NONE
    force = max(map(_force_of_sentence, parts), default=Force.NONE)
    if force is Force.DEMAND or _SHOUTED.search(without_code(text)):
        return Force.DEMAND
    if _QUESTION_AND_PLACE.match(prose):
        return Force.ADVICE
    if name := _NAME_AND_PURPOSE.match(prose):
        purpose, *more = re.split(r"[.;] ", prose[name.end() :])
        advises = _force_of_clause(purpose) is Force.ADVICE
        return force if advises or any(map(_force_of_sentence, more)) else Force.NONE
    if _PURPOSE_AND_COMMAND.match(prose):
        return force if force is Force.ADVICE else Force.NONE
    return force or (Force.FRAGMENT if _is_fragment(prose) else Force.NONE)


def _force_of_sentence(sentence: str) -> Force:
    if sentence.endswith("?") or _PREAMBLE.match(sentence):
        return Force.NONE
    if _DEMAND.search(sentence) or _LATER_DEMAND.search(sentence):
        return Force.DEMAND
    force = max(map(_force_of_clause, _clauses(sentence)), default=Force.NONE)
    if force is Force.STEP and _OBLIGATION.search(sentence):
        return Force.ADVICE
    return force or (Force.STEP if _NORM.search(sentence) else Force.NONE)


def _clauses(sentence: str) -> Iterator[str]:
    """Each place at which an order could begin."""
    for part in _CLAUSE_BREAK.split(sentence):
        clause = _LEADING_MARKS.sub("", part, count=1)
        yield clause
        if _CONDITION.match(clause):
            yield from clause.split(", ")[1:]


def _force_of_clause(clause: str) -> Force:
    words = _WORD.findall(clause[:200])
    while len(words) > 1 and words[0] in verbs.ADVERBS:
        del words[0]
    if len(words) < 2:
        return Force.NONE
    if _OPENING_DEMAND.match(" ".join(words[:3])):
        return Force.DEMAND
    if _has_subject(words):
        return Force.NONE
    if words[0] in verbs.ADVISING and words[1] not in ("case", "cases", "of"):
        return Force.ADVICE
    return Force.STEP if _is_imperative(words) or _LIMIT.match(clause) else Force.NONE


def _is_imperative(words: list[str]) -> bool:
    first, second = words[:2]
    if first in verbs.ACTING or first.endswith(("alize", "erize", "itize", "ify")):
        return second != "of"
    if first in verbs.NOUNS_TOO:
        paired = second in ("and", "or") and not verbs.ACTING.isdisjoint(words[2:3])
        return paired or second in verbs.AFTER_A_VERB or not verbs.WHEN.isdisjoint(words[2:7])
    inflected = first.endswith(("s", "ed", "ing", "ly")) or not first.isalpha()
    return second in verbs.DETERMINERS and not inflected and first not in verbs.NOT_VERBS


def _has_subject(words: list[str]) -> bool:
    """Whether it only looks like an order, as "Import order is checked by the linter" does."""
    if words[0] in verbs.BEFORE_A_STATEMENT:
        return False
    for word in words[1:5]:
        if word in verbs.FINITE:
            return True
        if word in verbs.AFTER_A_VERB or word in ("which", "where", "there"):
            break
    return False


def _is_fragment(prose: str) -> bool:
    words = _WORD.findall(prose.rpartition(": ")[2])
    is_statement = not verbs.FINITE.isdisjoint(words) or "see" in words or words[:1] == [CODE]
    return 2 <= len(words) <= 25 and not is_statement and not prose.endswith((":", "?"))
