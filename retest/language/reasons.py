"""The reason that a rule gives for itself, in its author's words."""

import re

from retest.language.inline import sentences, skeleton
from retest.language.languages import Language
from retest.language.orders import Force, force_of
from retest.language.phrases import any_of

WHY = re.compile(r"\b(?:Why|Reason|Rationale|Because): ")

_NEXT_LABEL = re.compile(r" How to apply: |\n")
_REASON_FOLLOWS = re.compile(
    r"(?i)\b(?:because(?! of)|since(?! v?\d)|as(?= (?:it|they|this|these|that) ))\s"
    r"|\b(?=(?:because of|due to|enforced by|(?<!, )(?<!do )so (?!far|on\b)\w+|otherwise(?=,? \S+ )"
    r"|or (?:else|it will|you will|you'll)|to (?:avoid|prevent|ensure|guarantee|reduce|keep)"
    r"|for (?:\w+bility|clarity|consistency|performance|speed)|which (?:\w+s|will|would|can))\b)"
)
_REASON_PRECEDES = re.compile(r"(?i)[,;] (?:so|therefore|hence) ")
_ASIDE = re.compile(
    r" ?\u2014 ?| (?:\u2013|--?) |; |: |, (?=(?:it|they|this|that)\b)| \((?=[^()]{12,200}\))"
)
_STATEMENT = any_of(
    r"is|are|was|were|has|have|will|would|can|cannot|does|\w+n't|it|they|these|this|it's|they're",
    r"fails?|breaks?|hangs?|causes?|makes?|prevents?|lacks?|needs?|requires?|rejects?|hides?",
    r"uses|runs|skips|lets|drops|throws|means|depends|(?:auto-?|re)?generated",
)
_NOT_A_REASON = re.compile(
    r"(?:see|e\.g|i\.e|for example|example|exception|if|when|unless|for|you can)\b"
)


def reason_in(rule: str, language: Language) -> str | None:
    if labelled := WHY.search(rule):
        return _NEXT_LABEL.split(rule[labelled.end() :])[0].strip() or None
    parts = sentences(rule)
    for sentence in parts:
        if found := _REASON_FOLLOWS.search(sentence):
            return _tidy(sentence[found.end() :])
        if found := _REASON_PRECEDES.search(sentence):
            orders = force_of(sentence[found.end() :]) > Force.FRAGMENT
            return _tidy(sentence[: found.start()] if orders else sentence)
        if language.find("reason", sentence.lower()):
            return _tidy(sentence)
    # With no connective, a statement that stands beside the order is taken to explain it.
    clauses = [clause for sentence in parts for clause in _ASIDE.split(sentence)]
    return next((_tidy(each) for each in clauses if len(clauses) > 1 and _explains(each)), None)


def _explains(clause: str) -> bool:
    prose = skeleton(clause)
    if prose.count(" ") < 2 or clause.count("`") % 2 or _NOT_A_REASON.match(prose):
        return False
    return bool(_STATEMENT.search(prose)) and force_of(clause) <= Force.FRAGMENT


def _tidy(reason: str) -> str | None:
    reason = reason.strip(" ,;:.")
    return (reason.removesuffix(")") if reason.count(")") > reason.count("(") else reason) or None
