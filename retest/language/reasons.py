"""The reason that a rule gives for itself, in its author's words."""

from retest.language.cues import cue
from retest.language.inline import sentences, skeleton
from retest.language.languages import Language
from retest.language.orders import Force, force_of


def without_reason(rule: str) -> str:
    """The rule up to its "Why:", unless that is all there is."""
    return cue("reasons.label").split(rule)[0].strip() or rule


def reason_in(rule: str, language: Language) -> str | None:
    if labelled := cue("reasons.label").search(rule):
        return cue("reasons.end_of_label").split(rule[labelled.end() :])[0].strip() or None
    parts = sentences(rule)
    for sentence in parts:
        if found := cue("reasons.follows").search(sentence):
            return _tidy(sentence[found.end() :])
        if found := cue("reasons.precedes").search(sentence):
            orders = force_of(sentence[found.end() :]) > Force.FRAGMENT
            return _tidy(sentence[: found.start()] if orders else sentence)
        if language.finds("reason", sentence.lower()):
            return _tidy(sentence)
    # With no connective, a statement that stands beside the order is taken to explain it.
    clauses = [clause for sentence in parts for clause in cue("reasons.aside").split(sentence)]
    return next((_tidy(each) for each in clauses if len(clauses) > 1 and _explains(each)), None)


def _explains(clause: str) -> bool:
    prose = skeleton(clause)
    if prose.count(" ") < 2 or clause.count("`") % 2 or cue("reasons.not_a_reason").match(prose):
        return False
    return bool(cue("reasons.statement").search(prose)) and force_of(clause) <= Force.FRAGMENT


def _tidy(reason: str) -> str | None:
    reason = reason.strip(" ,;:.")
    return (reason.removesuffix(")") if reason.count(")") > reason.count("(") else reason) or None
