"""What recipes make of a rule, as a value that can be kept."""

from collections.abc import Iterable
from typing import Any, Self

import msgspec
from msgspec.structs import replace

from retest import probes
from retest.model.check import Check
from retest.model.directive import Directive, Kind
from retest.probes import Probe


def may_get_a_check(rule: Directive) -> bool:
    """Not once a person has given its kind or its check."""
    return not (rule.guess is None or rule.check or rule.trouble or rule.kind is Kind.IRREVERSIBLE)


class DerivedCheck(msgspec.Struct, frozen=True):
    recipe: str
    condition: str  # reads after "it holds while"
    probes: list[tuple[str, dict[str, Any]]]  # each one's type and fields

    @classmethod
    def of(cls, recipe: str, condition: str, holds_while: Iterable[Probe]) -> Self:
        typed = [(type(probe).__name__, msgspec.to_builtins(probe)) for probe in holds_while]
        return cls(recipe, condition, typed)

    def given_to(self, rule: Directive) -> Directive:
        holds_while = (msgspec.convert(keys, getattr(probes, kind)) for kind, keys in self.probes)
        return replace(
            rule,
            kind=Kind.CHECKABLE,
            check=Check(holds_while=tuple(holds_while)),
            recipe=self.recipe,
            family=rule.family or self.recipe,
            guess=f"it holds while {self.condition}",
        )


class Derivation(msgspec.Struct, frozen=True):
    premises: tuple[str, ...]  # the rule's words in which recipes found a condition
    check: DerivedCheck | None = None
    untested: str | None = None  # what it seems to rest on, where no check tests its reason

    def given_to(self, rule: Directive) -> Directive:
        rule = replace(rule, premises=self.premises)
        if self.check:
            return self.check.given_to(rule)
        if self.untested and rule.kind is Kind.PREFERENCE:
            why = f"it takes for granted that {self.untested}"
            return replace(rule, kind=Kind.CHECKABLE, guess=why)
        return rule
