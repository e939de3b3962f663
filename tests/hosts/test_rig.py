"""The rig keeps the real hosts away from this machine's network, variables, programs and /tmp."""

import uuid
from pathlib import Path

import pytest

from tests.hosts.rig import KEY


@pytest.mark.parametrize("command", [["claude", "-p"], ["codex", "exec"]], ids=" ".join)
def test_a_host_talks_to_the_scripted_model(rig, repo, command):
    run = rig.run(command, cwd=repo.root, stdin="Is the oven warm?", script=["Not yet."])

    assert (run.code, run.out.strip()) == (0, "Not yet."), run.err
    assert "Is the oven warm?" in run.requests[0].text
    assert KEY in str(run.requests[0].headers)


def test_a_command_has_only_loopback_and_the_rigs_variables(rig, repo, monkeypatch):
    monkeypatch.setenv("PLANTED", "1")
    looks = "echo ${PLANTED-unset} $HOME; command -v claude; sed -n 's/:.*//p' /proc/net/dev"

    run = rig.run(["sh", "-c", looks], cwd=repo.root)

    assert run.out.split() == ["unset", str(rig.home), str(rig.bin / "claude"), "lo"]


def test_what_a_command_leaves_in_tmp_goes_with_it(rig, repo):
    left = Path("/tmp", uuid.uuid4().hex)

    run = rig.run(["touch", left, repo.root / "kept"], cwd=repo.root)

    assert (run.code, left.exists(), (repo.root / "kept").exists()) == (0, False, True)
