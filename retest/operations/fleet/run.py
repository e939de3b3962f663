"""One run of the fleet, as the client sees it."""

import logging
import math
import time
from collections import deque
from collections.abc import Iterator, Mapping
from pathlib import Path

from retest.model.errors import RetestError
from retest.model.units import parse_duration
from retest.operations.fleet.cluster import Cluster, cluster_at
from retest.operations.fleet.member_run import MemberRun
from retest.operations.fleet.members import read_members
from retest.operations.fleet.options import FleetListener, FleetOptions
from retest.operations.fleet.results import FleetResult
from retest.operations.fleet.sharing import pooled_order, share_out
from retest.operations.fleet.visit import Purpose, failure_from
from retest.operations.sweep import Share
from retest.operations.sweep.dispatch import usable_cores
from retest.system.places import user_data
from retest.system.stamps import now

_NO_TESTS = Share({}, 0)

log = logging.getLogger(__name__)


def sweep_fleet(listed: Path, options: FleetOptions, listener: FleetListener) -> FleetResult:
    """Sweep each repository in a list. One that fails is named, and the rest go on."""
    state = _state_folder(options.state)
    runs = [MemberRun(member, state) for member in read_members(listed)]
    workers = min(options.jobs or usable_cores(), len(runs))
    with cluster_at(options.scheduler, workers, parse_duration(options.timeout)) as cluster:
        fleet = _FleetRun(cluster, options, listener)
        if options.budget:
            fleet.sweep_together(runs, parse_duration(options.budget))
        else:
            fleet.sweep_each(runs)
    return FleetResult(time=now(), projects=[run.result() for run in runs])


def _state_folder(given: Path | None) -> Path:
    folder = (given or user_data() / "fleet").expanduser().absolute()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise RetestError(f"{folder} can't hold the fleet's state: {error.strerror}") from None
    return folder


class _FleetRun:
    def __init__(self, cluster: Cluster, options: FleetOptions, listener: FleetListener) -> None:
        self._cluster = cluster
        self._options = options
        self._listener = listener
        self._at_once = options.jobs if options.scheduler and options.jobs else math.inf
        self._waiting: deque[tuple[MemberRun, Purpose]] = deque()
        self._under_way: dict[str, tuple[MemberRun, Purpose]] = {}

    def sweep_each(self, runs: list[MemberRun]) -> None:
        for run in self._stage("Sweeping", runs, Purpose(report=self._options.report)):
            self._finish(run)

    def sweep_together(self, runs: list[MemberRun], seconds: float) -> None:
        """Read them all, spend the budget where it saves the most lag, and then report."""
        list(self._stage("Reading", runs, Purpose(share=_NO_TESTS, wants_outlook=True)))
        self._spend(seconds, {run.member.key: run for run in runs})
        if self._options.report:
            purpose = Purpose(share=_NO_TESTS, report=self._options.report)
            list(self._stage("Reporting", [run for run in runs if run.swept], purpose))
        for run in runs:
            self._finish(run)

    def _stage(self, name: str, runs: list[MemberRun], purpose: Purpose) -> Iterator[MemberRun]:
        """Visit each, and yield them as they come back."""
        self._listener.stage(name, len(runs))
        self._waiting.extend((run, purpose) for run in runs)
        for _ in runs:
            yield self._next_back()

    def _spend(self, seconds: float, runs: Mapping[str, MemberRun]) -> None:
        """Costs are estimates, so whenever a worker falls idle, the time left is shared again."""
        outlooks = {key: o for key, run in runs.items() if run.swept and (o := run.swept.outlook)}
        # A test that kills its process leaves no record, so it would come first every night.
        order = sorted(pooled_order(outlooks), key=lambda each: runs[each.project].failed_last_time)
        deadline = time.monotonic() + seconds
        self._cluster.set_deadline(seconds)
        self._listener.stage("Testing", None)
        out: dict[str, int] = {}  # how many of its rules each had tested when it was sent
        while True:
            idle = int(min(self._cluster.threads() or 1, self._at_once)) - len(out)
            if idle > 0 and (left := deadline - time.monotonic()) > 0:
                order = [each for each in order if each.id not in runs[each.project].tested]
                at_hand = [each for each in order if each.project not in out]
                for key, share in share_out(at_hand, outlooks, left, idle).items():
                    out[key] = len(runs[key].tested)
                    self._waiting.append((runs[key], Purpose(share=share)))
            if not out:
                break
            run = self._next_back()
            if out.pop(run.member.key) == len(run.tested) or run.failure:  # it would do no better
                order = [each for each in order if each.project != run.member.key]
        self._cluster.set_deadline(math.inf)

    def _next_back(self) -> MemberRun:
        """Send the visits that are waiting, and take replies until one is over."""
        while True:
            if self._waiting and len(self._under_way) < self._at_once:
                run, purpose = self._waiting.popleft()
                is_over = not self._send(run, purpose, with_records=False)
            else:
                key, reply = self._cluster.next_reply()
                run, purpose = self._under_way.pop(key)
                run.take(reply)
                is_over = not (reply.is_behind and self._send(run, purpose, with_records=True))
            if is_over:
                self._listener.step()
                return run

    def _send(self, run: MemberRun, purpose: Purpose, with_records: bool) -> bool:
        log.info("visiting %s%s", run.member.name, ", with its records" * with_records)
        try:
            visit = run.visit(purpose, bool(self._options.scheduler), with_records)
            self._cluster.send(visit, run.worker)
        except RetestError as error:
            run.fail(failure_from(error))
            return False
        self._under_way[run.member.key] = run, purpose
        return True

    def _finish(self, run: MemberRun) -> None:
        self._listener.finished(run.result())
        run.mark_as_told()
