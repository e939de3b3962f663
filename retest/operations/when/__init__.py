"""When a rule's condition lapsed, according to git history. Nothing is recorded."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from enum import StrEnum

from msgspec import Struct

from retest.checks.runner import Runner, usual_method
from retest.instructions.personal import is_personal
from retest.model.directive import Directive
from retest.model.evidence import Evidence, Method, Observation, Outcome
from retest.model.finding import Result
from retest.model.status import State
from retest.model.units import counted
from retest.operations.job import NOBODY, JobResult, Listener, Location, Unread
from retest.operations.project import Project
from retest.operations.project.claims import claims_by_rule
from retest.operations.when.bisection import Boundary, bisect, scan
from retest.operations.when.past_commits import (
    ResultsByCommit,
    results_of_check,
    results_of_claim,
    split_by_history,
)
from retest.probes import Reach
from retest.repo.commits import Commit, describe, is_shallow, mainline
from retest.system.git import GitError, noting_failures
from retest.system.stamps import now


class WhenAnswer(StrEnum):
    """The most telling first."""

    DATED = "dated"
    NOT_DECIDED = "not-decided-by-git"
    SHALLOW = "shallow-clone"
    NEVER_HELD = "never-held"
    INCONCLUSIVE = "inconclusive"
    NO_LAPSE = "no-lapse"


class Dating(Struct, frozen=True):
    answer: WhenAnswer
    detail: str
    commit: Commit | None = None
    last_held: datetime | None = None  # the ledger's bracket
    first_seen: datetime | None = None

    @property
    def lag_days(self) -> int | None:
        """From the lapse to its first being seen, which is now if no test has seen it."""
        if self.commit is None:
            return None
        seen = self.first_seen if self.first_seen and self.first_seen >= self.commit.time else now()
        return max((seen - self.commit.time).days, 0)


class WhenResult(JobResult, frozen=True, kw_only=True):
    directive: str
    dating: Dating


def when(location: Location, id: str, listener: Listener = NOBODY) -> WhenResult:
    with location.read(listener) as project:
        state = project.state_of(id)
        listener.starting(None)
        dating = date_lapse(project, state, listener)
        return WhenResult(
            directive=state.directive.id,
            dating=dating,
            unread=Unread.of(project),
            exit_code=2
            if project.problems
            else 3
            if dating.answer is WhenAnswer.INCONCLUSIVE
            else 0,
        )


def date_lapse(project: Project, state: State, listener: Listener = NOBODY) -> Dating:
    """Date the lapse of the rule's check or, failing that, of a claim in it."""
    found = []
    with noting_failures() as failures, suppress(GitError):
        for dating in _datings(project, state, listener):
            if dating.answer is WhenAnswer.DATED:
                return dating
            found.append(dating)
    # With some of the history unread, neither "never" nor "not in git" has been shown.
    if failures or (project.git_failure and not found):
        return Dating(
            WhenAnswer.INCONCLUSIVE, str(failures[-1] if failures else project.git_failure)
        )
    nothing = Dating(WhenAnswer.NO_LAPSE, "it has no check, and no claim in it is false")
    return min(found, key=lambda dating: list(WhenAnswer).index(dating.answer), default=nothing)


def _datings(project: Project, state: State, listener: Listener) -> Iterator[Dating]:
    directive = state.directive
    history = [record for record in project.ledger.history(directive.id) if not record.proof]
    if directive.testable:
        lapsed = {lapse.evidence.method for lapse in state.lapses} - {Method.CLAIM}
        by_violation = lapsed == {Method.VIOLATION} and directive.check.violation
        method = Method.VIOLATION if by_violation else usual_method(directive)
        own = [r for r in history if (r.fingerprint, r.method) == (directive.fingerprint, method)]
        yield _date_check(_LapseSearch(project, own, listener), state, method)
    for finding in claims_by_rule(project, [directive]).get(directive.id, ()):
        if not finding.fails:
            continue
        search = _LapseSearch(
            project, [record for record in history if record.claim == finding.claim], listener
        )
        if finding.portable and finding.result is Result.FALSE:
            yield search.through(results_of_claim(project, finding))
        elif is_personal(project.rulebook.documents[finding.path]):
            why = "retest can't date a claim in a personal note, only tell when a sweep saw it"
            yield search.answer(WhenAnswer.NOT_DECIDED, f"{finding.detail}; {why}")
        else:
            yield search.answer(WhenAnswer.NOT_DECIDED, finding.detail)


