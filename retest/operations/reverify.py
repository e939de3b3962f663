"""Testing rules at the moment that an agent uses them, by the checks that run no command."""

import math
import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from datetime import timedelta

from msgspec import Struct
from msgspec.structs import replace

from retest.checks.runner import Runner
from retest.model.directive import Directive
from retest.model.evidence import WHILE_EDITED, Evidence, Method, Observation, Outcome
from retest.model.finding import Finding
from retest.model.status import State, Status
from retest.operations.false_claims import false_claims
from retest.operations.project import Project
from retest.operations.project.claims import claim_news, claims_by_rule
from retest.operations.project.recording import Recorder
from retest.operations.sweep.changes import last_told
from retest.probes.issue import asks_a_forge
from retest.store import handover
from retest.store.handover import Before, Handover, Move
from retest.system.git import GitError
from retest.system.stamps import machine_name, now

# The same result is stored again only after this long, however often sessions start.
_SAID_AGAIN_AFTER = timedelta(hours=20)


class Reverified(Struct, frozen=True, kw_only=True):
    states: list[State]  # of the rules concerned, afterwards
    seen: dict[str, Observation]  # what each check that ran to a conclusion said just now
    left: dict[str, str]  # each other rule that has a check, and why it was left for a sweep
    false_claims: list[Finding]  # with `path`, those in that file that no rule shows as a lapse
    recorded: list[Evidence]
    finished: bool  # every claim, and every check that runs no command, fitted in the time


class _News(Struct, frozen=True):
    """A result that is worth storing."""

    state: State
    seen: Observation
    seconds: float = 0
    claim: str | None = None
    portable: bool | None = None
    is_change: bool = False

    @property
    def is_new_lapse(self) -> bool:
        return self.is_change and self.seen.outcome is Outcome.LAPSED


def reverify(
    project: Project,
    occasion: str,
    seconds: float,
    *,
    ids: Collection[str] | None = None,
    path: str | None = None,
) -> Reverified:
    """Check these rules, or this file, or else all rules, for at most so many seconds.

    Give it a project that was just loaded. `occasion` is such as "an agent read it", and `path` is
    spelt as in a rule's source. Results are stored, and what was left moves up the sweep's queue.
    """
    paths = None if path is None else [path]
    return Recheck(project, ids, paths).within(seconds).conclude(occasion)


def is_in(directive: Directive, paths: Collection[str]) -> bool:
    return directive.source is not None and directive.source.path in paths


def why_costly(directive: Directive) -> str | None:
    """Why only a sweep may run a testable rule's check. None if it may run at any moment."""
    check = directive.check
    if not check.holds_while or any(probe.command for probe in check.probes):
        return "its check runs a command"
    return "its check asks about an issue" if asks_a_forge(directive) else None


class Recheck:
    """What the checks of some rules say now. Only `record` stores anything."""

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
        self.seen: dict[str, Observation] = {}
        self.left: dict[str, str] = {}
        self.finished = True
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
        return all(state.latest and not _is_old(state.latest) for state in self._quick)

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
        project, rules = self._project, [state.directive for state in self.states]
        handover.leave(project.root, self.unmoved, occasion, pressing=not self.is_of_all)
        if not self.has_news:
            return []
        with handover.changing(project.root) as next_sweep:
            self.states = project.states_of(rules)  # another session may have stored the same
            news = list(self._news())
            recorded = _stored(project, news, occasion, next_sweep) if news else []
        self.states = project.states_of(rules)
        return recorded

    def conclude(self, occasion: str) -> Reverified:
        recorded = self.record(occasion)
        in_files = [each for each in self.findings or () if each.path in (self._paths or ())]
        return Reverified(
            states=self.states,
            seen=self.seen,
            left=self.left,
            false_claims=false_claims(self._project, self.states, in_files).loose,
            recorded=recorded,
            finished=self.finished,
        )

    @property
    def _quick(self) -> list[State]:
        """One that is slow, or has never finished, must not keep the others waiting."""
        quick = (s for s in self.states if s.directive.testable and not why_costly(s.directive))
        return sorted(quick, key=lambda state: state.latest.duration if state.latest else math.inf)

    def _news(self) -> Iterator[_News]:
        project, states = self._project, self.states
        has_claims = self.findings is not None
        claims = claims_by_rule(project, [s.directive for s in states]) if has_claims else {}
        # While an entry is at fault, its rule goes by another id, and perhaps a derived check.
        is_sound = not project.config.problems
        for state in (each for each in states if is_sound or each.directive.declared_in):
            id = state.directive.id
            if seen := self.seen.get(id):
                yield from _if_news(_News(state, seen, self._seconds[id]))
            of_claims = claim_news(project, state, claims[id]) if id in claims else ()
            for claim, portable, seen in of_claims:
                yield from _if_news(_News(state, seen, 0, claim, portable))


def _files_concerned(
    project: Project, ids: Collection[str] | None, paths: Collection[str] | None
) -> set[str] | None:
    """To read all the files of a large project takes longer than an agent can wait."""
    if ids is None:
        return None if paths is None else set(paths)
    return {d.source.path for d in project.rulebook.directives if d.source and d.id in ids}


def _if_news(result: _News) -> Iterator[_News]:
    state, outcome = result.state, result.seen.outcome
    method = Method.CLAIM if result.claim else Method.PREDICATE

    def is_of_it(record: Evidence) -> bool:
        same_place = record.scope in ("", machine_name())
        return same_place and (record.method, record.claim) == (method, result.claim)

    lapses = [lapse for lapse in state.lapses if is_of_it(lapse.evidence)]
    if outcome is Outcome.INCONCLUSIVE:
        return
    # A passing edit, or another branch, must not use up a person's answer to a lapse.
    is_answered = result.claim in state.excused or any(lapse.answered for lapse in lapses)
    if outcome is Outcome.HOLDS and is_answered:
        return
    earlier = [each.evidence for each in lapses] if result.claim else [*state.results, state.latest]
    last = max(filter(is_of_it, filter(None, earlier)), key=lambda r: r.order, default=None)
    if last is None or last.outcome is not outcome:
        yield replace(result, is_change=True)
    elif _is_old(last):
        yield result


def _stored(
    project: Project, news: Sequence[_News], occasion: str, next_sweep: Handover
) -> list[Evidence]:
    recorder, start = Recorder(project, at_use=True), time.time()
    changes = [each for each in news if each.is_change]
    edited = (
        WHILE_EDITED if any(each.is_new_lapse for each in changes) and _is_edited(project) else ""
    )
    for each in changes:
        id = each.state.directive.id
        next_sweep.untold.setdefault(id, Before(last_told(each.state), start))
        if each.is_new_lapse and not each.claim:  # the edit may be undone by then
            next_sweep.move(id, Move(f"it lapsed when {occasion}", start))
    with project.ledger.together():
        return [
            recorder.record(
                each.state.directive,
                Method.CLAIM if each.claim else Method.PREDICATE,
                each.seen,
                picked=occasion + edited * each.is_new_lapse,
                duration=each.seconds,
                claim=each.claim,
                portable=each.portable,
            )
            for each in news
        ]


def _is_old(record: Evidence) -> bool:
    return abs(now() - record.time) > _SAID_AGAIN_AFTER


def _is_edited(project: Project) -> bool:
    with suppress(GitError):
        return project.tree.is_edited()
    return False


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
