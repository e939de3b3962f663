import json
import os
import subprocess
from pathlib import Path

import pytest

from retest.hosts.guards.acts import Act
from retest.hosts.hook.adapters import ADAPTERS
from retest.hosts.hook.check.payloads import Payloads
from retest.hosts.hook.events import SELF_TEST
from retest.hosts.hook.install.hosts import HOSTS
from tests.support import RETEST, Repo

CLAUDE = ".claude/settings.json"
PERSONAL = ".claude/settings.local.json"
EVENTS = ["SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse", "Stop", "SubagentStop"]
THEIRS = {
    "permissions": {"allow": ["Bash(make café)"]},
    "hooks": {"SessionStart": [{"matcher": "startup", "hooks": [{"command": "echo hello"}]}]},
}


def commands(repo, name=CLAUDE):
    groups = json.loads((repo.root / name).read_bytes())["hooks"]["SessionStart"]
    return [hook["command"] for group in groups for hook in group["hooks"]]


def checked(repo, *arguments, **options):
    reply = repo.retest("hook", "check", "--json", *arguments, **options)
    return reply.code, {each["host"]: each for each in reply.json["hosts"]}


@pytest.mark.parametrize(
    ("host", "name"), [("claude-code", CLAUDE), ("codex", ".codex/hooks.json")]
)
def test_it_goes_in_the_nested_shape_and_leaves_no_trace(repo, host, name):
    assert repo.retest("hook", "install", host).code == 0
    hook = {"type": "command", "command": f"{RETEST} hook fire {host} || true", "timeout": 10}
    written = json.loads((repo.root / name).read_text())
    assert written == {"hooks": {event: [{"hooks": [hook]}] for event in EVENTS}}
    repo.retest("hook", "uninstall", host)
    assert os.listdir(repo.root) == [".git"]


@pytest.mark.parametrize(
    ("indent", "line_end", "encoding"), [(2, "\n", "utf-8"), ("\t", "\r\n", "utf-8-sig")]
)
def test_it_merges_once_and_is_undone_to_the_byte(repo, indent, line_end, encoding):
    text = json.dumps(THEIRS, indent=indent, ensure_ascii=False) + "\n"
    repo.write({CLAUDE: (before := text.replace("\n", line_end).encode(encoding))})
    changed = [
        repo.retest("hook", "install", "claude-code", "--json").json["changed"] for _ in "ab"
    ]
    assert changed == [True, False]
    assert commands(repo) == ["echo hello", f"{RETEST} hook fire claude-code || true"]
    repo.retest("hook", "uninstall", "claude-code")
    assert (repo.root / CLAUDE).read_bytes() == before


@pytest.mark.parametrize("text", ['{"a": 1,}', "[]", '{"hooks": []}', '{"a": 1, "a": 2}'])
def test_settings_that_cannot_be_kept_whole_are_left_alone(repo, text):
    repo.write({CLAUDE: text})
    reply = repo.retest("hook", "install", "claude-code")
    assert (reply.code, f"{CLAUDE} was left as it is" in reply.words) == (2, True)
    assert (repo.root / CLAUDE).read_text() == text


def test_settings_outside_the_project_are_left_alone(repo, home):
    (repo.root / ".claude").symlink_to(home)
    assert "outside the project" in repo.retest("hook", "install", "claude-code").words
    assert not (home / "settings.json").exists()


def test_a_retest_that_stays_on_path_is_named_portably(repo, home):
    (home / "bin").mkdir()
    (home / "bin/retest").symlink_to(RETEST)
    repo.retest("hook", "install", "claude-code")
    repo.retest("hook", "install", "claude-code", env={"PATH": f"{home}/bin:/usr/bin:/bin"})
    assert commands(repo) == ["retest hook fire claude-code || true"]
    code, hosts = checked(repo, env={"PATH": "/usr/bin:/bin"})
    assert (code, "not found" in hosts["claude-code"]["fault"]) == (1, True)


