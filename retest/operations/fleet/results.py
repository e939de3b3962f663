"""What a sweep of the fleet found."""

from collections.abc import Iterable
from datetime import datetime

from msgspec import Struct

from retest.model.finding import Finding
from retest.model.status import State
from retest.operations.job import Unread
from retest.operations.losses import Losses

_GRAVEST_FIRST = (2, 1, 3)
_NO_LOSSES = Losses([], None)


class ProjectResult(Struct, frozen=True, kw_only=True):
    name: str  # unique in the fleet, and free of credentials
    exit_code: int  # as its own sweep would give
    error: str | None = None  # why it was not swept, or what of its input can't be used
    worker: str | None = None  # the host that swept it
    folder: str | None = None  # where it lies on that host
    states: list[State] = []  # its current rules and written claims, personal ones included
    false_claims: list[Finding] = []  # those outside its rules
    losses: Losses = _NO_LOSSES
    unread: Unread = Unread([], [], [])
    changed: list[State] = []  # those that ask for attention anew, or no longer do
    new_claims: list[Finding] = []  # the false ones that the last run did not have
    new_losses: Losses = _NO_LOSSES
    is_newly_empty: bool = False  # it has no rules, and the last run did not say so
    tested: int = 0  # rules, in this run
    left_for_later: int = 0
    report: bytes | None = None  # whatever the caller's `report` made of it on the worker


class FleetResult(Struct, frozen=True, kw_only=True):
    time: datetime
    projects: list[ProjectResult]  # in the list's order

    @property
    def exit_code(self) -> int:
        return gravest(project.exit_code for project in self.projects)


def gravest(exit_codes: Iterable[int]) -> int:
    given = set(exit_codes)
    return next((code for code in _GRAVEST_FIRST if code in given), 0)
