"""The same words, wherever in the fleet they stand."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from msgspec import Struct

from retest.model.directive import plain
from retest.model.status import Status
from retest.operations.census import Lapsed
from retest.reports.fleet.projects import ShownProject
from retest.reports.fleet.summary import Statement
from retest.reports.wording import DISPLAY_ORDER


class Occurrence(Struct, frozen=True):
    project: ShownProject
    statement: Statement

    @property
    def is_new(self) -> bool:
        return self.project.is_new(self.statement)


class SameWords(Struct, frozen=True, dict=True):
    is_claim: bool
    by_status: dict[Status, list[Occurrence]]  # in display order, the oldest lapse first

    @cached_property
    def spread(self) -> dict[Status, int]:
        """In how many projects it has each status. One may have it in several files."""
        return {
            status: len({each.project.name for each in occurrences})
            for status, occurrences in self.by_status.items()
        }

    def newly(self, status: Status) -> int:
        """In how many projects it asks for attention that it did not at the last run."""
        if status not in (Status.NEEDS_REVIEW, Status.INCONCLUSIVE):
            return 0
        return len({each.project.name for each in self.by_status[status] if each.is_new})

    def first(self, status: Status) -> Statement:
        return self.by_status[status][0].statement


def grouped(occurrences: Iterable[Occurrence]) -> list[SameWords]:
    """Emphasis, layout and a final full stop make no difference. Anything else does."""
    groups = defaultdict(list)
    for each in sorted(occurrences, key=lambda each: _began(each.statement.lapse)):
        said = each.statement
        # A false claim is a path or a command, in which `*` is no emphasis.
        words = plain(said.wording).removesuffix(".") if said.id else said.wording
        groups[said.is_claim, words].append(each)
    return [_sorted_out(group) for group in groups.values()]


def _sorted_out(group: Sequence[Occurrence]) -> SameWords:
    is_checked = any(each.statement.has_check for each in group)
    by_status = defaultdict(list)
    for each in group:
        said = each.statement
        # A check in one project refutes another's guess that there is nothing to test.
        wants_check = is_checked and said.is_guessed and said.status is Status.PREFERENCE
        by_status[Status.NO_CHECK if wants_check else said.status].append(each)
    return SameWords(
        is_claim=group[0].statement.is_claim,
        by_status={status: by_status[status] for status in DISPLAY_ORDER if status in by_status},
    )


def by_urgency(groups: Iterable[SameWords], status: Status) -> list[SameWords]:
    """Those that have a status somewhere: news first, then the widespread, then old lapses."""
    return sorted(
        (group for group in groups if status in group.by_status),
        key=lambda group: (
            not group.newly(status),
            -group.spread[status],
            _began(group.first(status).lapse),
        ),
    )


def _began(lapse: Lapsed | None) -> float:
    return lapse.since.timestamp() if lapse else math.inf