def _date_check(search: "_LapseSearch", state: State, method: Method) -> Dating:
    project = search.project
    movable, fixed = split_by_history(project, state.directive)
    with Runner(project.repo, project.permissions) as runner:
        today = runner.test(state.directive, method)
        if today is None:
            return Dating(WhenAnswer.NO_LAPSE, "it does not apply here")
        if today.unasked:
            seen = state.detail if state.lapses else None
            return search.answer(WhenAnswer.NOT_DECIDED, seen or today.detail)
        if today.outcome is not Outcome.LAPSED:
            holds = today.outcome is Outcome.HOLDS
            return Dating(WhenAnswer.NO_LAPSE if holds else WhenAnswer.INCONCLUSIVE, today.detail)
        if method is Method.PREDICATE and fixed.testable:
            outside = runner.test(fixed, method)
            if (outside and outside.outcome is Outcome.LAPSED) or not movable.check.holds_while:
                return search.answer(WhenAnswer.NOT_DECIDED, today.detail)
    if not search.commits:
        return search.answer(WhenAnswer.NOT_DECIDED, "the project has no git history")
    with results_of_check(project, movable, method) as results:
        dating = search.through(results)
    if method is Method.PREDICATE and _a_date_came_later(search, movable, dating):
        return search.answer(WhenAnswer.NOT_DECIDED, today.detail)
    return dating


def _a_date_came_later(search: "_LapseSearch", directive: Directive, dating: Dating) -> bool:
    """The search goes by today's clock, but an `until` in an `any` may have held at the time."""
    if all(leaf.reach is not Reach.CLOCK for leaf in directive.check.leaves):
        return False
    if dating.commit:
        commit, day = dating.commit.hash, dating.commit.time.astimezone().date()
    elif dating.answer in (WhenAnswer.NEVER_HELD, WhenAnswer.SHALLOW):
        commit, day = search.commits[0], date.min
    else:
        return False
    with results_of_check(search.project, directive, Method.PREDICATE, day) as results:
        return results.at(commit).outcome is Outcome.HOLDS


class _LapseSearch:
    def __init__(self, project: Project, records: list[Evidence], listener: Listener) -> None:
        self.project = project
        self._listener = listener
        self.commits = mainline(project.root)
        lapses = [record for record in records if record.outcome is Outcome.LAPSED]
        # Another machine's `holds` says nothing of when it lapsed on this one.
        records = [record for record in records if not lapses or record.scope == lapses[-1].scope]
        self._held = next((r for r in reversed(records) if r.outcome is Outcome.HOLDS), None)
        since = (r for r in records if not self._held or r.order > self._held.order)
        self._seen = next((r for r in since if r.outcome is Outcome.LAPSED), None)

    def answer(self, answer: WhenAnswer, detail: str, commit: Commit | None = None) -> Dating:
        held, seen = (record.time if record else None for record in (self._held, self._seen))
        return Dating(answer, detail, commit, held, seen)

    def through(self, results: ResultsByCommit) -> Dating:
        if not self.commits:
            return self.answer(WhenAnswer.NOT_DECIDED, "the project has no git history")
        head = results.at(self.commits[0])
        if head.outcome is Outcome.HOLDS:
            return self.answer(
                WhenAnswer.NOT_DECIDED, "it holds at HEAD; the change is not committed"
            )
        if head.outcome is Outcome.INCONCLUSIVE:
            return self.answer(WhenAnswer.INCONCLUSIVE, f"at HEAD, {head.detail}")
        tried: dict[int, Observation] = {0: head}

        def outcome_at(age: int) -> Outcome:
            tried[age] = results.at(self.commits[age])
            self._listener.step()
            return tried[age].outcome

        if results.turning_points is not None:
            ages = (age for age, hash in enumerate(self.commits) if hash in results.turning_points)
            around = {near for age in ages for near in (age, age + 1) if near < len(self.commits)}
            return self._explained(scan(sorted(around), outcome_at), tried, exhaustive=True)
        once_held = self._held.commit if self._held else None
        hints = [self.commits.index(once_held)] if once_held in self.commits else []
        return self._explained(bisect(len(self.commits), outcome_at, hints), tried, False)

    def _explained(
        self, boundary: Boundary, tried: dict[int, Observation], exhaustive: bool
    ) -> Dating:
        root = self.project.root
        if boundary.held is not None:
            detail = tried[boundary.lapsed].detail
            if untestable := boundary.held - boundary.lapsed - 1:
                detail += f"; {counted(untestable, 'commit')} just before it could not be tested"
            return self.answer(
                WhenAnswer.DATED, detail, describe(root, self.commits[boundary.lapsed])
            )
        every = exhaustive or len(tried) == len(self.commits)
        commits = counted(len(self.commits), "commit")
        where = f"its {commits}" if every else f"the {len(tried)} tried of its {commits}"
        if self._held and (self._held.commit in self.commits or not is_shallow(root)):
            cause = f"it once held, yet now holds at none of {where}: the cause is outside them"
            return self.answer(WhenAnswer.NOT_DECIDED, cause)
        if is_shallow(root):
            cause = f"it holds at none of {where}; run `git fetch --unshallow` to look further"
            return self.answer(WhenAnswer.SHALLOW, cause)
        caveat = "" if exhaustive else ", with this machine as it is today"
        return self.answer(WhenAnswer.NEVER_HELD, f"it holds at none of {where}{caveat}")
