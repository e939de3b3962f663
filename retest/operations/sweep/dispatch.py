"""Testing picks in order, several at once, until the allowance is spent."""

import math
import time
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import Executor, Future
from itertools import count
from queue import SimpleQueue

from msgspec import Struct

from retest.checks.runner import Runner, usual_method
from retest.model.directive import Directive
from retest.model.evidence import Method, Observation


class Pick(Struct, frozen=True):
    directive: Directive
    why: str
    cost: float  # expected seconds
    watched: str
    by_name: bool = False


class Allowance(Struct, frozen=True):
    """No test starts once the seconds have passed, or this many have run."""

    seconds: float = math.inf
    tests: float = math.inf
    jobs: int = 1


class Turn(Struct, frozen=True):
    pick: Pick
    method: Method
    seen: Observation | None  # None if the rule does not apply here
    seconds: float


def take_turns(
    pool: Executor,
    runner: Runner,
    picks: Sequence[Pick],
    allowance: Allowance,
    method: Method | None = None,
) -> Generator[Turn, None, None]:
    """Each turn as it ends. Without a method, each rule is tested by its usual one."""
    waiting, ended = deque(picks), SimpleQueue[Turn | Future[None]]()
    deadline, tests = time.monotonic() + allowance.seconds, count()

    def work() -> None:
        # A rule that does not apply hands its place on, or it could starve all the others.
        handed_on = False
        while time.monotonic() < deadline and (handed_on or next(tests) < allowance.tests):
            try:
                pick = waiting.popleft()
            except IndexError:
                return
            how, start = method or usual_method(pick.directive), time.monotonic()
            seen = runner.test(pick.directive, how)
            ended.put(Turn(pick, how, seen, time.monotonic() - start))
            handed_on = seen is None

    workers = min(allowance.jobs, len(picks))
    try:
        for _ in range(workers):
            pool.submit(work).add_done_callback(ended.put)
        while workers:
            if isinstance(news := ended.get(), Turn):
                yield news
            else:
                news.result()  # raises what the worker raised
                workers -= 1
    finally:
        waiting.clear()
