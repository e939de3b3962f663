"""What a person decided about a rule. These values are stored, so fields are only ever added."""

from collections.abc import Callable, Iterable
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

Encoding = Literal["utf-8", "cp1252", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]


class Action(StrEnum):
    CONFIRM = "confirm"
    WITHDRAW = "withdraw"
    REINSTATE = "reinstate"
    SUPERSEDE = "supersede"
    AMEND = "amend"
    WRITE = "write"  # these two are only for the memory tool's notes
    RENAME = "rename"

    @property
    def done(self) -> str:
        irregular = {Action.WITHDRAW: "withdrawn", Action.WRITE: "written"}
        return irregular.get(self) or f"{self.value.removesuffix('e')}ed"


class Cut(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Lines that were taken out of a file, with all it takes to put the same bytes back."""

    path: str
    line: Annotated[int, Meta(ge=1)]
    text: str  # with its own line ends
    above: str = ""  # a short hash of each line around it, by which its place is found again
    below: str = ""
    copies: int = 0  # of these same lines, left in the file
    encoding: Encoding
    mixed_ends: bool = False  # the file had several kinds of line end, so none is ever converted
    raw: bytes | None = None  # only where `text` would not give the same bytes
    mode: int | None = None  # the file's permissions, if the whole of it was taken


class Snapshot(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The rest of a rule as it was when retired, since no file may hold it afterwards."""

    keys: dict[str, Any] = {}  # as they would stand in `retest.toml`
    guess: str | None = None
    recipe: str | None = None
    is_claim: bool = False


class Swap(Struct, frozen=True, omit_defaults=True):
    """Lines of a file, and those that took their place."""

    old: Cut
    new: str  # with its own line ends
    made_file: bool = False


class EntryChange(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One table of a configuration file, as TOML, before and after."""

    file: Literal["retest.toml", "retest.local.toml"]
    section: Literal["directive", "claim"]
    id: str
    before: str
    after: str
    is_new: bool = False  # `before` is then what it would have been, to quote the old words
    folder: str = ""  # of the file, if that is not the project's own but its memory's

    @property
    def path(self) -> str:
        return f"{self.folder}/{self.file}" if self.folder else self.file


class Amendment(Struct, frozen=True, kw_only=True, omit_defaults=True):
    text: str  # the new words
    fingerprints: tuple[str, str]  # before and after
    same_check: bool = False  # only its words changed
    swap: Swap | None = None  # in the instruction file
    entries: tuple[EntryChange, ...] = ()
    layout: tuple[Swap, ...] = ()  # the same changes as lines, to give back spelling and comments


class NoteVersion(Struct, frozen=True, kw_only=True):
    """One text of a note of the memory tool's, and where it stands. Its bytes are kept apart."""

    path: str
    digest: Annotated[str, Meta(pattern=r"\A[0-9a-f]{32}\Z")]
    size: int  # bytes
    lines: int


class Decision(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    time: Annotated[datetime, Meta(tz=True)]
    directive: str
    action: Action
    who: str
    note: str
    rule: str
    fingerprints: tuple[str, ...] = ()  # the checks whose lapses a confirmation answers
    claims: tuple[str, ...] = ()  # the false claims that it answers
    held_on: str | None = None  # a machine that had no lapse to answer, so its next one is new
    by: str | None = None  # the rule that supersedes this one
    undoes: tuple[str, ...] = ()  # the decisions that a reinstatement undoes; if none, all earlier
    cuts: tuple[Cut, ...] = ()
    was: Snapshot | None = None
    amendment: Amendment | None = None
    along_with: str | None = None  # the decision on the same line that this one follows from
    placed: datetime | None = None  # where it goes in the order, if not at `time`
    file: NoteVersion | None = None  # the note that it puts in a file, moves, or takes out
    by_model: bool = False
    noticed: bool = False  # retest found it done, and does not know by whom

    @property
    def place(self) -> datetime:
        return self.placed or self.time

    @property
    def order(self) -> tuple[datetime, str]:
        return self.place, self.id

    def moved(self, rename: Callable[[str], str]) -> "Decision":
        """With another name for each file that it changed."""

        def cut(each: Cut) -> Cut:
            return replace(each, path=rename(each.path))

        def swap(each: Swap) -> Swap:
            return replace(each, old=cut(each.old))

        def entry(each: EntryChange) -> EntryChange:
            return replace(each, folder=rename(each.path).rpartition("/")[0])

        amendment = self.amendment and replace(
            self.amendment,
            swap=self.amendment.swap and swap(self.amendment.swap),
            entries=tuple(map(entry, self.amendment.entries)),
            layout=tuple(map(swap, self.amendment.layout)),
        )
        return replace(self, cuts=tuple(map(cut, self.cuts)), amendment=amendment)


def retirements(decisions: Iterable[Decision]) -> list[Decision]:
    """The withdrawals and supersessions that still stand, oldest first.

    A reinstatement names what it undoes, so it can't undo what another branch did meanwhile.
    """
    ordered = sorted(decisions, key=lambda decision: decision.order)
    reinstated = [decision for decision in ordered if decision.action is Action.REINSTATE]
    undone = {id for decision in reinstated for id in decision.undoes}
    wiped = {decision.directive: decision.order for decision in reinstated if not decision.undoes}
    return [
        decision
        for decision in ordered
        if decision.action in (Action.WITHDRAW, Action.SUPERSEDE)
        and decision.id not in undone
        and decision.order >= wiped.get(decision.directive, decision.order)
    ]


def amendments(decisions: Iterable[Decision]) -> list[Decision]:
    """Those that still stand, oldest first."""
    ordered = sorted(decisions, key=lambda decision: decision.order)
    undone = {id for decision in ordered for id in decision.undoes}
    return [each for each in ordered if each.action is Action.AMEND and each.id not in undone]
