"""The task that Dask runs: one visit, which may stall or die without harm to the worker."""

import math
import platform
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from distributed import get_worker
from msgspec import Struct
from msgspec.structs import replace

from retest import __version__
from retest.model.evidence import Observation, Outcome
from retest.model.units import format_duration
from retest.operations.fleet.visit import Visit, VisitFailure, VisitReply, pay_visit, salvage
from retest.operations.fleet.visit_process import Died, Errand, Stalled, VisitProcess
from retest.operations.sweep.dispatch import Finished
from retest.operations.sweep.resuming import Resumption
from retest.system.stamps import now


class Terms(Struct, frozen=True):
    run: str  # a random id. A process serves one run, so what it learnt of the machine is fresh
    patience: float  # seconds without progress
    version: str = __version__  # the client's
    deadline: float = math.inf  # by the scheduler's clock; no share outlasts it


class _Processes:
    """Those of this worker, by run."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._runs: dict[VisitProcess, str] = {}
        self._idle: set[VisitProcess] = set()
        self._ended: set[str] = set()

    @contextmanager
    def borrowed(self, run: str) -> Iterator[VisitProcess]:
        with self._lock:
            if run in self._ended:
                raise Died
            # A client that was killed has left its processes behind.
            others = [each for each in self._idle if self._runs[each] != run]
            self._idle.difference_update(others)
            process = self._idle.pop() if self._idle else VisitProcess()
            self._runs[process] = run
        self._end(others)
        try:
            yield process
        except BaseException:
            self._end([process])
            raise
        with self._lock:
            if process in self._runs:
                self._idle.add(process)

    def end_run(self, run: str) -> None:
        with self._lock:
            self._ended.add(run)
            own = [process for process, its_run in self._runs.items() if its_run == run]
        self._end(own)

    def _end(self, processes: list[VisitProcess]) -> None:
        with self._lock:
            ours = [process for process in processes if self._runs.pop(process, None)]
            self._idle.difference_update(processes)
        for process in ours:
            process.end()


_processes = _Processes()


def run_visit(visit: Visit, terms: Terms) -> VisitReply:
    worker = get_worker()
    if terms.version != __version__:
        return VisitReply(
            failure=VisitFailure(f"{worker.address} has retest {__version__}, unlike the client")
        )
    reply = _watched(visit, terms)
    reply.host, reply.worker = platform.node(), worker.address
    return reply


def end_run(run: str) -> None:
    """Stop whatever this worker is doing for the run."""
    _processes.end_run(run)


def _watched(visit: Visit, terms: Terms) -> VisitReply:
    try:
        with suppress(Died):  # once may be bad luck
            return _past_slow_tests(visit, terms)
        return _past_slow_tests(visit, terms)
    except Stalled:
        cause = f"it made no progress for {format_duration(terms.patience)}, and was stopped"
        failure = VisitFailure(f"{cause}; --timeout allows longer")
    except Died:
        failure = VisitFailure(
            "the process that swept it died twice; it may have run out of memory"
        )
    with suppress(Stalled, Died):
        return replace(_apart(salvage, visit, terms), failure=failure)
    return VisitReply(failure=failure)


def _past_slow_tests(visit: Visit, terms: Terms) -> VisitReply:
    """One that has to be stopped is inconclusive, and the sweep goes on with the next."""
    cause = f"it was stopped after {format_duration(terms.patience)}"
    seen = Observation(Outcome.INCONCLUSIVE, f"{cause}; the fleet's --timeout allows longer")
    began, stopped = now(), list[Finished]()
    while True:
        try:
            return _in_the_time_left(visit, terms)
        except Stalled as stalled:
            if not stalled.test:
                raise
            stopped.append(Finished(stalled.test, seen, terms.patience))
            visit = replace(visit, resumes=Resumption(began, stopped))


def _in_the_time_left(visit: Visit, terms: Terms) -> VisitReply:
    if share := visit.purpose.share:
        left = terms.deadline - (time.time() + get_worker().scheduler_delay)
        if left <= 0 and not visit.resumes:  # which has results to hand in
            return VisitReply()
        share = replace(share, seconds=min(share.seconds, left))
        visit = replace(visit, purpose=replace(visit.purpose, share=share))
    return _apart(pay_visit, visit, terms)


def _apart(errand: Errand, visit: Visit, terms: Terms) -> VisitReply:
    with _processes.borrowed(terms.run) as process:
        return process.call(errand, visit, terms.patience)