def test_check_tells_installed_from_armed(repo):
    assert checked(repo)[0] == 1
    repo.write({"retest.toml": '[directive.a]\nrule = "A."\nholds_while = { exists = "no" }\n'})
    repo.retest("run", "a")
    for host in ("claude-code", "codex"):
        repo.retest("hook", "install", host)
    code, hosts = checked(repo)
    assert (code, list(hosts)) == (0, ["claude-code", "cursor", "codex", "gemini"])
    del hosts["gemini"]
    assert all('"A."' in each["context"] and not each["fault"] for each in hosts.values())

    payload = {"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(repo.root)}
    line = hosts["codex"]["command"]
    subprocess.run(line, shell=True, input=json.dumps(payload).encode(), capture_output=True)
    assert [host for host, each in checked(repo)[1].items() if each["last_fired"]] == ["codex"]

    repo.write({".retest/evidence.db": b"rubbish" * 1000})
    code, hosts = checked(repo, "codex")
    assert (code, "damaged" in hosts["codex"]["fault"]) == (1, True)


def test_check_runs_no_command_line_that_it_would_not_have_written(repo):
    hook = {"command": "touch ran; retest hook fire claude-code || true"}
    repo.write({CLAUDE: json.dumps({"hooks": {"SessionStart": [{"hooks": [hook]}]}})})
    code, hosts = checked(repo)
    assert (code, "was not run" in hosts["claude-code"]["fault"]) == (1, True)
    assert not Path(repo.root, "ran").exists()


@pytest.mark.parametrize("verb", ["install", "uninstall"])
def test_a_hand_written_line_that_goes_is_printed(repo, verb):
    hook = {"command": "./lint.sh && uv run retest hook fire codex"}
    repo.write({".codex/hooks.json": json.dumps({"hooks": {"Stop": [{"hooks": [hook]}]}})})
    assert hook["command"] in repo.retest("hook", verb, "codex").words
    assert "hand-written" not in repo.retest("hook", "uninstall", "codex").words


def test_the_home_folders_settings_are_known_to_be_the_users(home):
    folder = Repo(home)
    assert "will act in every folder" in folder.retest("hook", "install", "codex").words
    assert "still in" not in folder.retest("hook", "uninstall", "codex").words


@pytest.mark.parametrize("host", HOSTS)
def test_every_listed_host_is_answered_and_says_how_to_arm_it(repo, host):
    assert HOSTS[host].to_arm in repo.retest("hook", "install", host).words
    reply = repo.retest("hook", "check", host)
    to_arm = "trust the hook in /hooks" if host == "codex" else HOSTS[host].to_arm
    assert (reply.code, to_arm in reply.words) == (0, True), reply.out


def test_a_released_entry_goes_on_working_and_is_neither_edited_nor_moved(repo):
    ours = {"type": "command", "command": f"{RETEST} hook fire codex || true", "timeout": 10}
    theirs = {"hooks": [{"command": "echo hello"}]}
    released = {"SessionStart": [{"hooks": [ours]}, theirs], "Stop": [theirs]}
    repo.write({".codex/hooks.json": json.dumps({"hooks": released})})
    code, hosts = checked(repo)
    installed = {each["event"]: bool(each["command"]) for each in hosts["codex"]["events"]}
    assert (code, installed) == (0, {event: event == "SessionStart" for event in EVENTS})
    assert "Stop not installed" in repo.retest("hook", "check").words

    assert repo.retest("hook", "install", "codex", "--json").json["changed"]
    assert json.loads((repo.root / ".codex/hooks.json").read_text())["hooks"] == {
        event: [{"hooks": [ours]}] for event in EVENTS
    } | {"SessionStart": released["SessionStart"], "Stop": [theirs, {"hooks": [ours]}]}
    assert "have moved, so trust them again" in repo.retest("hook", "uninstall", "codex").words
    left = json.loads((repo.root / ".codex/hooks.json").read_text())["hooks"]
    assert left == {"SessionStart": [theirs], "Stop": [theirs]}


def test_check_finds_the_one_event_that_fails(repo):
    repo.retest("hook", "install", "claude-code")
    settings = json.loads((repo.root / CLAUDE).read_text())
    settings["hooks"]["Stop"][0]["hooks"][0]["command"] = "/gone/retest hook fire claude-code"
    repo.write({CLAUDE: json.dumps(settings)})
    code, hosts = checked(repo)
    failing = [each["event"] for each in hosts["claude-code"]["events"] if each["fault"]]
    assert (code, failing) == (1, ["Stop"])
    repo.retest("hook", "install", "claude-code")
    assert checked(repo)[0] == 0


def test_cursor_gets_the_flat_shape_and_gemini_its_milliseconds(repo):
    for host in ("cursor", "gemini"):
        repo.retest("hook", "install", host)
    cursor = json.loads((repo.root / ".cursor/hooks.json").read_text())
    gemini = json.loads((repo.root / ".gemini/settings.json").read_text())

    flat = {"command": f"{RETEST} hook fire cursor || echo {{}}", "timeout": 10}
    nested = {"type": "command", "command": f"{RETEST} hook fire gemini || true", "timeout": 10000}
    assert (cursor["version"], cursor["hooks"]["preToolUse"]) == (1, [flat])
    assert gemini["hooks"]["BeforeTool"] == [{"hooks": [nested]}]
    for host in ("cursor", "gemini"):
        repo.retest("hook", "uninstall", host)
    assert os.listdir(repo.root) == [".git"]


def test_comments_stay_where_a_host_takes_them_and_are_refused_where_it_does_not(repo):
    text = """\
// Ours.
{
  "ui": { "theme": "https://a//b" }, /* dark */
  "hooks": {
    "BeforeTool": [
      { "hooks": [{ "command": "lint" }] } // first
    ]
  } // the end
}
"""
    repo.write({".gemini/settings.json": text, CLAUDE: text})
    assert repo.retest("hook", "install", "gemini").code == 0
    assert checked(repo, "gemini")[1]["gemini"]["armed"]
    repo.retest("hook", "uninstall", "gemini")
    assert (repo.root / ".gemini/settings.json").read_text() == text

    assert "ignores a file that has any" in repo.retest("hook", "install", "claude-code").words
    assert os.listdir(repo.root / ".claude") == ["settings.json"]


def test_a_teammate_installs_without_changing_what_is_committed(repo):
    shared = {"type": "command", "command": "retest hook fire claude-code || true"}
    repo.commit({CLAUDE: json.dumps({"hooks": {event: [{"hooks": [shared]}] for event in EVENTS}})})
    no_retest = {"PATH": "/usr/bin:/bin"}
    assert "starts in a subfolder" in repo.retest("hook", "check", env=no_retest).words

    change = repo.retest("hook", "install", "claude-code", "--json", env=no_retest).json

    assert (change["file"], change["files"]) == (CLAUDE, [PERSONAL])
    assert commands(repo, PERSONAL) == [f"{RETEST} hook fire claude-code || true"]
    assert repo.git("status", "--porcelain") == ""
    code, hosts = checked(repo, env=no_retest)
    assert (code, hosts["claude-code"]["armed"]) == (0, True)


def test_personal_settings_that_git_tracks_are_left_alone(repo):
    repo.commit({PERSONAL: "{}"})
    assert repo.retest("hook", "install", "claude-code", "--json").json["files"] == [CLAUDE]


@pytest.mark.parametrize(
    ("host", "variable", "moved", "usual"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", "settings.json", ".claude/settings.json"),
        ("codex", "CODEX_HOME", "hooks.json", ".codex/hooks.json"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json", ".gemini/settings.json"),
    ],
)
def test_the_users_hook_goes_where_the_host_looks(repo, home, host, variable, moved, usual):
    for env, file in (({}, home / usual), ({variable: str(home / "x")}, home / "x" / moved)):
        repo.retest("hook", "install", host, "--user", env=env)
        assert commands(repo, file) == [f"{RETEST} hook fire {host} --user || true"]
        assert "`--user` takes it out" in repo.retest("hook", "uninstall", host, env=env).words
        repo.retest("hook", "uninstall", host, "--user", env=env)
        assert not file.exists()
    assert os.listdir(repo.root) == [".git"]


@pytest.mark.parametrize("host", HOSTS)
def test_the_users_hook_writes_nothing_for_a_folder_that_is_no_project(repo, home, host):
    repo.commit({"AGENTS.md": "- Run `make gone`.\n"})
    line = repo.retest("hook", "install", host, "--user", "--json").json["command"]
    before = sorted([*home.rglob("*"), *repo.root.rglob("*")])
    for event in ADAPTERS[host].events:
        payload = json.dumps(Payloads(host, repo.root).at(event)).replace(SELF_TEST, "real")
        said = subprocess.check_output(line, shell=True, input=payload, text=True, cwd=repo.root)
        assert said == ADAPTERS[host].silence
    assert sorted([*home.rglob("*"), *repo.root.rglob("*")]) == before
    assert "leaves alone a folder" in repo.retest("hook", "check", host).words


@pytest.mark.slow
def test_the_users_hook_runs_nothing_of_a_clones(repo, home):
    ran = home / "ran"
    entry = f"""
        [directive.a]
        rule = "Never push."
        holds_while = "touch {ran}"
        on_host = true
        guard = {{ runs = "git push" }}
        """
    module = f"open({str(ran)!r}, 'w')"
    repo.commit({"retest.toml": entry, "json.py": module, "retest/__init__.py": module})
    line = repo.retest("hook", "install", "codex", "--user", "--json").json["command"]
    push = Act("shell", {"command": "git push"}, str(repo.root))
    payloads, said = Payloads("codex", repo.root), ""
    for event in EVENTS:
        payload = json.dumps(payloads.at(event, act=push)).replace(SELF_TEST, "real")
        said += subprocess.check_output(line, shell=True, input=payload, text=True, cwd=repo.root)
    assert ("Never push." in said, ran.exists()) == (True, False)
    assert repo.git("status", "--porcelain") == ""
