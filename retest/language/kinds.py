"""Guesses a rule's kind from its wording, and says which words decided."""

from retest.language import conditions
from retest.language.evidence import citing, evidence
from retest.language.harms import harm_in
from retest.language.inline import CODE, folded, skeleton
from retest.language.languages import UNKNOWN, Language
from retest.model.directive import Kind


def guess_kind(rule: str, language: Language, heading: str = "") -> tuple[Kind, str]:
    """The kind, and why. Harm is looked for first, so that it wins any doubt."""
    prose, title = skeleton(rule), skeleton(heading)
    if why := harm_in(folded(rule), language):
        return Kind.IRREVERSIBLE, why
    if why := conditions.certain_condition(prose):
        return Kind.CHECKABLE, why
    if why := conditions.consequence(rule, prose):
        return Kind.VIOLATION, why
    if why := conditions.fact_about_code(rule, prose, language):
        return Kind.CHECKABLE, why
    if why := evidence(prose, "conditions.outage") or evidence(rule, "conditions.bug_report"):
        return Kind.CHECKABLE, why
    if why := conditions.malfunction(rule, language):
        return Kind.CHECKABLE, why
    if why := _taste(prose, title):
        return Kind.PREFERENCE, why
    if why := conditions.likely_condition(rule, prose, language):
        return Kind.CHECKABLE, why
    return _by_default(rule, prose, title, language)


def _taste(prose: str, title: str) -> str | None:
    return (
        evidence(prose, "kinds.judgement")
        or evidence(title, "kinds.title_of_taste")
        or evidence(prose, "kinds.routine", "kinds.writing")
    )


def _by_default(rule: str, prose: str, title: str, language: Language) -> tuple[Kind, str]:
    if why := evidence(title, "kinds.title_of_a_tool"):
        return Kind.CHECKABLE, why
    if CODE in prose and (why := evidence(title, "kinds.title_of_traps")):
        return Kind.VIOLATION, why
    if reason := conditions.stated_reason(rule, language):
        return Kind.CHECKABLE, citing("it gives a reason, which may not last", reason)
    if language is UNKNOWN:
        return Kind.CHECKABLE, "it is a list item in a language that retest has no cues for"
    return Kind.PREFERENCE, "it names no condition that could change"
