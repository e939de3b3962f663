"""Guards under the real Claude Code and Codex."""

import json

import pytest

from retest.store import hits
from tests.hosts.guarded import entry
from tests.hosts.rig import HOSTS, Native
from tests.hosts.test_hook_in_hosts import COMMANDS, create, shell

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("host", HOSTS)]

GUARDS = (
    entry("no-touch", '{ runs = "touch" }', "Never touch files.", 'reason = "It fools make."'),
    entry("generated", '{ edits = "gen/**" }', "Never edit what is generated."),
    entry("proof", "{ says = '(?i)all done', without = 'I ran' }", "Never claim without proof."),
    entry("models", '{ edits = "schema/*.sql", then = "cat schema/a.sql" }', "Always reread."),
    entry("slow", '{ runs = "mkdir", action = "remind" }', "Keep folders few."),
)


@pytest.fixture
def work(rig, repo, host, monkeypatch):
    """Runs a script, and returns the text of each request that the model was sent."""
    repo.commit({"retest.toml": "".join(GUARDS), "web/app.js": "\n"})
    assert rig.run(["retest", "hook", "install", host], cwd=repo.root).code == 0
    monkeypatch.setenv("XDG_DATA_HOME", str(rig.home / ".local/share"))

    def run(*script, more=()):
        done = rig.run([*COMMANDS[host], *more], cwd=repo.root, stdin="Go.", script=script)
        assert done.code == 0, done.err
        return [request.text for request in done.requests]

    return run


def first_with(text, sent):
    return next((number for number, each in enumerate(sent) if text in each), None)


def logged(repo):
    return [(hit.directive, hit.done) for hit in hits.read(repo.root).hits]


def test_a_guarded_command_or_edit_does_not_run_and_the_model_is_told_why(work, repo, host):
    sent = work(
        shell(host, "cd web && touch made"),
        create(host, repo.root / "gen/a.py", "pass"),
        shell(host, "echo 'touch made' > quoted && mkdir reminded"),
        "Goodbye.",
    )

    made = ("web/made", "gen/a.py", "quoted", "reminded")
    assert [(repo.root / path).exists() for path in made] == [False, False, True, True]
    told = ('"Never touch files." The reason: It fools make.', "what is generated", "folders few")
    assert [first_with(text, sent) for text in told] == [1, 2, 3]
    assert logged(repo) == [("no-touch", "refused"), ("generated", "refused"), ("slow", "reminded")]
    assert all(hit.call and hit.host == host for hit in hits.read(repo.root).hits)


def test_a_claim_of_done_early_in_a_turn_is_refused_once(work, repo, host):
    sent = work(["All done!", shell(host, "ls")], "Goodbye.", "All done, really.")

    assert (len(sent), first_with("Never claim without proof.", sent)) == (3, 2)
    assert logged(repo) == [("proof", "refused"), ("proof", "let-go")]


def test_a_turn_is_sent_back_for_the_command_that_its_edit_calls_for(work, repo, host):
    edit = create(host, repo.root / "schema/a.sql", "select 1")
    sent = work(edit, "Goodbye.", shell(host, "cat schema/a.sql"), "Goodbye.")

    assert (len(sent), first_with("did not run `cat schema/a.sql`", sent)) == (4, 2)
    assert logged(repo) == [("models", "refused")]


def test_a_message_typed_in_the_middle_of_a_turn_cancels_no_debt(work, rig, repo, host):
    if host == "codex":
        pytest.skip("`codex exec` takes no message once it has begun")
    message = json.dumps({"type": "user", "message": {"role": "user", "content": "Also this."}})
    typing = f"echo '{message}'; until [ -e up ]; do sleep 0.1; done; echo '{message}'"
    claude = (
        "claude -p --allowedTools Bash,Write --verbose "
        "--input-format stream-json --output-format stream-json"
    )
    wait = shell(host, "echo > up; sleep 2")
    script = [create(host, repo.root / "schema/a.sql", "select 1"), wait, "Bye.", "Bye."]
    rig.run(["sh", "-c", f"({typing}) | {claude}"], cwd=repo.root, script=script)

    assert logged(repo)[0] == ("models", "refused")


def test_a_subagent_is_guarded_and_sent_back_once_for_its_own_claim(work, repo, host):
    errand, steps = "Look around, please.", [["All done!", shell(host, "touch made")]]
    if host == "codex":
        task = {"task_name": "look", "message": errand, "fork_turns": "none"}
        spawn = Native("spawn_agent", task, "collaboration")
    else:
        spawn = Native("Agent", {"description": "look", "prompt": errand})

    def whoever_asks(request):
        if "Over to it." not in request.text:
            return steps.pop() if steps else "Bye."
        is_waiting = host == "codex" and len(request.results) == 1
        return Native("wait_agent", {}, "collaboration") if is_waiting else "Goodbye."

    work(["Over to it.", spawn], *[whoever_asks] * 8)

    assert not (repo.root / "made").exists()
    assert logged(repo) == [("no-touch", "refused"), ("proof", "refused"), ("proof", "let-go")]
    assert all(hit.agent for hit in hits.read(repo.root).hits)


def test_the_guards_follow_an_agent_out_of_the_project(work, rig, host):
    given = json.dumps({"cmd": "touch made", "workdir": str(rig.tmp)})
    in_codex = [Native("exec", f"text(await tools.exec_command({given}))")]
    in_claude = [shell(host, f"cd {rig.tmp}"), shell(host, "touch made")]
    sent = work(*in_codex) if host == "codex" else work(*in_claude, more=["--add-dir", rig.tmp])

    assert "Never touch files." in sent[-1]
    assert not (rig.tmp / "made").exists()
