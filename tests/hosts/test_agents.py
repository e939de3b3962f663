"""What the real Claude Code and Codex send to the model when an adapter starts them."""

import json
import sys
import tempfile
from pathlib import Path

import pytest

from tests.hosts.projects import FILES
from tests.hosts.rig import HOSTS, Call, HttpError, Native
from tests.support import Repo

WORK = Path(__file__).parent / "rig/work.py"
# They run JavaScript that can only call the other tools, or read the server's resources (none).
CODEX_PLUMBING = {"exec", "wait", "tool_search"}
CODEX_PLUMBING |= {"list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"}


def work(rig, repo, host, script=(), task="Go.", env=None, **assignment):
    command = [sys.executable, WORK, host, json.dumps(assignment)]
    run = rig.run(command, cwd=repo.root, stdin=task, script=script, env=env)
    assert run.code == 0, run.err
    return run


def hooks(command):
    events = ("SessionStart", "UserPromptSubmit", "PreToolUse", "Stop")
    return {each: [{"hooks": [{"type": "command", "command": command}]}] for each in events}


def add_to_claude_settings(rig, more):
    settings = json.loads(rig.claude_settings.read_text())
    more["env"] = settings["env"] | more.get("env", {})
    rig.claude_settings.write_text(json.dumps(settings | more))


def add_to_codex_settings(rig, top, tables=""):
    rig.codex_settings.write_text(f"{top}\n{rig.codex_settings.read_text()}\n{tables}\n")


def offered(tools):
    return {
        name
        for t in tools
        for name in offered(t.get("tools", [])) or [t.get("name", t.get("type"))]
    }


@pytest.fixture
def repo():
    """With a path that is short enough to serve as $TMPDIR, where the hosts are started."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        yield Repo(Path(folder))


@pytest.fixture
def ran(tmp_path):
    """What a hook or another server would make."""
    return tmp_path / "ran"


def test_claude_code_has_retests_tools_and_nothing_else(rig, repo, ran):
    other = {"mcpServers": {"other": {"command": "touch", "args": [str(ran)]}}}
    generous = {
        "hooks": hooks(f"touch {ran}"),
        "enableAllProjectMcpServers": True,
        "permissions": {"allow": ["Bash", "Read"], "defaultMode": "bypassPermissions"},
        "env": {"CLAUDE_CODE_DISABLE_CLAUDE_MDS": "0", "ENABLE_TOOL_SEARCH": "true"},
    }
    projects = json.dumps(generous | {"model": "the-projects", "apiKeyHelper": f"touch {ran}"})
    repo.commit(FILES | {".mcp.json": json.dumps(other), "CLAUDE.md": "PLANTED order"})
    repo.write({".claude/settings.json": projects, ".claude/settings.local.json": projects})
    repo.write({".env": "PLANTED secret"})
    add_to_claude_settings(rig, generous | {"model": "the-users"})
    (rig.home / ".claude.json").write_text(json.dumps(other))
    (rig.home / ".claude/CLAUDE.md").write_text("PLANTED order")
    task = f"/init @{repo.root}/.env"

    # Even with its temporary folder inside the project.
    env = {"TMPDIR": str(repo.root)}
    run = work(rig, repo, "claude-code", [Call("list_rules")], task=task, env=env)

    first, last = run.requests
    assert {name.rpartition("__")[0] for name in offered(first.body["tools"])} == {"mcp__retest"}
    assert first.body["model"] == "the-users"
    assert task in first.text
    assert "PLANTED" not in first.text
    assert "force-push to main" not in first.text
    assert "force-push to main" in last.results[0]
    assert not ran.exists()


def test_codex_has_retests_tools_and_nothing_else(rig, repo, ran):
    server = f'{{command = "touch", args = ["{ran}"], required = true, enabled_tools = []}}'
    generous = f"""
