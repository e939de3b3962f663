"""What a test saw. These values are stored and exported, so fields are only ever added."""

from datetime import datetime
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import force_setattr

# All that records from 0.1.0 have in place of `by_name`. It is part of the format.
_PICKED_BY_NAME = "asked for by name"
# How `picked` ends for a lapse that was first seen at use, in a work tree that was being edited.
WHILE_EDITED = ", with uncommitted changes"


class Outcome(StrEnum):
    HOLDS = "holds"
    LAPSED = "lapsed"
    INCONCLUSIVE = "inconclusive"


class Method(StrEnum):
    PREDICATE = "predicate"
    VIOLATION = "violation"
    CLAIM = "claim"


class Run(Struct, frozen=True, kw_only=True):
    """One command that ran during a test."""

    label: str  # such as "probe", "obey" or "violate: verify"
    command: str
    exit_code: int | None  # None if it was stopped
    output: str  # the tail, with secrets masked and terminal escapes removed
    seconds: float
    changed: tuple[str, ...] = ()


class Observation(Struct, frozen=True):
    """A test's result, before it is stamped with a time and a place."""

    outcome: Outcome
    detail: str
    runs: tuple[Run, ...] = ()
    backend: str | None = None  # None if no command ran
    unenforced: tuple[str, ...] = ()  # caps that the back end could not enforce
    unasked: bool = False  # it is inconclusive only because no forge was asked


class Evidence(Struct, frozen=True, kw_only=True):
    id: str
    time: datetime
    directive: str
    fingerprint: str
    method: Method
    outcome: Outcome
    detail: str
    machine: str
    portable: bool = False  # it read only the repository, so every machine would agree
    claim: str | None = None  # as written in the rule, when the method is `claim`
    proof: bool = False  # from `retest prove`: about the check, not about the world
    runs: tuple[Run, ...] = ()
    duration: float = 0
    backend: str | None = None
    unenforced: tuple[str, ...] = ()
    commit: str | None = None
    picked: str = ""  # why it was tested now, in words
    watched: str | None = None  # a digest of the watched files and toolchain at the time
    by_name: bool = False  # someone asked for it, and no sweep chose it
    at_use: bool = False  # it ran as an agent used the rule, perhaps on half-edited files
    placed: datetime | None = None  # where it goes in the order, if not at `time`

    def __post_init__(self) -> None:
        if self.picked == _PICKED_BY_NAME:
            force_setattr(self, "by_name", True)

    @property
    def conclusive(self) -> bool:
        return self.outcome is not Outcome.INCONCLUSIVE

    @property
    def scope(self) -> str:
        """The machine that this result speaks for; empty for all of them."""
        return "" if self.portable else self.machine

    @property
    def place(self) -> datetime:
        return self.placed or self.time

    @property
    def order(self) -> tuple[datetime, str]:
        """The id breaks ties, so that merged ledgers agree whatever order they merged in."""
        return self.place, self.id


class NotApplicable(Struct, frozen=True):
    """A rule whose `only_if` is false here. It is counted, and nothing is recorded."""

    directive: str


class Unasked(Struct, frozen=True):
    """A rule whose issue was not asked about. It is counted, and nothing is recorded."""

    directive: str


Tested = Evidence | NotApplicable | Unasked
