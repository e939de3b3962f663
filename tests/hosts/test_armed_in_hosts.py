"""What `hook install` writes and `hook check` says, held against the real Claude Code and Codex."""

import json
import sys
from pathlib import Path

import pytest

from retest.store import hits
from tests.hosts.rig import HOSTS
from tests.hosts.test_hook_in_hosts import COMMANDS, shell
from tests.hosts.test_hook_settings import CLAUDE, PERSONAL
from tests.support import RETEST

pytestmark = pytest.mark.slow

RULES = """
    [directive.tidy]
    rule = "Leave no marker files."
    guard = { runs = "touch" }

    [directive.hush]
    rule = "Print little."
    guard = { runs = "echo", action = "remind" }

    [directive.oven]
    rule = "Warm the oven."
    holds_while = { exists = "oven.conf" }
    """
CODEX_HOOKS = ".codex/hooks.json"
AS_A_USER_RUNS_CODEX = ["codex", "exec", "-sworkspace-write"]


@pytest.fixture
def retest(rig, repo):
    repo.commit({"retest.toml": RULES, "web/index.html": ""})
    return lambda *words, cwd=repo.root: rig.run(["retest", *words], cwd=cwd)


def try_to_touch(rig, host, cwd, command=None):
    """Whether it was refused, and all that the model was sent."""
    (cwd / "marker").unlink(missing_ok=True)
    script = [shell(host, "echo hello"), shell(host, "touch marker")]
    run = rig.run(command or COMMANDS[host], cwd=cwd, stdin="Go.", script=script)
    assert run.code == 0, run.err
    return not (cwd / "marker").exists(), run.requests[-1]


def with_hook(text, event, hook):
    settings = json.loads(text)
    settings["hooks"].setdefault(event, []).append({"hooks": [hook]})
    return json.dumps(settings)


def codex_hooks(rig, cwd):
    return rig.run([sys.executable, Path(__file__).parent / "rig/codex_hooks.py"], cwd=cwd).json


def add_to_codex_settings(rig, text):
    rig.codex_settings.write_text(f"{rig.codex_settings.read_text()}\n{text}\n")


def trust_in_codex(rig, root):
    """As a person does, on starting it and then in /hooks."""
    add_to_codex_settings(rig, f'[projects."{root}"]\ntrust_level = "trusted"')
    for hook in codex_hooks(rig, root):
        table = f'[hooks.state."{hook["key"]}"]'
        add_to_codex_settings(rig, f'{table}\ntrusted_hash = "{hook["currentHash"]}"')


def test_claude_code_is_guarded_in_a_subfolder_and_in_a_worktree(rig, repo, retest, tmp_path):
    retest("hook", "install", "claude-code")
    repo.commit()
    repo.git("worktree", "add", "--quiet", str(tmp_path / "other"))
    assert repo.git("ls-files", ".claude") == ".claude/settings.json"

    for folder in (repo.root / "web", tmp_path / "other/web"):
        assert try_to_touch(rig, "claude-code", folder)[0]

    (repo.root / PERSONAL).unlink()
    assert not try_to_touch(rig, "claude-code", repo.root / "web")[0]
    assert "starts in a subfolder" in retest("hook", "check").words


@pytest.mark.parametrize("host", HOSTS)
def test_the_users_hook_guards_a_project_and_beside_the_projects_says_nothing_twice(
    rig, repo, retest, host, monkeypatch
):
    monkeypatch.setenv("HOME", str(rig.home))  # where the hits are logged
    retest("hook", "install", host, "--user", cwd=rig.home)
    is_refused, alone = try_to_touch(rig, host, repo.root / "web")
    assert is_refused

    retest("hook", "install", host)
    is_refused, together = try_to_touch(rig, host, repo.root)

    assert is_refused
    for words in ("Warm the oven.", "Print little.", "Leave no marker files."):
        assert together.text.count(words) == alone.text.count(words) > 0
    assert len(hits.read(str(repo.root)).hits) == 4


def test_check_agrees_with_codex_on_whether_the_hook_is_trusted(rig, repo, retest):
    def agree(is_armed, words):
        reply = retest("hook", "check", "codex")
        assert (reply.code, words in reply.words) == (0 if is_armed else 1, True), reply.out
        assert try_to_touch(rig, "codex", repo.root, AS_A_USER_RUNS_CODEX)[0] == is_armed

    retest("hook", "install", "codex")
    agree(False, "does not trust this project")
    trust_in_codex(rig, repo.root)
    agree(True, "2 of 2 guards fired")

    trusted, saved = rig.codex_settings.read_text(), (repo.root / CODEX_HOOKS).read_text()
    for settings, hooks, words in (
        (trusted.partition("[hooks.state")[0], saved, "it is untrusted"),
        (trusted, saved.replace('"timeout": 10', '"timeout": 11'), "edited or moved"),
        (trusted.replace("trusted_hash", "enabled = false\ntrusted_hash"), saved, "switched off"),
        (f"features.hooks = false\n{trusted}", saved, "`features.hooks` is false"),
        (trusted, f"\ufeff{saved}", "byte-order mark"),
        (trusted, with_hook(saved, "PostToolUse", {"command": "true"}), "required field `type`"),
    ):
        rig.codex_settings.write_text(settings)
        (repo.root / CODEX_HOOKS).write_text(hooks)
        agree(False, words)

    repo.write({CODEX_HOOKS: saved.replace("{", '{"description": "Café",', 1).encode("cp1252")})
    agree(False, "save it as UTF-8")
    repo.write({CODEX_HOOKS: saved.replace('"timeout"', '"note": "ours", "timeout"')})
    agree(True, "2 of 2 guards fired")


