"""A result says what went wrong, and where."""

import shlex
import sys

import pytest

from retest.checks.attempt import Attempt
from retest.operations.job import Location
from retest.operations.sweep import sweep
from retest.reports.key_evidence import last_lines
from tests.faults.commands import observer  # noqa: F401
from tests.loop.entries import declare
from tests.sandbox.rigs import installed, write

FILES = {
    "test_a.py": "def test_sum():\n    assert 1 + 1 == 3\n",
    "a.test.js": "require('node:test')('sums', () => { throw new Error('off by one') })",
    "Makefile": "all:\n\t@echo 'a.c:3: error: no member x'; seq 30; echo FAIL; exit 1\n",
}


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (f"{sys.executable} -m pytest -p no:cacheprovider", ["test_sum", "1 + 1"]),
        ("node --test", ["sums", "off by one"]),
        ("make", ["no member x"]),
    ],
    ids=["pytest", "node", "make"],
)
def test_a_refused_control_shows_the_lines_that_matter(repo, observe, command, words):
    installed(shlex.split(command)[0])
    write(repo.root, FILES)
    seen = observe(obey=command, violate="false")
    assert all(each in seen for each in words), seen


def test_long_arms_are_shown_where_they_differ(observe):
    same = "true " + "--a-long-option " * 12
    arms = {"obey": f"{same} --serial {same}", "violate": f"{same} --parallel {same}"}
    assert "--parallel" in observe(**arms)
    assert "--serial" in observe(**{key: f"{arm}; false" for key, arm in arms.items()})


def test_a_long_script_is_shown_with_its_end(observe):
    assert "test -f wanted" in observe("# Why.\n" + "true --preparing\n" * 20 + "test -f wanted")


def test_the_probe_of_a_list_is_numbered(observe):
    assert observe(["true", "false", "true"]).startswith("lapsed: probe 2 of 3: `false`")
    assert observe(["true", "exit 2"]).startswith("inconclusive: probe 2 of 2: ")
    assert "probe" not in observe("false") + observe(["true", "true"])


def test_a_detail_is_masked_and_bounded(repo, observe):
    token = "ghp_" + "a1B2" * 9
    repo.write({"out": "".join(f"error {n}: {'x ' * 70}{token}{'y' * 900}\n" for n in range(99))})
    seen = observe("cat out; false")
    assert "ghp_" not in seen
    assert len(seen) < 700


def test_output_in_full_keeps_an_early_error():
    output = "starting\nerror: no member x\n" + "tidying\n" * 40 + "FAIL"
    assert "error: no member x" in last_lines(output, 8)
    assert last_lines(output, 8).endswith("FAIL")


def test_a_fault_in_retest_costs_only_its_entry(repo, monkeypatch):
    observe = Attempt.observe

    def faulty(attempt, probes, *rest):
        return 1 / 0 if probes[0].path == "bad" else observe(attempt, probes, *rest)

    monkeypatch.setattr(Attempt, "observe", faulty)
    declare(repo, bad={"holds_while": {"missing": "bad"}}, good={"holds_while": {"missing": "a"}})
    done = sweep(Location(repo.root))
    results = {result.directive: result for result in done.results}
    assert (results["bad"].outcome, results["good"].outcome) == ("inconclusive", "holds")
    assert "a fault in retest" in results["bad"].detail
    assert "ZeroDivisionError" in results["bad"].detail
    assert done.exit_code == 3
