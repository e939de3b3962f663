"""Printing what a fleet found."""

import shlex
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack

from retest.cli.results import print_losses, print_notes
from retest.cli.terminal import bold, coloured, dim, paragraph, progress, say, shortened, width
from retest.model.finding import Finding
from retest.model.output import masked
from retest.model.status import State, Status
from retest.model.units import counted
from retest.operations.fleet.options import FleetListener
from retest.operations.fleet.results import FleetResult, ProjectResult
from retest.reports.wording import tally

# A project is counted under the first that fits it.
_OUTCOMES: dict[str, Callable[[ProjectResult], object]] = {
    "with errors": lambda project: project.error,
    "to review": lambda project: _having(project.states, Status.NEEDS_REVIEW),
    "inconclusive": lambda project: _having(project.states, Status.INCONCLUSIVE),
    "with lost checks": lambda project: project.losses.checks,
    "with false claims": lambda project: project.false_claims,
    "with no rules": lambda project: not project.states,
    "not fully tested": lambda project: _having(project.states, Status.UNTESTED),
    "with nothing to review": lambda project: True,
}


class FleetPrinter(FleetListener, ExitStack):
    def __init__(self, show: Callable[[ProjectResult], None], has_bar: bool) -> None:
        super().__init__()
        self._show = show
        self._has_bar = has_bar
        self._advance: Callable[[], None] = lambda: None

    def stage(self, name: str, repositories: int | None) -> None:
        self.close()
        if self._has_bar:
            self._advance = self.enter_context(progress(name, repositories))

    def step(self) -> None:
        self._advance()

    def finished(self, project: ProjectResult) -> None:
        self._show(project)


def print_project(project: ProjectResult) -> None:
    if project.states or not project.error:
        say(bold(project.name), dim(f"  {tally(project.states)}"))
    print_errors(project)
    _print_rules(project, [state for state in project.states if state.status.wants_attention])
    _print_claims(project.false_claims)
    print_losses(project.losses, indent=2)
    print_notes(project.unread, indent=2)


def print_news(project: ProjectResult) -> None:
    print_errors(project)
    if project.changed or project.new_claims or project.new_losses.checks or project.is_newly_empty:
        say(bold(project.name), "  No rules" * project.is_newly_empty)
        _print_rules(project, project.changed)
        _print_claims(project.new_claims)
        print_losses(project.new_losses, indent=2)


def print_errors(project: ProjectResult) -> None:
    for line in (project.error or "").splitlines():
        say(coloured("false", "error: "), f"{project.name}: {line}", err=True)


def print_summary(done: FleetResult) -> None:
    projects = done.projects
    counts = Counter(next(name for name, fits in _OUTCOMES.items() if fits(p)) for p in projects)
    parts = [f"{counts[each]:,} {each}" for each in _OUTCOMES if counts[each]]
    say()
    paragraph(f"{counted(len(projects), 'repository', 'repositories')}: {', '.join(parts)}.")
    paragraph(f"{tally([state for project in projects for state in project.states])}.")
    if false := sum(len(project.false_claims) for project in projects):
        paragraph(f"{counted(false, 'false claim')} outside rules.")
    if later := sum(project.left_for_later for project in projects):
        paragraph(f"{counted(later, 'rule')} left for a later run.")


def _having(states: Sequence[State], status: Status) -> list[State]:
    return [state for state in states if state.status is status]


def _print_rules(project: ProjectResult, states: Sequence[State]) -> None:
    for state in states:
        say("  ", coloured(state.status, f"{state.status.label}: "), state.directive.id)
        if state.status.wants_attention and state.detail:
            paragraph(state.detail, indent=6)
    # The remedy may be a grant of trust, which counts only where the check runs.
    if project.folder and _having(states, Status.INCONCLUSIVE):
        say(dim(f"  To look into it, on {project.worker}: cd {shlex.quote(project.folder)}"))


def _print_claims(findings: Sequence[Finding]) -> None:
    for finding in findings:
        claim = shortened(masked(finding.claim), max(width() - len(finding.path) - 22, 30))
        say("  ", coloured("false", "false claim: "), f"{finding.path}:{finding.line}  {claim}")
        paragraph(masked(finding.detail), indent=6)
