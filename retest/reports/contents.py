"""What goes into a report, whatever its format."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from retest.model.config import LOCAL_FILE, Problem
from retest.model.finding import Finding
from retest.model.output import masked
from retest.model.status import State, Status
from retest.model.units import counted
from retest.operations.census import MOST_DATED, Census, take_census
from retest.operations.false_claims import false_claims
from retest.operations.losses import Losses, find_losses
from retest.operations.overdue import Overdue, overdue
from retest.operations.project import Project
from retest.operations.since import Since
from retest.reports.wording import DISPLAY_ORDER, how_many
from retest.system.git import head
from retest.system.stamps import now

_OTHERS = ("other claim is", "other claims are")


class Report(Struct, frozen=True, kw_only=True):
    project: Project
    time: datetime
    commit: str | None
    states: list[State]  # in the order in which they want attention
    false_claims: list[Finding]  # those that none of `states` shows, with secrets masked
    since: Since | None  # if given, the report has only what that change broke
    census: Census
    problems: list[Problem]
    personal: set[str]  # the ids of the personal rules among `states`
    left_out: int  # personal rules that are not
    personal_claims: int  # false claims in personal files, listed or not
    shows_personal: bool
    late: Overdue | None
    losses: Losses

    def having(self, status: Status) -> list[State]:
        return [state for state in self.states if state.status is status]

    @property
    def headline(self) -> str:
        if not self.false_claims:
            return self._of_rules
        if self.having(Status.NEEDS_REVIEW) or self.having(Status.INCONCLUSIVE):
            return f"{self._of_rules}, and {counted(len(self.false_claims), *_OTHERS)} false"
        return f"{counted(len(self.false_claims), 'claim is', 'claims are')} false"

    @property
    def _of_rules(self) -> str:
        if not self.states:
            return "This change made nothing false" if self.since else "No rules to report"
        if waiting := self.having(Status.NEEDS_REVIEW):
            is_mixed = len({state.directive.noun for state in self.states}) > 1
            some = how_many(waiting) if is_mixed else f"{len(waiting):,} of {how_many(self.states)}"
            return f"{some} {'needs' if len(waiting) == 1 else 'need'} review"
        if unknown := self.having(Status.INCONCLUSIVE):
            return f"{how_many(unknown)} could not be tested"
        is_tested = any(state.results for state in self.states)
        return "No rule needs review" if is_tested else "No rule has been tested yet"

    @property
    def personal_notice(self) -> str | None:
        rules, claims = len(self.personal) or self.left_out, self.personal_claims
        counts = ((rules, "personal rule"), (claims, "personal false claim"))
        if not (some := " and ".join(counted(count, noun) for count, noun in counts if count)):
            return None
        if self.shows_personal:
            return f"This report includes {some}, from files that the repository does not share."
        verb = "is" if rules + claims == 1 else "are"
        return f"{some} {verb} left out; `retest report --personal` includes them."

    @property
    def stale_notice(self) -> str | None:
        """Why this may not be the whole truth. Lost checks are only counted: some are personal."""
        notices = []
        if self.late:
            last = f"the last was on {self.late.last_sweep:%Y-%m-%d}"
            notices.append(f"Sweeps seem to have stopped: {last}, so this may be out of date.")
        if self.losses.evidence:
            notices.append("Evidence was lost, so lapses may be missing.")
        if lost := len(self.losses.checks):
            checks = counted(lost, "check was", "checks were")
            notices.append(f"{checks} lost; `retest status` says which.")
        return " ".join(notices) or None

    @property
    def unread(self) -> list[str]:
        """What was not read. Only counted, since its paths may be personal."""
        notes = []
        if skipped := self.project.instructions.skipped:
            why = ", ".join(sorted({copy.why for copy in skipped}))
            notes.append(f"Skipped {counted(len(skipped), 'instruction file')} ({why}).")
        if more := len(self.project.notes) + len(self.project.problems) - len(self.problems):
            notes.append(f"`retest status` has {counted(more, 'note')} on input that was not read.")
        return notes


def gather(
    project: Project,
    *,
    personal: bool = False,
    most_dated: int = MOST_DATED,
    since: Since | None = None,
) -> Report:
    """The current rules. A report travels, so personal ones are left out unless asked for."""
    states = [state for state in project.states() if state.current]
    late = overdue(project.ledger, states, now())
    loose = false_claims(project, states, since.findings if since else None).loose
    private_files = _personal_paths(project, {finding.path for finding in loose})
    if since:
        broken = since.statuses
        states = [state for state in states if state.directive.id in broken]
    private = _personal_rules(project, states)
    shown = [state for state in states if personal or state.directive.id not in private]
    hidden = set() if personal else _personal_paths(project, {p.path for p in project.problems})
    census = take_census(project, shown, most_dated)
    by_age = {lapse.directive: place for place, lapse in enumerate(census.lapses)}
    shown.sort(key=lambda s: (DISPLAY_ORDER.index(s.status), by_age.get(s.directive.id, -1)))
    return Report(
        project=project,
        time=now(),
        commit=head(project.root),
        states=shown,
        false_claims=[
            replace(each, claim=masked(each.claim), detail=masked(each.detail))
            for each in loose
            if personal or each.path not in private_files
        ],
        since=since,
        census=census,
        problems=[problem for problem in project.problems if problem.path not in hidden],
        personal=private if personal else set(),
        left_out=len(states) - len(shown),
        personal_claims=sum(each.path in private_files for each in loose),
        shows_personal=personal,
        late=late,
        losses=find_losses(project),
    )


def _personal_rules(project: Project, states: Sequence[State]) -> set[str]:
    # The file that an entry cites counts too: when its text is gone, the closest line is quoted.
    cited = {entry.directive.id: entry.source for entry in project.config.entries}
    files = {
        rule.id: {
            path
            for path in (rule.source and rule.source.path, rule.declared_in, cited.get(rule.id))
            if path
        }
        for rule in (state.directive for state in states)
    }
    personal = _personal_paths(project, set().union(*files.values()))
    return {id for id, paths in files.items() if paths & personal}


def _personal_paths(project: Project, paths: set[str]) -> set[str]:
    """Those outside the project or ignored by git, and those that are by name one person's."""
    by_name = {path for path in paths if path.endswith((LOCAL_FILE, ".local.md"))}
    return by_name | project.tree.local(paths)
