"""The act that a rule governs. A guard runs nothing, and is no part of a rule's fingerprint."""

from enum import StrEnum

from msgspec import field

from retest.model.tables import Table


class Response(StrEnum):
    REFUSE = "refuse"
    REMIND = "remind"


class Guard(Table, frozen=True, kw_only=True):
    """It has just one of `runs`, `edits`, `tool` and `says`."""

    runs: str | None = None
    with_: tuple[str, ...] = field(default=(), name="with")
    edits: str | None = None
    then: str | None = None
    tool: str | None = None
    matches: str | None = None
    says: str | None = None
    without: tuple[str, ...] | str = ()  # arguments for `runs`; a pattern for `says`
    action: Response = Response.REFUSE

    @property
    def is_for_turn_end(self) -> bool:
        """Otherwise it fires before a tool."""
        return bool(self.says or self.then)
