"""The check that recipes give a rule, as a value that can be kept."""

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
    premise: str  # reads after "it holds while"
    probes: list[tuple[str, dict[str, Any]]]  # each one's type and fields

    @classmethod
    def of(cls, recipe: str, premise: str, holds_while: Iterable[Probe]) -> Self:
        return cls(
            recipe, premise, [(type(p).__name__, msgspec.to_builtins(p)) for p in holds_while]
        )

    def given_to(self, rule: Directive) -> Directive:
        holds_while = (msgspec.convert(keys, getattr(probes, kind)) for kind, keys in self.probes)
        return replace(
            rule,
            kind=Kind.CHECKABLE,
            check=Check(holds_while=tuple(holds_while)),
            recipe=self.recipe,
            family=rule.family or self.recipe,
            guess=f"it holds while {self.premise}",
        )