def test_check_agrees_with_claude_code_on_a_bad_hook_beside_ours(rig, repo, retest):
    retest("hook", "install", "claude-code")
    repo.write({PERSONAL: None})
    saved = (repo.root / CLAUDE).read_text()
    bad = {"type": "command", "command": "true", "timeout": "5"}
    for event, is_armed in (("PreToolUse", False), ("PermissionRequest", False), ("Stop", True)):
        repo.write({CLAUDE: with_hook(saved, event, bad)})
        reply = retest("hook", "check", "claude-code")
        is_named = f"mend `hooks.{event}[" in reply.words
        assert (reply.code == 0, not is_named) == (is_armed, is_armed), reply.out
        assert try_to_touch(rig, "claude-code", repo.root)[0] == is_armed


@pytest.mark.parametrize("host", HOSTS)
def test_settings_of_the_first_release_still_tell_of_a_lapse(rig, repo, retest, host):
    hook = {"type": "command", "command": f"retest hook fire {host} || true", "timeout": 10}
    name = CODEX_HOOKS if host == "codex" else CLAUDE
    repo.write({name: with_hook('{"hooks": {}}', "SessionStart", hook)})

    is_refused, sent = try_to_touch(rig, host, repo.root)

    assert ("Warm the oven." in sent.text, is_refused) == (True, False)
    reply = retest("hook", "check", host)
    assert (reply.code, "from an earlier release" in reply.words) == (1, True)


@pytest.mark.parametrize("host", HOSTS)
def test_the_users_hook_leaves_no_trace_of_a_session_in_another_project(rig, repo, host):
    repo.commit({"AGENTS.md": "- Run `make gone`.\n"})
    rig.run(["retest", "hook", "install", host, "--user"], cwd=repo.root)

    script = [shell(host, "echo '- The oven is in oven.conf.' >> AGENTS.md")]
    run = rig.run(COMMANDS[host], cwd=repo.root, stdin="Go.", script=script)

    assert (run.code, len(run.requests)) == (0, 2), run.err
    assert repo.git("status", "--porcelain", "--ignored").split() == ["M", "AGENTS.md"]
    assert list(rig.home.rglob("retest")) == []


def test_installing_again_keeps_all_that_codex_trusted(rig, repo, retest, tmp_path):
    ours = {"type": "command", "command": f"{RETEST} hook fire codex || true", "timeout": 10}
    theirs = {"hooks": [{"type": "command", "command": "echo café"}]}
    narrowed = {"matcher": "startup", "hooks": [ours | {"statusMessage": "Prüfen"}]}
    released = {"SessionStart": [narrowed, theirs], "Stop": [{"hooks": [ours]}, theirs]}
    repo.write({CODEX_HOOKS: json.dumps({"hooks": released | {"PreToolUse": [theirs]}})})
    trust_in_codex(rig, repo.root)
    before = codex_hooks(rig, repo.root)

    retest("hook", "install", "codex")
    repo.commit()
    repo.git("worktree", "add", "--quiet", str(tmp_path / "other"))

    for folder in (repo.root, tmp_path / "other"):
        after = [each for each in codex_hooks(rig, folder) if each["trustStatus"] == "trusted"]
        assert [each["key"] for each in after] == [each["key"] for each in before]
        events = retest("hook", "check", "codex", "--json", cwd=folder).json["hosts"][0]["events"]
        assert [each["event"] for each in events if not each["off"]] == ["SessionStart", "Stop"]


def test_check_agrees_with_claude_code_on_hooks_that_are_switched_off(rig, repo, retest):
    retest("hook", "install", "claude-code")
    personal = repo.root / PERSONAL
    for file, is_off in ((rig.claude_settings, True), (personal, False)):
        file.write_text(json.dumps(json.loads(file.read_text()) | {"disableAllHooks": is_off}))
        assert retest("hook", "check").code == is_off
        assert try_to_touch(rig, "claude-code", repo.root)[0] != is_off

    personal.write_text(personal.read_text(), encoding="utf-16")
    assert retest("hook", "check").code == 0
    assert try_to_touch(rig, "claude-code", repo.root)[0]
