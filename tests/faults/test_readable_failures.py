"""A result says what went wrong, and where."""

import shlex
import sys

import pytest

from retest.checks.attempt import Attempt
from retest.model.excerpts import telling_lines
from retest.operations.job import Location
from retest.operations.sweep import sweep
from retest.reports.key_evidence import last_lines
from tests.faults.commands import observer  # noqa: F401
from tests.loop.entries import declare
from tests.sandbox.rigs import installed, write

FILES = {
    "test_a.py": "def test_sum():\n    assert 1 + 1 == 3\n",
    "unit.py": "import unittest\nclass A(unittest.TestCase):\n def test_odd(s): s.fail('even')",
    "a.test.js": "require('node:test')('sums', () => { throw new Error('off by one') })",
    "Makefile": "all:\n\t@echo 'a.c:3: error: no member x'; seq 30; echo FAIL; exit 1\n",
}


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (f"{sys.executable} -m pytest -p no:cacheprovider", ["test_sum", "1 + 1"]),
        ("node --test", ["sums", "off by one"]),
        ("make", ["no member x"]),
        (f"{sys.executable} -m unittest unit", ["test_odd", "even"]),
    ],
    ids=["pytest", "node", "make", "unittest"],
)
def test_a_refused_control_shows_the_lines_that_matter(repo, observe, command, words):
    installed(shlex.split(command)[0])
    write(repo.root, FILES)
    seen = observe(obey=command, violate="false")
    assert all(each in seen for each in words), seen


# The lines to be quoted start with `»`.
OUTPUTS = {
    "go build": "# x/sum\n»./sum.go:5:2: undefined: Foo\nFAIL\tx/sum [build failed]\nFAIL",
    "go test": "»--- FAIL: TestSum (0.00s)\n»    sum_test.go:9: got 3, want 4\nFAIL\nFAIL\tx/sum",
    "go test -v": "    a_test.go:4: fine\n--- PASS: TestA\n=== RUN   TestSum\n"
    "»    sum_test.go:9: got 3, want 4\n»--- FAIL: TestSum (0.00s)\nFAIL",
    "ruff": "»F401 [*] `os` imported but unused\n» --> a.py:1:8\n  |\nFound 1 error.",
    "ruff, concise": "»a.py:1:8: F401 [*] `os` imported but unused\nFound 1 error.",
    "no column": "»docs/a.md:3: line too long\n1 file checked",
    "gcc": "a.c:1:5: warning: unused x\na.c:1:5: note: here\n»a.c:3:1: error: no member y",
    "cargo": "warning: unused x\n --> a.rs:1:5\n»error[E0425]: no y\n --> a.rs:3:1\n"
    "note: defined here\n --> a.rs:2:1",
    "pytest": "a.py:2: in f\n»E   assert 2 == 3\n\na.py:2: AssertionError\n»FAILED a.py::test_f",
}


@pytest.mark.parametrize("output", OUTPUTS.values(), ids=OUTPUTS)
def test_a_line_that_names_a_place_is_quoted(output):
    marked = [place for place, line in enumerate(output.splitlines()) if line.startswith("»")]
    assert telling_lines(output.replace("»", "").splitlines(), 3) == marked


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
