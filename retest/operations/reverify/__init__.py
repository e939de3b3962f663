"""Testing rules at the moment that an agent uses them, by the checks that run no command."""

import math
import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence

from retest.checks.runner import Runner
from retest.model.directive import Directive
from retest.model.evidence import Evidence, Method, Observation, Outcome
from retest.model.finding import Finding
from retest.model.status import State, Status
from retest.operations.false_claims import false_claims
from retest.operations.project import Project
from retest.operations.project.claims import claim_news, claims_by_rule
from retest.operations.reverify.news import FreshResult, if_news, is_old, store_news
from retest.probes.issue import asks_a_forge
from retest.store import handover


def is_in(directive: Directive, paths: Collection[str]) -> bool:
    return directive.source is not None and directive.source.path in paths


def why_costly(directive: Directive) -> str | None:
    """Why only a sweep may run a testable rule's check. None if it may run at any moment."""
    check = directive.check
    if not check.holds_while or check.has_command_probe:
        return "its check runs a command"
    return "its check asks about an issue" if asks_a_forge(directive) else None


class Recheck:
    """What the checks of these rules, or these files, or else all rules, say now.

    Give it a project that was just loaded. Only `record` stores anything.
    """

    def __init__(
        self,
        project: Project,
        ids: Collection[str] | None = None,
        paths: Collection[str] | None = None,
    ) -> None:
        project.runs_commands = False
        project.focus = _files_concerned(project, ids, paths)
        self._project, self._paths = project, paths
        self.is_of_all = ids is None and paths is None
        self.states = [
            state
            for state in project.states()
            if not state.retired and (ids is None or state.directive.id in ids)
            if paths is None or is_in(state.directive, paths)
        ]
        self.findings: list[Finding] | None = None  # None if they were not worked out in time
        self.seen: dict[str, Observation] = {}  # of each check that ran to a conclusion
        self.left: dict[str, str] = {}  # why each other check was left for a sweep
        self.finished = True  # every claim, and every check that runs no command, fitted the time
        self._seconds: dict[str, float] = {}

    def within(self, seconds: float) -> "Recheck":
        project, deadline = self._project, time.monotonic() + seconds
        testable = [state for state in self.states if state.directive.testable]
        quick = self._quick
        results: dict[str, tuple[Observation | None, float]] = {}
        findings: list[list[Finding]] = []

        def run_checks() -> None:
            with Runner(project.repo, project.permissions) as runner:
                for directive in (state.directive for state in quick):
                    if (start := time.monotonic()) < deadline:
                        seen = runner.test(directive, Method.PREDICATE)
                        results[directive.id] = seen, time.monotonic() - start

        def check_claims() -> None:
            has_text = self.is_of_all or self._paths or any(s.directive.source for s in self.states)
            findings.append(project.findings if has_text else [])

        _side_by_side([run_checks, check_claims] if seconds > 0 else [], deadline)
        in_time, self.findings = results.copy(), next(iter(findings), None)
        self.finished = self.findings is not None and len(in_time) == len(quick)
        for directive in (state.directive for state in testable):
            if directive.id not in in_time:
                self.left[directive.id] = why_costly(directive) or "its check did not fit the time"
                continue
            seen, self._seconds[directive.id] = in_time[directive.id]
            if seen and seen.outcome is Outcome.INCONCLUSIVE:
                # Files are often half edited. Stored, this would make sweeps back off from it.
                self.left[directive.id] = "its check could not tell"
            elif seen:
                self.seen[directive.id] = seen
        return self

    @property
    def is_recent(self) -> bool:
        """Whether each check that it would run has a result too new to be stored again."""
        return all(state.latest and not is_old(state.latest) for state in self._quick)

    @property
    def has_news(self) -> bool:
        """Whether it has a result that is worth storing."""
        return any(self._news())

    @property
    def unmoved(self) -> dict[str, str]:
        """What `record` would move up the next sweep's queue, and why."""
        left = self.left
        if self.is_of_all:  # that a session starts says nothing of one rule, so backing off stands
            due = (s for s in self.states if s.status in (Status.HOLDING, Status.UNTESTED))
            left = {id: left[id] for state in due if (id := state.directive.id) in left}
        return handover.unmoved(self._project.root, left, pressing=not self.is_of_all)

    def record(self, occasion: str) -> list[Evidence]:
        """What was left moves up the sweep's queue. `occasion` is such as "an agent read it"."""
        project, rules = self._project, [state.directive for state in self.states]
        handover.leave(project.root, self.unmoved, occasion, pressing=not self.is_of_all)
        if not self.has_news:
            return []
        with handover.changing(project.root) as next_sweep:
            self.states = project.states_of(rules)  # another session may have stored the same
            news = list(self._news())
            recorded = store_news(project, news, occasion, next_sweep) if news else []
        self.states = project.states_of(rules)
        return recorded

    def loose_claims(self) -> list[Finding]:
        """The false ones in its files that no rule shows as a lapse. Ask after `record`."""
        in_files = [each for each in self.findings or () if each.path in (self._paths or ())]
        return false_claims(self._project, self.states, in_files).loose

    @property
    def _quick(self) -> list[State]:
        """One that is slow, or has never finished, must not keep the others waiting."""
        quick = (s for s in self.states if s.directive.testable and not why_costly(s.directive))
        return sorted(quick, key=lambda state: state.latest.duration if state.latest else math.inf)

    def _news(self) -> Iterator[FreshResult]:
        project, states = self._project, self.states
        has_claims = self.findings is not None
        claims = claims_by_rule(project, [s.directive for s in states]) if has_claims else {}
        # While an entry is at fault, its rule goes by another id, and perhaps a derived check.
        is_sound = not project.config.problems
        for state in (each for each in states if is_sound or each.directive.declared_in):
            id = state.directive.id
            if seen := self.seen.get(id):
                yield from if_news(FreshResult(state, seen, self._seconds[id]))
            of_claims = claim_news(project, state, claims[id]) if id in claims else ()
            for claim, portable, seen in of_claims:
                yield from if_news(FreshResult(state, seen, 0, claim, portable))


def _files_concerned(
    project: Project, ids: Collection[str] | None, paths: Collection[str] | None
) -> set[str] | None:
    """To read all the files of a large project takes longer than an agent can wait."""
    if ids is None:
        return None if paths is None else set(paths)
    return {d.source.path for d in project.rulebook.directives if d.source and d.id in ids}


def _side_by_side(jobs: Sequence[Callable[[], None]], deadline: float) -> None:
    """A job that is still going at the deadline is walked away from."""
    faults: list[Exception] = []

    def run(job: Callable[[], None]) -> None:
        try:
            job()
        except Exception as fault:
            faults.append(fault)

    threads = [threading.Thread(target=run, args=[job], daemon=True) for job in jobs]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(max(deadline - time.monotonic(), 0))
    if faults:
        raise faults[0]
