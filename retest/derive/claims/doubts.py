"""What the words around a name say about whether it should exist. Most cues are English."""

import re
from enum import StrEnum

from retest.language.prose import Mention
from retest.language.stance import Stance


class Doubt(StrEnum):
    """Why a thing that is not there may be no fault."""

    ELSEWHERE = "it may be in another repository, or on another machine"
    OPTIONAL = "it may be optional, or a default"
    UNCOMMITTED = "it may not be committed"
    PAST = "it may be a remark on the past"
    CONVENTION = "it may only show how to name one"
    EXAMPLE = "it may be an example"
    UNMADE = "it may be yet to be made"
    AVOIDED = "it is only named as a thing to avoid"
    PATTERN = "it may stand for several paths"
    ADDRESS = "it may be part of a URL"
    FOREIGN = "the words about it, which are not English, may say so"
    NO_SIGN = "nothing shows that it should be here"


# Emphasis, and the other names in a list, may stand between a cue and the name.
_GAP = r"(?:[\s`*_\"'(\[\],:/·]|\b(?:the|an?|any|and|or|nor|file|folder|directory)\b)*+$"

_IN_SENTENCE = {
    Doubt.ELSEWHERE: (
        r"\b(?:another|other|separate|sibling|upstream|downstream|external|private|their|that)"
        r" (?:\S+ )?(?:repo|project|checkout|codebase)|\bupstream(?:'s)? `"
        r"|(?:`|\)|\w[-/]\w+) (?:repo|repository|checkout)\b|\b(?:user|consumer|customer)s?'"
        r"|\b(?:in|inside|on) (?:the|a|your) (?:container|image|server|device|bucket|archive)\b"
        r"|\bon (?:the )?(?:\S+ branch|branch)\b"
    ),
    Doubt.OPTIONAL: (
        r"\b(?:if|when|unless|where) (?:\S+ ){0,6}(?:exists?|present|available|missing|found)\b"
        r"|\b(?:optional(?:ly)?|if any|if (?:there is|it has|you have))\b"
    ),
    Doubt.UNCOMMITTED: (
        r"\b(?:git-?ignored|untracked|not (?:committed|checked in|tracked)|at run ?time)"
    ),
    Doubt.UNMADE: (
        r"\b(?:planned|proposed|future|todo|to be (?:added|created)|not yet)\b|作成|创建|新建"
    ),
}
_BEFORE = {
    Doubt.PAST: (
        r"\b(?:was|were|ha(?:s|ve|d) been) (?:\w+ly )?(?:completed|done|based|ported|adapted)\b"
        r"(?!.*\b(?:see|now)\b)"
    ),
    Doubt.OPTIONAL: rf"\b(?:defaults?(?: to| is|:)|falls? back to){_GAP}",
    Doubt.CONVENTION: (
        r"\b(?:naming|named? (?:it|them|files?|\w+ like)|file ?names?|[a-z]+[-_]?case)\b"
        rf"|\b(?:named|becomes?|maps? to){_GAP}"
    ),
    Doubt.EXAMPLE: (
        r"\b(?:e\.g\b|eg\b|ex[.:]|examples?\b|for instance|such as|like\b|say\b"
        r"|suppose|recommended|suggested|(?:good|bad|wrong)\W*:)|[❌✗例]"
    ),
    Doubt.UNMADE: (
        r"\b(?:creat(?:es?|ed|ing)|generat(?:es?|ing)|generated (?:at|in|into|to|as)|produc(?:es?"
        r"|ed)|emit(?:s|ted)?|outputs?|writes?|written|sav(?:es?|ed)|scaffolds?|downloads?)\b"
        r"(?!.*\b(?:see|from|with|using|follow|by)\b)"
        rf"|\b(?:new(?: \w+)?|add|adding|(?:copy|move|rename|extract) .{{1,80}} (?:to|as)){_GAP}"
    ),
}
_MADE_AFTER = re.compile(r"\W*(?:\w+ )?(?:is|are|will be|gets?) (?:\w+ )?(?:created|written)")
_EXAMPLE_HEADING = re.compile(r"\b(?:example|template|naming|planned|future|roadmap)", re.I)
_POINTER = re.compile(
    r"\b(?:see|read|follow|consult|refer to|(?:lives?|defined|documented|described|located|found"
    rf"|implemented|configured|details|is|are) (?:in|at|under)){_GAP}"
)


def doubt_of(mention: Mention) -> Doubt | None:
    """Why the text may not mean that the thing is in this project now."""
    lead = mention.passage.introduction
    before = f"{lead} {mention.before}" if lead.rstrip("*_ ").endswith(":") else mention.before
    for cues, words in ((_IN_SENTENCE, f"{before}·{mention.after}"), (_BEFORE, before)):
        for why, cue in cues.items():
            if re.search(cue, words):
                return why
    if Stance(mention).is_avoided:
        return Doubt.AVOIDED
    if _MADE_AFTER.match(mention.after):
        return Doubt.UNMADE
    return Doubt.EXAMPLE if _EXAMPLE_HEADING.search(mention.passage.heading) else None


def doubt_of_command(mention: Mention) -> Doubt | None:
    """As `doubt_of`, but a command that creates something must itself exist."""
    why = doubt_of(mention)
    if why is Doubt.EXAMPLE:
        return why if Stance(mention).is_example else None
    return why if why in (Doubt.ELSEWHERE, Doubt.AVOIDED, Doubt.OPTIONAL) else None


def pointed_at(mention: Mention) -> bool:
    """Whether the reader is sent there: "see X", "defined in X"."""
    return bool(_POINTER.search(mention.before))
