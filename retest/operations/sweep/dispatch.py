"""Testing picks in order, several at once, until the allowance is spent."""

import heapq
import logging
import math
import os
import threading
import time
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Executor, Future
from itertools import groupby
from queue import SimpleQueue

from msgspec import Struct

from retest.checks.runner import Runner
from retest.model.directive import Directive
from retest.model.evidence import Method, Observation

_GATHER_SECONDS = 0.05  # quick tests are saved and told in groups, which costs far less
_LARGEST_GROUP = 32  # a full disk loses a whole one

log = logging.getLogger(__name__)


class Pick(Struct, frozen=True):
    directive: Directive
    method: Method
    why: str
    cost: float  # expected seconds
    watched: str
    by_name: bool = False
    is_due: bool = False  # it has waited as long as any rule may

    @property
    def needs_the_machine(self) -> bool:
        """A violation may be timed, and a command on the host is kept from no other."""
        return self.method is Method.VIOLATION or self.directive.check.on_host


class Allowance(Struct, frozen=True):
    """No test starts once the seconds have passed, or this many have run."""

    seconds: float = math.inf
    tests: float = math.inf
    jobs: int | None = None  # None: sandboxed predicates on every core, and all else alone

    @property
    def most_at_once(self) -> int:
        return self.jobs or usable_cores()


class Finished(Struct, frozen=True):
    pick: Pick
    seen: Observation | None  # None if the rule does not apply here
    seconds: float


_News = Finished | Future[None]  # a test has ended, or a worker has


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_picks(
    pool: Executor, runner: Runner, picks: Sequence[Pick], allowance: Allowance
) -> Generator[list[Finished], None, None]:
    """The tests as they end. Those that run are always the first so many of the picks."""
    waiting, ended = _Waiting(allowance), SimpleQueue[_News]()

    def work() -> None:
        while pick := waiting.take():
            log.info("testing %s by %s: %s", pick.directive.id, pick.method, pick.why)
            start = time.monotonic()
            seen = runner.test(pick.directive, pick.method)
            ended.put(Finished(pick, seen, time.monotonic() - start))
            if seen is None or seen.unasked:
                waiting.give_back_place()  # or it could starve all the others
        waiting.run_out.set()

    try:
        for batch, workers in _batches(picks, allowance):
            if not waiting.may_start:
                return
            log.debug("up to %d to test, %d at a time", len(batch), workers)
            waiting.picks.extend(batch)
            waiting.run_out.clear()
            for _ in range(workers):
                pool.submit(work).add_done_callback(ended.put)
            while workers:
                news = _next_group(ended, waiting.run_out)
                yield [each for each in news if isinstance(each, Finished)]
                for worker in (each for each in news if isinstance(each, Future)):
                    worker.result()  # raises what the worker raised
                    workers -= 1
    finally:
        waiting.picks.clear()


def forecast(picks: Sequence[Pick], allowance: Allowance) -> tuple[int, float]:
    """How many `run_picks` would test, and in how many seconds, if each cost what is expected."""
    count, end = 0, 0.0
    for batch, workers in _batches(picks, allowance):
        free_at = [end] * workers
        for pick in batch:
            if free_at[0] >= allowance.seconds or count >= allowance.tests:
                return count, end
            count, end = count + 1, max(end, free_at[0] + pick.cost)
            heapq.heapreplace(free_at, free_at[0] + pick.cost)
    return count, end


def _next_group(ended: SimpleQueue[_News], run_out: threading.Event) -> list[_News]:
    first = ended.get()
    is_quick = isinstance(first, Finished) and first.seconds < _GATHER_SECONDS
    if is_quick and ended.qsize() < _LARGEST_GROUP:
        run_out.wait(_GATHER_SECONDS)
    return [first, *(ended.get() for _ in range(min(ended.qsize(), _LARGEST_GROUP - 1)))]


def _batches(picks: Sequence[Pick], allowance: Allowance) -> Iterator[tuple[list[Pick], int]]:
    """Stretches of the picks, and how many of each may run at once. One ends before the next."""
    if allowance.jobs:
        yield list(picks), min(allowance.jobs, len(picks))
        return
    for alone, group in groupby(picks, lambda pick: pick.needs_the_machine):
        batch = list(group)
        # Threads do nothing for probes that only read files.
        sandboxed = 0 if alone else sum(pick.directive.check.has_command_probe for pick in batch)
        yield batch, max(min(allowance.most_at_once, sandboxed), 1)


class _Waiting:
    """The picks that workers take from, for as long as the allowance lasts."""

    def __init__(self, allowance: Allowance) -> None:
        self.picks: deque[Pick] = deque()
        self.run_out = threading.Event()
        self._deadline = time.monotonic() + allowance.seconds
        self._places = allowance.tests
        self._lock = threading.Lock()

    @property
    def may_start(self) -> bool:
        return self._places > 0 and time.monotonic() < self._deadline

    def take(self) -> Pick | None:
        with self._lock:
            try:
                pick = self.picks.popleft() if self.may_start else None
            except IndexError:
                return None
            self._places -= pick is not None
            return pick

    def give_back_place(self) -> None:
        with self._lock:
            self._places += 1