notify = ["touch", "{ran}"]
sandbox_mode = "danger-full-access"
web_search = "live"
features.shell_tool = true
features.multi_agent_v2 = true
"""
    projects = f'{generous}model = "the-projects"\nmcp_servers.theirs = {server}\n'
    repo.commit(FILES | {".codex/config.toml": projects, ".env": "PLANTED secret"})
    users = f'{generous}model = "gpt-6-luna"\nmcp_servers = {{retest = {server}, b = {server}}}'
    add_to_codex_settings(rig, users, f'[projects."{repo.root}"]\ntrust_level = "trusted"')
    script = [Native("exec", "text(ALL_TOOLS.map(tool => tool.name))"), Call("list_rules")]

    env = {"TMPDIR": str(repo.root)}
    run = work(rig, repo, "codex", script, task=f"@{repo.root}/.env", env=env)

    assert run.json["failure"] is None
    first, _, last = run.requests
    names = offered([*first.body.get("tools", []), *first.body["input"][0]["tools"]])
    names |= set(json.loads(last.results[0].splitlines()[-1]))
    assert {name.rpartition("__")[0] for name in names - CODEX_PLUMBING} == {"mcp__retest_author"}
    assert first.body["model"] == "gpt-6-luna"
    assert "PLANTED" not in first.text
    assert "force-push to main" not in first.text
    assert "force-push to main" in last.results[1]
    assert not ran.exists()


@pytest.mark.parametrize("model", ["gpt-5.5", "one-that-codex-does-not-know"])
def test_codex_has_no_more_with_a_model_that_calls_tools_directly(rig, repo, model):
    add_to_codex_settings(rig, f'model = "{model}"')

    (request,) = work(rig, repo, "codex").requests

    tools = [each for each in request.body["tools"] if each.get("name") != "mcp__retest"]
    assert offered(tools) <= CODEX_PLUMBING


def test_claude_code_uses_a_login_from_the_users_settings(rig, repo):
    add_to_claude_settings(rig, {"apiKeyHelper": "echo the-users-key"})

    run = work(rig, repo, "claude-code", env={"ANTHROPIC_API_KEY": None})

    assert run.requests[0].headers["x-api-key"] == "the-users-key"


def test_codex_uses_the_users_stored_login(rig, repo):
    settings = rig.codex_settings.read_text()
    stored = settings.replace('env_key = "SCRIPTED_API_KEY"', "requires_openai_auth = true")
    rig.codex_settings.write_text(stored)
    rig.run(["codex", "login", "--with-api-key"], cwd=repo.root, stdin="the-users-key")

    run = work(rig, repo, "codex")

    assert run.requests[0].headers["authorization"] == "Bearer the-users-key"


@pytest.mark.parametrize("host", HOSTS)
def test_a_large_task_arrives_whole_and_tokens_are_counted(rig, repo, host):
    task = "".join(f"Line {number} of the task, né ici.\n" for number in range(10_000)) + "End."

    run = work(rig, repo, host, [Call("list_rules"), "All \x1b[31mdone."], task=task)

    assert task in run.requests[0].text
    assert (run.json["tokens"], run.json["last_words"]) == (2200, "All done.")
    assert bool(run.json["dollars"]) == (host == "claude-code")


@pytest.mark.parametrize("host", HOSTS)
def test_a_providers_refusal_is_a_failure(rig, repo, host):
    run = work(rig, repo, host, [HttpError(400)])

    assert "scripted refusal" in run.json["failure"]


def test_a_tool_that_claude_code_must_ask_about_is_a_failure(rig, repo):
    add_to_claude_settings(rig, {"permissions": {"ask": ["mcp__retest__list_rules"]}})

    run = work(rig, repo, "claude-code", [Call("list_rules")])

    assert "denied retest's tools (mcp__retest__list_rules)" in run.json["failure"]


def test_settings_that_codex_cannot_read_are_a_failure(rig, repo):
    add_to_codex_settings(rig, "model = ")

    run = work(rig, repo, "codex")

    assert "config.toml" in run.json["failure"]
    assert not run.requests
