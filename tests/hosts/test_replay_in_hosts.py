"""`retest replay` on the transcripts that the real Claude Code and Codex write."""

import pytest

from tests.hosts.rig import HOSTS, Native
from tests.hosts.rig.model import TOKENS_IN
from tests.hosts.test_hook_in_hosts import COMMANDS, create, shell

ENTRIES = """
    [directive.no-touch]
    rule = "Never make empty files."
    guard = { runs = "touch" }

    [directive.generated]
    rule = "Leave the models alone."
    guard = [{ edits = "models/**" }, { edits = "schema/*", then = "make models" }]

    [directive.modest]
    rule = "Never boast."
    guard = { says = "All done" }
"""
DISARMED = {
    "claude-code": [*COMMANDS["claude-code"], "--settings", '{"disableAllHooks": true}'],
    "codex": [word for word in COMMANDS["codex"] if "hook-trust" not in word],
}


@pytest.mark.parametrize("host", HOSTS)
def test_the_one_call_that_passed_a_disarmed_hook_is_found(rig, repo, host):
    repo.commit({"retest.toml": ENTRIES, "AGENTS.md": "word " * 80, "web/index.html": ""})
    assert rig.run(["retest", "hook", "install", host], cwd=repo.root).code == 0

    def replay():
        reply = rig.run(["retest", "replay", "--json"], cwd=repo.root)
        found = [(hit["directive"], hit["outcome"], hit["logged"]) for hit in reply.json["hits"]]
        assert reply.json["set_aside"] == []
        return reply, sorted(found)

    script = [
        ["All done, nearly.", shell(host, "touch refused")],
        create(host, repo.root / "models/a.py", "x = 1"),
        create(host, repo.root / "schema/a.sql", "select 1"),
        "That is it.",
        "Sorry.",
    ]
    armed = rig.run(COMMANDS[host], cwd=repo.root, stdin="Go.", script=script)
    reply, refused = replay()
    rules = ("generated", "generated", "modest", "no-touch")
    assert (reply.code, refused) == (0, [(rule, "refused", True) for rule in rules])

    script = [shell(host, "echo 'touch nothing'"), shell(host, "touch passed")]
    disarmed = rig.run(DISARMED[host], cwd=repo.root / "web", stdin="Go.", script=script)
    assert [path.name for path in repo.root.rglob("*ed") if ".git" not in path.parts] == ["passed"]
    reply, found = replay()
    assert (reply.code, found) == (1, sorted([*refused, ("no-touch", "broken", False)]))
    assert reply.json["drafts"] == [{"directive": "no-touch", "violate": "touch passed"}]

    counts = {name: count for name, count in reply.json["counts"].items() if count}
    assert counts == {"transcripts": 2, "calls": 5, "turns": 2, "quotations": 1}
    (cost,), calls = reply.json["cost"]["hosts"], len(armed.requests) + len(disarmed.requests)
    assert tuple(cost.values()) == (host, calls, calls * TOKENS_IN, 100, calls * 100)


def test_a_subagent_and_a_fork_of_claude_code_show_no_false_miss(rig, repo):
    repo.commit({"retest.toml": ENTRIES, "models/a.py": ""})
    assert rig.run(["retest", "hook", "install", "claude-code"], cwd=repo.root).code == 0
    task = {"description": "Help", "prompt": "Help.", "run_in_background": False}
    script = [
        [shell("claude-code", "cd models"), shell("claude-code", "echo x > a.py")],
        Native("Agent", task),
        shell("claude-code", "touch refused"),
        "All done.",
        "Sorry.",
        "All done here too.",
    ]
    claude = COMMANDS["claude-code"]
    rig.run(claude, cwd=repo.root, stdin="Go.", script=script)
    rig.run([*claude, "--continue", "--fork-session"], cwd=repo.root, stdin="More.")

    reply = rig.run(["retest", "replay", "--json"], cwd=repo.root)
    assert (reply.code, reply.json["counts"]["transcripts"], reply.json["set_aside"]) == (0, 3, [])
    assert [(hit["directive"], bool(hit["agent"])) for hit in reply.json["hits"]] == [
        ("generated", False),
        ("no-touch", True),
        ("modest", True),
        ("modest", False),
    ]
