"""What a recipe's conditions can show, and so whether a rule may hold by them."""

from collections.abc import Callable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from retest.derive.recipes.condition import Condition
from retest.instructions.forms import is_on_demand
from retest.language.cues import cue
from retest.language.inline import skeleton
from retest.language.prose import Passage
from retest.model.directive import Directive, plain
from retest.repo.view import Repo

SHORT_RULE = 30  # words; past this, one condition is not the whole of a rule
ONE_REASON = 70  # words; past this, a rule has more reasons than the one that was read

ITS_WORDS = "the condition's own words"


class Finds(Enum):
    CAUSE = auto()  # the text itself gives it as the cause of something
    BASIS = auto()  # what an order may rest on; `Recipe.earns_holding` says whether it does
    PREMISE = auto()  # what a rule takes for granted, and is never its reason
    FACT = auto()  # what any line may state, and no rule rests on


class Recipe(NamedTuple):
    name: str
    find: Callable[[Passage, Repo], Iterator[Condition]]
    finds: Finds = Finds.BASIS
    states: str | None = None  # the kind of finding, if an audit checks it on any line
    as_reason: str | None = None  # a cue for the stated reasons that it tests, or ITS_WORDS
    needs_project: bool = True  # False if it suits a note that speaks of no known project

    @property
    def derives(self) -> bool:
        """Whether it ever gives a rule a check."""
        return self.finds in (Finds.CAUSE, Finds.BASIS)

    def earns_holding(self, condition: Condition, rule: Directive) -> bool:
        """Whether the condition is the rule's stated reason, or the whole of a short rule."""
        if not (self.derives and condition.is_reason):
            return False
        if rule.source and is_on_demand(rule.source.path):
            return False  # a step of a procedure often fits the project by chance
        if self.finds is Finds.CAUSE:
            return True
        if cue("reasons.malfunction").search(skeleton(f"{rule.rule} {rule.reason or ''}")):
            return False  # only to break the rule would show whether that still happens
        length = len(rule.rule.split())
        if not rule.reason:
            return length <= SHORT_RULE
        return length <= ONE_REASON and self._tests(rule.rule, rule.reason, condition)

    def _tests(self, rule: str, reason: str, condition: Condition) -> bool:
        if self.as_reason == ITS_WORDS:
            # As in "the build fails on dead code (`noUnusedLocals` is on)".
            aside = cue("reasons.in_brackets").match(rule.partition(reason)[2])
            return plain(condition.claim) in plain(reason + (aside[0] if aside else ""))
        return self.as_reason is not None and cue(self.as_reason).search(reason) is not None
