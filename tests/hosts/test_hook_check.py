"""`hook check` fires each guard, and names whatever keeps one from being armed."""

import json

import pytest

from retest.hosts.hook.install.hosts import HOSTS
from retest.store import hits
from tests.hosts.test_hook_settings import CLAUDE, PERSONAL, checked
from tests.support import RETEST

pytestmark = pytest.mark.slow

PUSH = '[directive.push]\nrule = "Never push."\nguard = { runs = "git push" }\n'
EVERY_SORT = r"""
    [directive.acts]
    rule = "Make no mess."
    holds_while = { exists = "retest.toml" }
    guard = [
      { runs = "touch ran", with = ["-c", "-m"] },
      { edits = "gen/**" },
      { tool = "edit", matches = "TODO" },
      { tool = "mcp__github__merge_pr" },
      { runs = "pip install", action = "remind" },
    ]

    [directive.ends]
    rule = "Test before you finish."
    guard = [
      { edits = "src/**", then = "make test" },
      { says = '\bdone\b', without = "passed" },
      { says = "maybe", action = "remind" },
      { edits = "docs/**", then = "make docs", action = "remind" },
    ]
    """
UNARMED = "No hook arms this project's 1 guard"


def outcomes(host):
    return [guard["outcome"] for guard in host["guards"]]


def edit(repo, name, change):
    settings = json.loads((repo.root / name).read_text())
    change(settings)
    (repo.root / name).write_text(json.dumps(settings))


@pytest.mark.parametrize("host", HOSTS)
def test_every_sort_of_guard_fires_and_nothing_is_run_or_recorded(repo, host):
    repo.commit({"retest.toml": EVERY_SORT})
    repo.retest("hook", "install", host)
    before = repo.git("status", "--porcelain")

    result = checked(repo, host)[1][host]

    assert outcomes(result) == ["fired"] * 9
    assert repo.git("status", "--porcelain") == before
    assert (hits.read(str(repo.root)).hits, result["last_fired"]) == ([], None)
    assert repo.statuses()["acts"] == "untested"


def test_a_guard_with_no_input_is_named_and_counted(repo):
    odd = "[directive.odd]\nrule = 'Odd.'\nguard = { tool = 'shell', matches = '(?<=a)b(?=c)' }\n"
    repo.write({"retest.toml": PUSH + odd})
    repo.retest("hook", "install", "gemini")
    reply = repo.retest("hook", "check")
    assert (reply.code, "1 of 2 guards fired" in reply.words) == (0, True)
    assert "1 could not be tried: no input that fires it could be made up odd " in reply.words


def test_a_guard_that_the_hook_lets_through_is_named(repo, home):
    """The retest on PATH is another, which has lost a guard."""
    repo.write({"retest.toml": PUSH + PUSH.replace("push", "pull")})
    (home / "retest").symlink_to(RETEST)
    env = {"PATH": f"{home}:/usr/bin:/bin"}
    repo.retest("hook", "install", "gemini", env=env)
    (home / "retest").unlink()
    (home / "retest").write_text(f'#!/bin/sh\nsed "s/git pull/true/g" | {RETEST} "$@"\n')
    (home / "retest").chmod(0o755)

    reply = repo.retest("hook", "check", env=env)

    assert reply.code == 1
    assert '1 did not fire: the hook let its input through pull {"runs": "git pull"}' in reply.words


def test_all_of_500_guards_are_fired(repo):
    forms = ('runs = "tool{0} go"', 'edits = "a{0}/**"', 'says = "word{0}x"')
    forms += ('edits = "b{0}/*", then = "make t{0}"',)
    entry = '[directive.r{0}]\nrule = "Rule {0}."\nguard = {{ {1} }}\n'
    repo.write(
        {"retest.toml": "".join(entry.format(n, forms[n % 4].format(n)) for n in range(500))}
    )
    repo.retest("hook", "install", "gemini")
    code, hosts = checked(repo)
    assert (code, outcomes(hosts["gemini"])) == (0, ["fired"] * 500)


