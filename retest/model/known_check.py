"""A check as it was last seen, so that it can be missed. It is stored: only ever add fields."""

from datetime import datetime
from typing import Self

from msgspec import Struct

from retest.model.directive import Directive, digest, plain
from retest.model.output import masked


class KnownCheck(Struct, frozen=True, kw_only=True, omit_defaults=True):
    directive: str
    fingerprint: str
    rule: str = ""
    text: str | None = None  # a digest of the rule's lines
    path: str | None = None
    line: int | None = None
    declared_in: str | None = None  # None if it was derived
    missed: datetime | None = None  # when a sweep said that it was lost

    @classmethod
    def of(cls, directive: Directive) -> Self:
        source = directive.source
        return cls(
            directive=directive.id,
            fingerprint=directive.fingerprint,
            rule=masked(plain(directive.rule)[:200]),
            text=digest(plain(directive.text)) if directive.text else None,
            path=source.path if source else None,
            line=source.line if source else None,
            declared_in=None if directive.recipe else directive.declared_in,
        )
