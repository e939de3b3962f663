"""How many rules can be tested at all, how many have lapsed, and for how long."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from statistics import median

from msgspec import Struct
from msgspec.structs import replace

from retest.model.check import Check
from retest.model.directive import Kind
from retest.model.errors import CannotTell
from retest.model.status import State, Status
from retest.model.units import counted, percent
from retest.operations.job import NOBODY, JobResult, Listener, Location, Unread
from retest.operations.project import Project
from retest.operations.when import date_lapse
from retest.repo.commits import Commit
from retest.system.stamps import now

MOST_DATED = 10  # each walks git's history; `retest when` dates the rest


class Lapsed(Struct, frozen=True):
    directive: str
    since: datetime  # when it lapsed if there is a commit, else when that was first seen
    days: int
    commit: str | None
    kept: bool

    @property
    def age(self) -> str:
        """Such as `lapsed 41 days ago, at commit 1a2b3c4d`."""
        ago = f"{counted(self.days, 'day') if self.days else 'under a day'} ago"
        if self.commit:
            return f"lapsed {ago}, at commit {self.commit[:8]}"
        return f"lapse first seen {ago}"


class Row(Struct, frozen=True):
    count: int
    share: str
    label: str


class Census(Struct, frozen=True, kw_only=True):
    """What `census --json` prints, so fields are only ever added."""

    directives: int
    with_reason: int
    with_check: int
    tested: int
    lapsed: int
    checkable: int
    violation: int
    unverifiable: int
    preference: int
    guessed: int
    lapses: tuple[Lapsed, ...]  # the longest first

    @property
    def coverage(self) -> list[Row]:
        return [
            self._row(self.with_reason, "with a stated reason"),
            self._row(self.with_check, "with a check"),
            self._row(self.tested, "with a test result"),
            self._row(self.lapsed, "lapsed"),
        ]

    @property
    def kinds(self) -> list[Row]:
        """Every rule is in exactly one of these."""
        return [
            self._row(self.checkable, "checkable without violation"),
            self._row(self.violation, "testable only by violation"),
            self._row(self.unverifiable, "unverifiable by design"),
            self._row(self.preference, "a preference"),
        ]

    @property
    def remarks(self) -> list[str]:
        """How long the lapses have lasted, and how far to believe the figures."""
        remarks = []
        days = [lapse.days for lapse in self.lapses]
        if len(days) > 1 and max(days):
            typical = counted(round(median(days)), "day")
            remarks.append(f"The median lapse has lasted {typical}, and the longest {max(days):,}.")
        if undated := sum(lapse.commit is None for lapse in self.lapses):
            remarks.append(
                f"{counted(undated, 'lapse is', 'lapses are')} timed from when a test first saw "
                "the change, which may be much older. `retest when` looks for the commit."
            )
        if self.tested < self.with_check:
            unknown = counted(self.with_check - self.tested, "check has", "checks have")
            remarks.append(f"{unknown} given no result yet, so more rules may have lapsed.")
        if self.guessed:
            remarks.append(f"The kind of {counted(self.guessed, 'rule')} is a guess from wording.")
        return remarks

    def _row(self, count: int, label: str) -> Row:
        return Row(count, percent(count, self.directives), label)


class CensusResult(JobResult, frozen=True, kw_only=True):
    counts: Census


def census(location: Location, listener: Listener = NOBODY) -> CensusResult:
    with location.read(listener) as project:
        return CensusResult(
            counts=take_census(project, [state for state in project.states() if state.current]),
            unread=Unread.of(project),
            exit_code=2 if project.problems else 0,
        )


def take_census(project: Project, states: Sequence[State], most_dated: int = MOST_DATED) -> Census:
    states = [state for state in states if not state.directive.is_claim]
    directives = [state.directive for state in states]
    kinds = Counter(directive.kind for directive in directives)
    lapses = _lapses(project, [state for state in states if state.lapses], most_dated)
    return Census(
        directives=len(directives),
        with_reason=sum(bool(directive.reason) for directive in directives),
        with_check=sum(directive.testable for directive in directives),
        tested=sum(bool(state.results) for state in states),
        lapsed=len(lapses),
        checkable=kinds[Kind.CHECKABLE],
        violation=kinds[Kind.VIOLATION],
        unverifiable=kinds[Kind.IRREVERSIBLE],
        preference=kinds[Kind.PREFERENCE],
        guessed=sum(directive.guess is not None for directive in directives),
        lapses=tuple(sorted(lapses, key=lambda lapse: (lapse.since, lapse.directive))),
    )


def _lapses(project: Project, states: Sequence[State], most_dated: int) -> list[Lapsed]:
    lapses = []
    for state in sorted(states, key=lambda state: state.status is not Status.NEEDS_REVIEW):
        since, commit = min(lapse.since for lapse in state.lapses), None
        if most_dated and any(lapse.evidence.portable for lapse in state.lapses):
            most_dated -= 1
            found = _lapsed_at(project, state)
            # A lapse can be seen before it is committed, and then the sighting is the better date.
            if found and found.time <= since:
                since, commit = found.time, found.hash
        kept = all(lapse.answered for lapse in state.lapses)
        lapses.append(Lapsed(state.directive.id, since, max((now() - since).days, 0), commit, kept))
    return lapses


def _lapsed_at(project: Project, state: State) -> Commit | None:
    """Of a rule whose check runs a command, only the claims are dated: the rest is not cheap."""
    check = state.directive.check
    harmless = Check() if check.has_command_probe else replace(check, violation=None)
    directive = replace(state.directive, check=harmless)
    try:
        return date_lapse(project, replace(state, directive=directive)).commit
    except CannotTell:
        return None
