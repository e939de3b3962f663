"""A rule, its reason, and the check of the condition under which that reason holds."""

import hashlib
import json
import re
import unicodedata
from enum import StrEnum
from functools import cached_property, lru_cache

from msgspec import Struct

from retest.model.check import Check
from retest.model.decision import NoteVersion
from retest.model.guard import Guard


class Kind(StrEnum):
    CHECKABLE = "checkable"
    VIOLATION = "violation"
    IRREVERSIBLE = "irreversible"
    PREFERENCE = "preference"


class Span(Struct, frozen=True, order=True):
    """Lines of a file, from 1 and inclusive. The path is absolute only outside the project."""

    path: str
    line: int
    end_line: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"

    def overlaps(self, other: "Span") -> bool:
        same_file = self.path == other.path
        return same_file and self.line <= other.end_line and other.line <= self.end_line


class Directive(Struct, frozen=True, kw_only=True, dict=True):
    id: str
    rule: str
    kind: Kind
    reason: str | None = None
    source: Span | None = None
    text: str = ""  # the source lines, in which the rule's claims are sought
    guess: str | None = None  # why the kind was guessed; None when a person gave it
    check: Check = Check()
    guards: tuple[Guard, ...] = ()
    recipe: str | None = None  # what derived the check; None when someone wrote it
    premises: tuple[str, ...] = ()  # its words that recipes read, for its check or as claims
    family: str | None = None
    watch: tuple[str, ...] = ()
    weight: float = 1
    declared_in: str | None = None  # the file that holds its entry, if it has one
    trouble: str | None = None  # why its entry can't be tested as it stands
    lead: str = ""  # such as "Never: ", from above the words that its entry quotes
    is_claim: bool = False  # it describes and orders nothing; `rule` is then its text
    by_agent: tuple[str, ...] = ()  # of check, reason and kind, those still as an agent gave them
    file: NoteVersion | None = None  # for a note of the memory tool's, which is a whole file

    @property
    def place(self) -> Span | None:
        """Its source or, for a note that is in no file now, where it last stood."""
        return self.source or (Span(self.file.path, 1, self.file.lines) if self.file else None)

    @property
    def wording(self) -> str:
        """As people are shown it."""
        return self.lead + self.rule

    @property
    def noun(self) -> str:
        return "claim" if self.is_claim else "rule"

    @property
    def section(self) -> str:
        """Of `retest.toml`, for its entry."""
        return "claim" if self.is_claim else "directive"

    @property
    def testable(self) -> bool:
        """Whether anything may run for this rule. Every path to a test asks here."""
        return self.kind in (Kind.CHECKABLE, Kind.VIOLATION) and bool(self.check)

    @cached_property
    def fingerprint(self) -> str:
        """Names the rule and check that evidence belongs to. Stored, so it must never change."""
        return digest([plain(self.rule), self.check.fingerprinted()])


_EMPHASIS = re.compile(r"[*`]+|(?<![^\W_])_+|_+(?![^\W_])")


@lru_cache(maxsize=16)  # a long note is searched once for each of its claims
def plain(text: str) -> str:
    """Text without its emphasis, layout or coding of accents, which never change what it says."""
    return " ".join(_EMPHASIS.sub("", unicodedata.normalize("NFC", text)).split())


def digest(value: object) -> str:
    """A short, stable hash of anything that JSON can hold."""
    canonical = json.dumps(value, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(canonical.encode()).hexdigest()[:32]
