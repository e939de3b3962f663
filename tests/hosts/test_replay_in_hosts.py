"""`retest replay` on the transcripts that the real Claude Code and Codex write."""

import json
import signal
import time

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


def hits_in(reply):
    """Each hit's rule, and why it was set aside."""
    return [(hit["directive"], hit["set_aside"]) for hit in reply["hits"] + reply["set_aside"]]


def test_a_call_that_claude_code_never_shows_a_hook_is_no_miss(rig, repo):
    repo.commit({"retest.toml": ENTRIES})
    assert rig.run(["retest", "hook", "install", "claude-code"], cwd=repo.root).code == 0
    slow = "retest replay --json > meanwhile; mv meanwhile meanwhile.json; sleep 200"
    script = [
        create("claude-code", repo.root / "models/a.py", "x = 1"),
        [shell("claude-code", slow), shell("claude-code", "touch queued")],
    ]
    claude = [*COMMANDS["claude-code"], "--disallowedTools", "Edit(models/**)"]
    meanwhile = repo.root / "meanwhile.json"
    with rig.start(claude, cwd=repo.root, stdin="Go.", script=script) as started:
        while started.process.poll() is None and not meanwhile.exists():
            time.sleep(0.1)
        started.process.send_signal(signal.SIGINT)
        started.wait()

    denied = ("generated", "invalid-call")
    assert hits_in(json.loads(meanwhile.read_text())) == [denied, ("no-touch", "cannot-tell")]
    reply = rig.run(["retest", "replay", "--json"], cwd=repo.root)
    assert (reply.code, hits_in(reply.json)) == (0, [denied, ("no-touch", "invalid-call")])


def test_a_review_and_a_summary_of_codex_are_no_turns_of_the_agent(rig, repo):
    repo.commit({"retest.toml": ENTRIES})
    assert rig.run(["retest", "hook", "install", "codex"], cwd=repo.root).code == 0
    codex = COMMANDS["codex"]
    review = rig.run([*codex, "review", "--uncommitted"], cwd=repo.root, script=["All done."])
    script = [shell("codex", "ls"), "All done, in summary.", "Here it is."]
    forgetful = [*codex, "-c", "model_auto_compact_token_limit=500"]
    compacted = rig.run(forgetful, cwd=repo.root, stdin="Go.", script=script)
    assert (len(review.requests), len(compacted.requests)) == (1, 3)

    reply = rig.run(["retest", "replay", "--json"], cwd=repo.root)
    assert (reply.code, hits_in(reply.json), reply.json["counts"]["turns"]) == (0, [], 1)


def test_a_subagent_of_codex_answers_for_its_own_turn_and_not_the_history_it_was_given(rig, repo):
    repo.commit({"retest.toml": ENTRIES})
    assert rig.run(["retest", "hook", "install", "codex"], cwd=repo.root).code == 0
    errand, steps = "Look around, please.", [["All done!", shell("codex", "touch again")]]
    spawn = Native("spawn_agent", {"task_name": "look", "message": errand}, "collaboration")

    def whoever_asks(request):
        if not any("task_name" in each for each in request.results):  # only the parent has that
            return steps.pop() if steps else "Bye."
        return Native("wait_agent", {}, "collaboration") if len(request.results) == 2 else "Over."

    script = [shell("codex", "touch refused"), spawn, *[whoever_asks] * 8]
    rig.run(COMMANDS["codex"], cwd=repo.root, stdin="Go.", script=script)
    reply = rig.run(["retest", "replay", "--json"], cwd=repo.root)
    found = [(hit["directive"], bool(hit["agent"])) for hit in reply.json["hits"]]
    assert (reply.code, found) == (0, [("no-touch", False), ("no-touch", True), ("modest", True)])
