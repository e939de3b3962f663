"""Finds the condition that a rule rests on: something that could change, and so be tested.

`prose` is the skeleton of `rule`.
"""

from retest.language.cues import cue
from retest.language.evidence import citing, evidence
from retest.language.inline import CODE, folded, skeleton
from retest.language.languages import Language
from retest.language.reasons import reason_in

_LIKELY = (
    "conditions.settings",
    "conditions.installed",
    "conditions.choice",
    "conditions.agreement",
)


def certain_condition(prose: str) -> str | None:
    return evidence(prose, "conditions.generated", "conditions.enforced")


def consequence(rule: str, prose: str) -> str | None:
    """What the rule says will go wrong, if it is broken."""
    return evidence(prose, "conditions.consequence") or evidence(rule, "conditions.needs_a_flag")


def fact_about_code(rule: str, prose: str, language: Language) -> str | None:
    symbol = _symbol_in(rule) if CODE in rule else None
    if symbol and (cue("conditions.behaviour").search(prose) or _gives_a_fact(rule, language)):
        return citing("it rests on a fact about the code that it names", symbol)
    return None


def malfunction(rule: str, language: Language) -> str | None:
    reason = reason_in(rule, language)
    return evidence(skeleton(reason), "reasons.malfunction") if reason else None


def stated_reason(rule: str, language: Language) -> str | None:
    """Not one such as "for clarity", which is a taste in itself."""
    reason = reason_in(rule, language)
    return None if not reason or reason.startswith("for ") else reason


def likely_condition(rule: str, prose: str, language: Language) -> str | None:
    text = folded(rule)
    return (
        evidence(prose, *_LIKELY)
        or evidence(_without_mentions(text), "conditions.place")
        or evidence(text, "conditions.tool", *language.cues("condition"))
        or _chosen_code(rule, prose)
    )


def _chosen_code(rule: str, prose: str) -> str | None:
    if not cue("conditions.chooses_code").search(prose) or cue("conditions.hedge").search(prose):
        return None
    symbol = _symbol_in(rule)
    if symbol and not cue("conditions.library_symbol").match(symbol):
        return citing("it rests on the code that it says to use", symbol)
    return None


def _symbol_in(rule: str) -> str | None:
    spans = _without_mentions(rule).split(CODE)[1::2]
    return next((span[:40] for span in spans if cue("conditions.symbol").match(span)), None)


def _without_mentions(text: str) -> str:
    return cue("conditions.mere_mention").sub("", text)


def _gives_a_fact(rule: str, language: Language) -> bool:
    """A reason such as "for clarity" or "to keep it short" is an aim, which can't lapse."""
    reason = reason_in(rule, language)
    return reason is not None and not reason.startswith(("for ", "to "))
