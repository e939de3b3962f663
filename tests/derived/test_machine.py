import os
import subprocess
import venv

import pytest

from retest.probes import NotInstalled
from tests.derived.looking import derived


def test_a_missing_program_that_turns_up_puts_its_rule_under_review(repo, tmp_path):
    text = "- Do not use `frob`, it is not installed.\n"
    repo.commit({"AGENTS.md": text})
    assert repo.retest("sweep").code == 0
    assert list(repo.statuses().values()) == ["holding"]

    program = tmp_path / "frob"
    program.write_text("#!/bin/sh\n")
    program.chmod(0o755)
    assert repo.retest("sweep", env={"PATH": f"{tmp_path}:{os.environ['PATH']}"}).code == 1
    assert list(repo.statuses().values()) == ["needs-review"]
    assert (repo.root / "AGENTS.md").read_text() == text


@pytest.mark.parametrize(
    "text",
    [
        "`frob` isn't installed; use grep.",
        "Use grep, because frob is not on PATH.",
        "Don't run frob: it's not installed here.",
        "Do not use `frob`, it is not installed.",
        "Stay away from `frob`, it is not installed.",
        "Steer clear of frob, it is not installed.",
        "Refrain from running `frob`; it is not installed.",
        "Use `grep` instead of `frob`, which is not installed.",
        "Never use `frob`, it is not installed. Also run `rg` instead of `ack`.",
        "Never run `frob --all` (not installed).",
        "There is no `frob` on this machine, so use grep.",
    ],
)
def test_ways_to_say_that_a_program_is_missing(repo, text):
    assert derived(repo, text).check.holds_while == (NotInstalled("frob"),)


@pytest.mark.parametrize(
    "text",
    [
        "If `frob` is not installed, use grep.",
        "`frob` is not installed in CI.",
        "Never edit `frob`, it is not installed.",
        "`fetch` is not available in workers.",
        "The `numpy` package is not installed.",
        "`frob; touch x` is not installed.",
        "The system python3 lacks `os; import x`.",
        "The system python3 lacks `a'$(touch x)'`.",
        "The system Python lacks the packages that we need.",
    ],
)
def test_what_this_machine_cannot_settle(repo, text):
    assert not derived(repo, text).check


def test_a_missing_module_is_sought_outside_any_active_venv(repo, tmp_path):
    venv.create(tmp_path / "venv")
    [packages] = (tmp_path / "venv").glob("lib/*/site-packages")
    (packages / "frob.py").touch()
    directive = derived(repo, "Use the venv, because the system `python3` lacks `frob`.")
    [probe] = directive.check.holds_while

    def run(**variables):
        environment = {"PATH": str(tmp_path / "venv/bin"), **variables}
        return subprocess.run(probe.fails, shell=True, env=environment, capture_output=True)

    assert probe.saying in run().stderr.decode()
    assert run(PYTHONPATH=str(packages)).returncode == 0
