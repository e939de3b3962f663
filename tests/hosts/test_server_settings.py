"""The set-up that `retest mcp --help` gives, under the real Claude Code and Codex."""

import re

import pytest

from tests.hosts.rig import HOSTS, Call
from tests.support import RETEST

STARTS = {"claude-code": ["claude", "-p"], "codex": ["codex", "exec", "-"]}


def set_up(rig, repo, host):
    examples = repo.retest("mcp", "--help").out.partition("Examples:")[2].partition("Options:")[0]
    lines = re.findall(rf".*{STARTS[host][0]}.*", examples)
    done = rig.run(["sh", "-ec", "\n".join(lines)], cwd=repo.root)
    assert (done.code, bool(lines)) == (0, True), done.err


@pytest.mark.parametrize("host", HOSTS)
def test_a_server_that_is_slow_to_start_is_there_for_the_first_request(rig, repo, host):
    repo.commit({"AGENTS.md": "- Keep the lock.\n"})
    set_up(rig, repo, host)
    (rig.bin / "retest").unlink()
    (rig.bin / "retest").write_text(f'#!/bin/sh\nsleep 3\nexec {RETEST} "$@"\n')
    (rig.bin / "retest").chmod(0o755)
    allowed = ["--allowedTools", "mcp__retest"] if host == "claude-code" else []

    patient = {"MCP_CONNECT_TIMEOUT_MS": "60000"}  # or Claude Code gives up after 5 seconds
    script = [Call("list_rules")]
    run = rig.run(STARTS[host] + allowed, cwd=repo.root, stdin="Go.", script=script, env=patient)

    assert "retest re-tests the rules" in run.requests[0].text
    assert "Keep the lock" in run.requests[1].results[0]


@pytest.mark.sandbox
def test_under_codex_a_check_sees_the_toolchain_of_the_users_shell(rig, repo):
    entry = """
        [directive.venv]
        rule = "Use the venv."
        holds_while = 'test "$VIRTUAL_ENV" = /opt/baking'
        """
    repo.commit({"retest.toml": entry})
    assert (
        rig.run(["codex", "mcp", "add", "retest", "--", "retest", "mcp"], cwd=repo.root).code == 0
    )
    set_up(rig, repo, "codex")
    shell = {"VIRTUAL_ENV": "/opt/baking", "RETEST_MACHINE": "oven-7"}

    script = [Call("run_rule", id="venv")]
    rig.run(STARTS["codex"], cwd=repo.root, stdin="Go.", script=script, env=shell)

    assert repo.statuses() == {"venv": "holding"}
    assert "oven-7" in repo.retest("export").out
