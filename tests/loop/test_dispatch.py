"""Which tests run side by side. The runner here makes them meet, so nothing rests on timing."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from retest.checks.runner import Runner, usual_method
from retest.config.entries import read_entry
from retest.model.evidence import Observation, Outcome
from retest.operations.job import Listener, Location
from retest.operations.sweep import SweepOptions, dispatch, dry_run, sweep
from retest.operations.sweep.dispatch import Allowance, Pick, forecast, run_picks, usable_cores
from tests.loop.entries import declare

CORES = 3
PATIENCE = 30  # seconds; only a failing test waits so long
HOLDS = Observation(Outcome.HOLDS, "seen")
CHECKS = {
    "p": {"holds_while": "true"},
    "f": {"holds_while": {"exists": "x"}},
    "h": {"holds_while": "true", "on_host": True},
    "v": {"violation": {"obey": "true", "violate": "false"}},
    "n": {"holds_while": "true", "only_if": "false"},
}


@pytest.fixture(autouse=True)
def cores(monkeypatch):
    monkeypatch.setattr(dispatch, "usable_cores", lambda: CORES)


def picks_of(letters, cost=1):
    entries = (
        read_entry(f"{letter}{n}", {"rule": "A rule."} | CHECKS[letter], "test").directive
        for n, letter in enumerate(letters)
    )
    return [Pick(each, usual_method(each), "", cost, "") for each in entries]


class Meeting:
    """Records who ran beside whom. The rules in `together` end only once `size` have started."""

    def __init__(self, together="", size=1):
        self._together, self._barrier = together, threading.Barrier(size, timeout=PATIENCE)
        self._lock, self._running = threading.Lock(), set()
        self.seen = []

    def test(self, directive, _):
        with self._lock:
            self._running.add(directive.id)
            self.seen.append(set(self._running))
        if directive.id[0] in self._together:
            self._barrier.wait()
        else:
            threading.Event().wait(0.002)  # room for a test that should not start to do so
        with self._lock:
            self._running.remove(directive.id)
        return None if directive.check.only_if else HOLDS


def ran(runner, picks, allowance):
    with ThreadPoolExecutor(8) as pool:
        groups = run_picks(pool, runner, picks, allowance)
        return [each.pick.directive.id for group in groups for each in group]


def test_predicates_use_every_core_while_violations_and_host_checks_run_alone():
    meeting = Meeting("p", CORES)
    assert len(ran(meeting, picks_of("pppvvpppppphhppp"), Allowance())) == 16
    assert max(map(len, meeting.seen)) == CORES
    assert all(len(ids) == 1 for ids in meeting.seen if any(id[0] in "vh" for id in ids))


def test_an_explicit_number_of_jobs_holds_for_every_kind():
    meeting = Meeting("vhp", 2)
    ran(meeting, picks_of("vvhp"), Allowance(jobs=2))
    assert max(map(len, meeting.seen)) == 2
    meeting = Meeting()
    ran(meeting, picks_of("pppp"), Allowance(jobs=1))
    assert max(map(len, meeting.seen)) == 1


@given(st.text("pfhvn", max_size=10), st.integers(0, 10), st.sampled_from([None, 1, 4]))
def test_max_takes_the_first_so_many_that_apply(letters, most, jobs):
    picks, expected = picks_of(letters), set()
    for pick in picks:
        if sum(id[0] != "n" for id in expected) < most:
            expected.add(pick.directive.id)
    assert set(ran(Meeting(), picks, Allowance(tests=most, jobs=jobs))) == expected


@pytest.mark.parametrize(
    ("letters", "allowance", "expected"),
    [
        ("p", Allowance(), (1, 10)),
        ("pppp", Allowance(), (4, 20)),
        ("pppvv", Allowance(), (5, 30)),
        ("fff", Allowance(), (3, 30)),
        ("pppppv", Allowance(seconds=5), (3, 10)),
        ("pppv", Allowance(tests=2), (2, 10)),
        ("pvpv", Allowance(jobs=1), (4, 40)),
        ("vvvv", Allowance(jobs=2), (4, 20)),
        ("", Allowance(jobs=2), (0, 0)),
    ],
)
def test_the_forecast_knows_what_runs_side_by_side(letters, allowance, expected):
    assert forecast(picks_of(letters, cost=10), allowance) == expected


@pytest.mark.parametrize("jobs", [None, CORES])
def test_results_keep_the_order_of_the_picks_though_the_first_ends_last(repo, monkeypatch, jobs):
    location = Location(declare(repo, **dict.fromkeys("abc", CHECKS["p"])).root)
    options = SweepOptions(seed=1, jobs=jobs)
    order = [pick.directive.id for pick in dry_run(location, options).picks]
    stored, told = threading.Semaphore(0), []

    class Hearing(Listener):
        def step(self):
            stored.release()

        def result(self, result):
            told.append(result.directive)

    def slow_first(_, directive, __):
        for _ in order[1:] if directive.id == order[0] else ():
            assert stored.acquire(timeout=PATIENCE)
        return HOLDS

    monkeypatch.setattr(Runner, "test", slow_first)
    monkeypatch.setenv("RETEST_BACKEND", "none")
    assert [each.directive for each in sweep(location, options, Hearing()).results] == order
    assert told[-1] == order[0] if jobs else told == order


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="only Linux has affinities")
def test_only_the_cores_that_the_process_may_use_count():
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        assert usable_cores() == 1
    finally:
        os.sched_setaffinity(0, allowed)
