"""Pick, test, record."""

import logging
import math
from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from retest.model.config import Settings
from retest.model.directive import Kind
from retest.model.evidence import Evidence, Tested
from retest.model.finding import Finding
from retest.model.status import State, Status
from retest.model.units import parse_duration
from retest.operations.false_claims import FalseClaims, false_claims, tell_false_claims
from retest.operations.job import NOBODY, JobResult, Listener, Location, Unread
from retest.operations.losses import Losses, tell_losses
from retest.operations.project import Project
from retest.operations.since import Since, compare
from retest.operations.since.base import Base
from retest.operations.sweep.awaited import reordered
from retest.operations.sweep.changes import StatusChange, changes
from retest.operations.sweep.dispatch import Allowance, Pick, forecast
from retest.operations.sweep.moved_up import unspent, with_moves
from retest.operations.sweep.resuming import Resumption
from retest.operations.sweep.testing import Tester, exit_code_for
from retest.store import handover
from retest.store.folder import sweep_lock
from retest.system.timing import timed

log = logging.getLogger(__name__)


class Share(Struct, frozen=True):
    """A project's part of a budget that others share. It stands in for its policy and budget."""

    order: dict[str, str]  # the ids of the only rules to test, and why each is in its place
    seconds: float


class SweepOptions(Struct, frozen=True, kw_only=True):
    """Whatever is None is left to `retest.toml`, or to the default."""

    policy: str | None = None  # a preset's name, or its file from the project's root
    epsilon: float | None = None
    budget: str | None = None
    most: int | None = None
    seed: int | None = None
    jobs: int | None = None
    online: bool = False  # forges may be asked about issues
    audit: bool = False  # a false claim outside any rule fails the sweep too
    since: str | None = None  # a ref; only what has broken since then fails the sweep
    share: Share | None = None
    resumes: Resumption | None = None


class SweepResult(JobResult, frozen=True, kw_only=True):
    results: list[Tested]
    tested: list[str]  # the ids of the rules whose checks were tried
    states: list[State]  # the current rules, afterwards
    changes: list[StatusChange]
    false_claims: FalseClaims  # with `since`, only the new ones
    untold_claims: list[Finding]  # those outside rules that no earlier sweep has shown
    since: Since | None
    losses: Losses
    left_for_later: int
    has_rules: bool  # if only retired ones
    report: str | None


class DryRunResult(JobResult, frozen=True, kw_only=True):
    picks: list[Pick]
    seconds: float
    left_for_later: int


DEFAULTS = SweepOptions()


def sweep(
    location: Location,
    options: SweepOptions = DEFAULTS,
    listener: Listener = NOBODY,
    report: Callable[[Project, Since | None], str] | None = None,
) -> SweepResult:
    """Test the active rules in the policy's order, as far as the budget goes.

    `report` is called at the end, and saves a report from loading the project again.
    """
    with location.read(listener) as project:
        settings, allowance = _in_effect(project.config.settings, options)
        base = None if options.since is None else Base(project, options.since)
        with (
            sweep_lock(project.root),
            Tester(project, allowance, listener, options.online) as tester,
        ):
            decided = {decision.directive for decision in project.decisions}  # so perhaps retired
            likely = (each for each in project.directives if each.id not in decided)
            share = options.share
            tester.warm_up(each for each in likely if not share or each.id in share.order)
            with timed(log, "working out the statuses"), handover.changing(project.root) as left:
                before, unheard = project.states(), left.untold
            active = _active(before)
            testable = sum(state.directive.testable for state in active)
            listener.starting(int(min(testable, allowance.tests)))
            with timed(log, "picking"):
                picks = _plan(project, active, settings, options)
            tried: set[str] = set()
            if resumed := options.resumes:
                tester.record(resumed.unrecorded(active))
                tried = resumed.tried(active)
            results = tester.retest(active, [p for p in picks if p.directive.id not in tried])
            with handover.changing(project.root) as left:
                after = [state for state in project.states() if state.current]
                left.moved = unspent(left.moved, [s for s in after if not s.retired])
                left.untold = {}
            tested = [r.directive for r in results if not (isinstance(r, Evidence) and r.claim)]
            tested += sorted(tried)
            left_for_later = testable - len(tested)
            losses = tell_losses(project, all_tested=not left_for_later or not _untested(after))
            since = compare(base, after) if base else None
            false = false_claims(project, after, since.findings if since else None)
            untold = false.loose if since else tell_false_claims(project, false)
        statuses = set(since.statuses.values() if since else (state.status for state in after))
        if options.audit and false.unanswered:
            statuses.add(Status.NEEDS_REVIEW)
        return SweepResult(
            results=results,
            tested=tested,
            states=after,
            changes=list(changes(before, after, unheard)),
            false_claims=false,
            untold_claims=untold,
            since=since,
            losses=losses,
            left_for_later=left_for_later,
            has_rules=bool(before),
            report=report(project, since) if report else None,
            unread=Unread.of(project),
            exit_code=exit_code_for(project, statuses),
        )


def dry_run(
    location: Location, options: SweepOptions = DEFAULTS, listener: Listener = NOBODY
) -> DryRunResult:
    """What `sweep` would test. Nothing is run or written."""
    with location.read(listener) as project:
        settings, allowance = _in_effect(project.config.settings, options)
        picks = _plan(project, _active(project.states()), settings, options)
        count, seconds = forecast(picks, allowance)
        return DryRunResult(
            picks=picks[:count],
            seconds=seconds,
            left_for_later=len(picks) - count,
            unread=Unread.of(project),
            exit_code=2 if project.problems else 0,
        )


def _in_effect(configured: Settings, options: SweepOptions) -> tuple[Settings, Allowance]:
    policy = options.policy
    if options.epsilon is not None and policy is None and configured.policy == "ucb":
        policy = "epsilon-greedy"  # under the default policy an epsilon would do nothing
    given = {"policy": policy, "epsilon": options.epsilon, "budget": options.budget}
    settings = replace(configured, **{k: v for k, v in given.items() if v is not None})
    log.info("the policy is %s, and the budget %s", settings.policy, settings.budget or "unlimited")
    seconds = parse_duration(settings.budget) if settings.budget else math.inf
    seconds -= options.resumes.seconds_spent if options.resumes else 0
    return settings, Allowance(
        seconds=options.share.seconds if options.share else seconds,
        tests=math.inf if options.most is None else options.most,
        jobs=options.jobs,
    )


def _untested(states: Sequence[State]) -> bool:
    return any(state.status is Status.UNTESTED for state in states)


def _active(states: Sequence[State]) -> list[State]:
    for state in states:
        if state.retired or not state.directive.testable:
            log.debug("not testing %s: %s", state.directive.id, _why_not_tested(state))
    return [state for state in states if not state.retired]


def _why_not_tested(state: State) -> str:
    if state.retired:
        return f"it is {state.standing}"
    if state.directive.kind is Kind.IRREVERSIBLE:
        return "it is irreversible"
    return state.directive.trouble or "it has no check"


def _plan(
    project: Project, states: Sequence[State], settings: Settings, options: SweepOptions
) -> list[Pick]:
    from retest.operations.sweep.planning import plan  # numpy loads while the sandboxes start

    share = options.share
    allowed = [state for state in states if not share or state.directive.id in share.order]
    picks = plan(project, allowed, settings, options.seed)
    if share:
        by_id = {pick.directive.id: pick for pick in picks}
        picks = [replace(by_id[id], why=why) for id, why in share.order.items() if id in by_id]
    picks = with_moves(picks, handover.read(project.root).moved, states)
    return reordered(picks, project, states, options.online)
