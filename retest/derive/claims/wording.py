"""What the words around a name say about whether it should exist. Most cues are English."""

import re
from enum import StrEnum

from retest.derive.claims.passages import REACH, Mention, blotted
from retest.language.inline import folded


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
_NOT = r"(?:\bnot|\bnever|n't|\bavoid|\bno need to)[*_]*"

_ABSENT_BEFORE = re.compile(
    r"\b(?:no(?: (?!(?:to|in|of|from|for|under|on)\b)[\w-]+){0,2}|not|never|without|neither|old"
    r"|instead of|rather than|unlike|former"
    rf"|obsolete|was|not have)[*_]* {_GAP}|n't have{_GAP}"
    rf"|{_NOT} (?:\w+ )?(?:re-?)?(?:creat|add|introduc|commit|restor|invent)\w*"
    rf"(?: (?!(?:to|in|into|under)\b)[\w-]+){{0,3}}{_GAP}"
    r"|\b(?:removed|deleted|dropped|retired|replace[sd]|supersede[sd]|formerly|previously"
    r"|originally|no longer|used to (?:be|live)|(?:renamed|moved|migrated|extracted|split) from)\b"
    r"(?!.*\b(?:to|by|with|now|use|see)\b)[^;—]*$"
    rf"|\b(?:renamed|moved){_GAP}"
)
_ABSENT_AFTER = re.compile(
    r"[^;]{0,80}?(?:\b(?:was|were|been|is|are|got|now) (?:\w+ )?"
    r"(?:removed|deleted|renamed|moved|replaced|retired|dropped|merged|folded|split|gone|absent)\b"
    r"|\bno longer (?:exist|there|present|used)|(?:not|n't|never) (?:yet )?exist"
    r"|\((?:removed|deleted|gone|deprecated|old)\b)"
    r"|[`)*]*[;:,.—\s-]+(?:it|that|this|which)(?: \w+)? (?:(?:was|is|has been) (?:removed|deleted"
    r"|renamed|gone)|no longer exists|(?:does not|doesn't) exist)"
)
_ABSENT_HEADING = re.compile(r"^\W*(?:removed|deleted|change ?log|history|recent changes)\b", re.I)

_ABSENT_IN_CJK = re.compile(r"[删削][除 ]|已删|移除|退役|廃止|废弃|삭제")
_BAN = re.compile(r"\W*(?:you must )?(?:never|don'ts?|do not|must not|avoid)(?: do(?: this)?)?\W*")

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
    Doubt.AVOIDED: rf"{_NOT} (?:use|using|run|running|call|look for|put .* in){_GAP}",
}
_MADE_AFTER = re.compile(r"\W*(?:\w+ )?(?:is|are|will be|gets?) (?:\w+ )?(?:created|written)")
_EXAMPLE_HEADING = re.compile(r"\b(?:example|template|naming|planned|future|roadmap)", re.I)
_OUTRIGHT_EXAMPLE = re.compile(
    r"\b(?:e\.g\b|for example|example:|such as|like\b|syntax|format:)|❌"
)
_POINTER = re.compile(
    r"\b(?:see|read|follow|consult|refer to|(?:lives?|defined|documented|described|located|found"
    rf"|implemented|configured|details|is|are) (?:in|at|under)){_GAP}"
)


def said_absent(mention: Mention) -> bool:
    """Whether the text itself says that the thing is gone, or must not be there."""
    under_ban = any(map(_BAN.fullmatch, (folded(_heading(mention)), _lead(mention))))
    return bool(
        _ABSENT_BEFORE.search(f"never {mention.before}" if under_ban else mention.before)
        or mention.before.count("~~") % 2  # struck out
        or _ABSENT_IN_CJK.search(mention.before + mention.after)
        or _ABSENT_AFTER.match(mention.after)
        or _ABSENT_HEADING.search(_heading(mention))
    )


def doubt(mention: Mention) -> Doubt | None:
    """Why the text may not mean that the thing is in this project now."""
    lead = _lead(mention)
    before = f"{lead} {mention.before}" if lead.rstrip("*_ ").endswith(":") else mention.before
    for cues, words in ((_IN_SENTENCE, f"{before}·{mention.after}"), (_BEFORE, before)):
        for why, cue in cues.items():
            if re.search(cue, words):
                return why
    if _MADE_AFTER.match(mention.after):
        return Doubt.UNMADE
    return Doubt.EXAMPLE if _EXAMPLE_HEADING.search(_heading(mention)) else None


def doubt_of_command(mention: Mention) -> Doubt | None:
    """As `doubt`, but a command that creates something must itself exist."""
    why = doubt(mention)
    if why is Doubt.EXAMPLE:
        return why if is_example(mention) else None
    return why if why in (Doubt.ELSEWHERE, Doubt.AVOIDED, Doubt.OPTIONAL) else None


def is_example(mention: Mention) -> bool:
    return bool(_OUTRIGHT_EXAMPLE.search(mention.before))


def pointed_at(mention: Mention) -> bool:
    """Whether the reader is sent there: "see X", "defined in X"."""
    return bool(_POINTER.search(mention.before))


def _lead(mention: Mention) -> str:
    """The last sentence of what introduces the block."""
    return folded(blotted(mention.passage.block.lead[-REACH:])).rpartition(". ")[2]


def _heading(mention: Mention) -> str:
    return "".join(mention.passage.block.headings[-1:])
