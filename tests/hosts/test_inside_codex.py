"""Adding a check from inside the real Codex's own sandbox."""

import json
import tomllib

import pytest

from tests.hosts.rig import Call, Native
from tests.support import RETEST

RULE = "Keep the flag file"


def in_the_shell(command):
    call = json.dumps({"cmd": command, "yield_time_ms": 30_000})
    return Native(
        "exec", f'// @exec: {{"yield_time_ms": 300000}}\ntext(await tools.exec_command({call}))'
    )


@pytest.mark.sandbox
@pytest.mark.parametrize("network", ["false", "true"])
def test_add_says_to_use_the_mcp_tools_for_a_command_and_they_work(rig, repo, network):
    repo.commit({"AGENTS.md": f"- {RULE}.\n- Keep the lock.\n", "flag": "", "lock": ""})
    add = f"RETEST_BACKEND=unshare {RETEST} add --by-agent"
    check = {"holds_while": "test -f flag", "lapses_after": "rm flag"}
    script = [
        in_the_shell(
            f"""{add} lock --rule 'Keep the lock' --holds-while '{{ exists = "lock" }}'"""
        ),
        in_the_shell(f"{add} flag --rule '{RULE}' --holds-while 'test -f flag'"),
        Call("record_rule", id="flag", rule=RULE, reason="The build reads it.", check=check),
    ]
    server = 'command="retest",args=["mcp"],required=true,env_vars=["RETEST_BACKEND"]'
    settings = [
        *("-c", f"sandbox_workspace_write.network_access={network}"),
        *("-c", f"mcp_servers.retest={{{server}}}"),
    ]
    command = ["codex", "exec", "--sandbox", "workspace-write", *settings, "-"]
    run = rig.run(command, cwd=repo.root, stdin="Go.", script=script)

    refusal = run.requests[-1].results[1].replace("\\n", " ")
    assert "Use retest's MCP tools" in refusal
    stored = tomllib.loads((repo.root / "retest.toml").read_text())
    assert set(stored["directive"]) == {"lock", "flag"}, run.requests[-1].results
