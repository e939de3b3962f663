"""Guesses a rule's kind from its wording, and says which words decided."""

import re

from retest.language import conditions
from retest.language.harms import harm_in
from retest.language.inline import CODE, folded, skeleton
from retest.language.languages import UNKNOWN, Language
from retest.language.phrases import NEAR, any_of, citing
from retest.model.directive import Kind

_TITLE_OF_A_TOOL = any_of(
    r"generated|enforced|lint(?:er|ing)?|prettier|biome|eslint|oxlint|ruff|clippy|rubocop"
)
_TITLE_OF_TASTE = any_of(r"naming|commit messages?|comments|tone|writing style")
_TITLE_OF_TRAPS = any_of(
    r"gotchas?|pitfalls?|caveats?|quirks?|footguns?|workarounds?",
    r"troubleshooting|known \w+|learnings",
)
_MATTER_OF_TASTE = re.compile(
    r"(?:[^:.`]{0,40}: )?(?:prefer|favou?r|consider|(?:try|aim|strive)(?: \w+)? (?:to|for)|ask)\b"
)
_WRITING = any_of(
    r"naming|commit (?:messages?|subjects?|titles?)|docstrings?|jsdoc|(?:code|inline) comments?",
    r"tone|wording|(?:camel|pascal|snake|kebab)[ _-]?case|abbreviations?",
)
_ROUTINE = any_of(
    rf"run\b{NEAR}before (?:\w+ ){{0,2}}(?:commit|push|submit|open|finish|finaliz|hand|pr)\w*",
    rf"before (?:\w+ ){{0,2}}(?:commit|push|submit|open|finish|finaliz|hand|pr)\w*\b{NEAR}run",
    r"unless (?:\w+ly )?(?:asked|requested|instructed)",
)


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
    if why := _taste(prose, title):
        return Kind.PREFERENCE, why
    if why := conditions.likely_condition(rule, prose, language):
        return Kind.CHECKABLE, why
    return _by_default(prose, title, language)


def _taste(prose: str, title: str) -> str | None:
    if found := _MATTER_OF_TASTE.match(prose) or _TITLE_OF_TASTE.search(title):
        return citing("it is worded as a matter of judgement", found[0])
    if found := _ROUTINE.search(prose) or _WRITING.search(prose):
        return citing("it sets a way of working or writing", found[0])
    return None


def _by_default(prose: str, title: str, language: Language) -> tuple[Kind, str]:
    if found := _TITLE_OF_A_TOOL.search(title):
        return Kind.CHECKABLE, citing("its heading puts it down to a tool", found[0])
    if CODE in prose and (found := _TITLE_OF_TRAPS.search(title)):
        return Kind.VIOLATION, citing("its heading says that something goes wrong", found[0])
    if language is UNKNOWN:
        return Kind.CHECKABLE, "it is a list item in a language that retest has no cues for"
    return Kind.PREFERENCE, "it names no condition that could change"