@pytest.mark.parametrize("events", [["SessionStart"], ["SessionStart", "UserPromptSubmit", "Stop"]])
def test_settings_of_an_earlier_release_fail_once_there_is_a_guard(repo, events):
    hook = {"type": "command", "command": f"{RETEST} hook fire claude-code || true", "timeout": 10}
    repo.write({CLAUDE: json.dumps({"hooks": {event: [{"hooks": [hook]}] for event in events}})})
    reply = repo.retest("hook", "check")
    assert (reply.code, "from an earlier release" in reply.words) == (0, True)
    assert UNARMED not in repo.retest("status").words

    repo.write({"retest.toml": PUSH})
    reply = repo.retest("hook", "check")
    assert reply.code == 1
    assert "not installed for PreToolUse; run `retest hook install claude-code` push" in reply.words
    assert UNARMED in repo.retest("status").words

    repo.retest("hook", "install", "claude-code")
    assert repo.retest("hook", "check").code == 0
    assert UNARMED not in repo.retest("status").words


@pytest.mark.parametrize(
    ("host", "switch"),
    [
        ("claude-code", {"disableAllHooks": True}),
        ("gemini", {"hooksConfig": {"enabled": False}}),
        ("gemini", {"hooksConfig": {"disabled": [f"{RETEST} hook fire gemini || true"]}}),
    ],
)
def test_hooks_that_the_user_switched_off_are_not_armed(repo, home, host, switch):
    theirs = home / HOSTS[host].settings_file
    repo.write({"retest.toml": PUSH, theirs: json.dumps(switch)})
    repo.retest("hook", "install", host)
    code, hosts = checked(repo, host)
    assert (code, hosts[host]["armed"], str(theirs) in hosts[host]["notes"][0]) == (1, False, True)


def test_an_entry_with_a_matcher_is_not_armed_until_one_without_is_added(repo):
    repo.write({"retest.toml": PUSH})
    repo.retest("hook", "install", "claude-code")
    for name in (CLAUDE, PERSONAL):
        edit(repo, name, lambda settings: settings["hooks"]["PreToolUse"][0].update(matcher="Bash"))
    reply = repo.retest("hook", "check")
    assert (reply.code, "lets calls past it" in reply.words) == (1, True)
    repo.retest("hook", "install", "claude-code")
    assert repo.retest("hook", "check").code == 0


def test_status_warns_when_the_installed_program_has_gone(repo):
    repo.write({"retest.toml": PUSH})
    repo.retest("hook", "install", "gemini")
    file = repo.root / HOSTS["gemini"].settings_file
    file.write_text(file.read_text().replace(RETEST, "/gone/retest"))
    assert UNARMED in repo.retest("status").words
    events = repo.retest("hook", "check").words.partition("guard fired")[0]
    assert events.count("its program, /gone/retest, is not found") == 1


def test_a_retest_on_path_that_does_not_answer_is_named(repo, home):
    (home / "retest").symlink_to(RETEST)
    env = {"PATH": f"{home}:/usr/bin:/bin"}
    repo.retest("hook", "install", "gemini", env=env)
    (home / "retest").unlink()
    (home / "retest").symlink_to("/bin/true")
    reply = repo.retest("hook", "check", env=env)
    assert (reply.code, "the retest on PATH may be an older one" in reply.words) == (1, True)


def test_cursor_is_shown_in_full_only_once_it_is_in_use(repo):
    repo.retest("hook", "install", "claude-code")
    assert "preToolUse" not in repo.retest("hook", "check").words
    repo.retest("hook", "install", "cursor")
    assert "preToolUse" in repo.retest("hook", "check").words


def test_a_guard_with_a_fault_fails_the_check(repo):
    repo.write({"retest.toml": PUSH.replace("runs", "run")})
    repo.retest("hook", "install", "gemini")
    reply = repo.retest("hook", "check")
    assert (reply.code, "retest.toml:3" in reply.words) == (1, True)
