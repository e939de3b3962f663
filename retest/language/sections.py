"""What a heading, or the line that introduces a list, says about the text under it."""

import functools
import re

from retest.language.inline import readable, skeleton
from retest.language.orders import Force
from retest.language.phrases import any_of

_OF_RULES = any_of(
    r"rules?|conventions?|style|standards?|principles?|practices?|polic(?:y|ies)|preferences?",
    r"formatting|naming|etiquette|commit messages?|guardrails?|boundaries|anti-?patterns?",
    r"checklist|forbidden|prohibited|banned",
    r"(?:code|coding|commit|pr|pull request|general|writing) (?:guidelines?|quality|requirements)",
)
_OF_WORK = any_of(
    r"^(?:adding|creating|writing|making|changing|updating|working|when|before|after|how to)",
    r"guidelines?|guidance|requirements|instructions|workflows?|gotchas|pitfalls|mistakes|notes",
)
_OF_FACTS = any_of(
    r"commands?|scripts|architecture|overview|structure|layout|features|capabilities|components",
    r"(?:data|request|control|execution) flow|how it works|lifecycle|pipeline|stack|about",
    r"references?|resources|links|glossary|contents|quick ?start|getting started|installation",
    r"examples?|usage|key files|modules|responsibilities|endpoints|environment variables",
)
_TELLS_WHAT_HAPPENS = re.compile(
    r"(?<!you) (?:will|can|runs|does|includes?|supports|provides|handles|performs|checks):$"
)
_OF_PLANS = any_of(r"roadmap|to-?dos?(?=\W*$)(?<!to-do)|next steps|future \w+|recent \w+|history")
_POLARITY = re.compile(
    r"\W*(?:(?:you|what|things|actions|patterns) (?:to |you )?)?"
    r"(?:(?:must|should)(?: not| never| always)?|always|never|do not|don'?ts?|do'?s?|not to do"
    r"|avoid|ask(?: first| before)?|forbidden|prohibited|banned|not allowed)"
    r"(?: (?:do|use|these|this|that|first|the following|patterns|actions|practices|ever)){0,3}\W*"
)
_ENDS_IN_A_MODAL = re.compile(r"(?i) ((?:must|should)(?: not| never| always)?|never|do not):$")


@functools.lru_cache(maxsize=256)
def force_needed(titles: tuple[str, ...]) -> Force:
    """The least force that makes a rule under these titles. The nearest that tells decides."""
    for distance, title in enumerate(skeleton(readable(title)) for title in reversed(titles)):
        if _OF_PLANS.search(title) or tells_what_happens(title):
            return Force.DEMAND
        if _OF_RULES.search(title):
            return Force.FRAGMENT if distance == 0 else Force.STEP
        if _OF_WORK.search(title):
            return Force.STEP
        if _OF_FACTS.search(title):
            return Force.ADVICE
    return Force.STEP


def tells_what_happens(lead: str) -> bool:
    """Whether, as after "The release job will:", the steps that follow are not the reader's."""
    return bool(_TELLS_WHAT_HAPPENS.search(lead[-30:]))


def polarity(title: str) -> str | None:
    """The words of a title such as "Never:", which makes a rule of each item under it."""
    words = readable(title)
    if modal := _ENDS_IN_A_MODAL.search(words[-30:]):
        return modal[1].capitalize()
    if len(words) > 50 or not _POLARITY.fullmatch(skeleton(words)):
        return None
    return re.sub(r"^\W+|\W+$", "", words)
