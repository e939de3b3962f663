"""Guards at the end of a turn, through the real hook."""

import json
import shutil

import pytest

from retest.system.places import user_cache
from tests.hosts.guarded import HOSTS, Agent, entry
from tests.hosts.test_hook_guards import logged

pytestmark = pytest.mark.slow

PROOF = entry("proof", "{ says = '(?i)all done', without = 'I ran' }")
MODELS = entry("models", '{ edits = "schema/*.sql", then = "make models" }')


@pytest.fixture
def agent(repo):
    repo.commit({"AGENTS.md": "Be kind.\n", "retest.toml": PROOF + MODELS})
    return Agent(repo)


def write_transcript(file, *lines):
    """In Claude Code's form. Each line is `user: TEXT` or `assistant: TEXT`."""
    with file.open("w") as opened:
        for number, (role, _, text) in enumerate(line.partition(": ") for line in lines):
            message = {
                "id": f"m{number}",
                "role": role,
                "content": [{"type": "text", "text": text}],
            }
            row = {"type": role, "uuid": f"u{number}", "sessionId": "one", "message": message}
            print(json.dumps(row), file=opened)


def test_silent_failure_only_the_last_message_is_read(agent):
    early = ("user: Go.", "assistant: All done!", "assistant: One more thing.")
    write_transcript(agent.transcript, *early)
    assert "Keep proof." in agent.prompt().stop("Goodbye.")
    write_transcript(agent.transcript, *early, "user: Go on.", "assistant: Looking.")
    assert agent.prompt().stop("Goodbye.") == ""
    write_transcript(agent.transcript, "user: Go.", "assistant: I ran the tests.")
    assert agent.prompt().stop("All done.") == ""

    agent.host, agent.session = "cursor", "two"
    agent.prompt().send("afterAgentResponse", text="All done!")
    assert "Keep proof." in agent.stop("Goodbye.")
    agent.prompt("retest: ...").stop("Sorry.", rounds=1)
    assert agent.prompt().stop("Goodbye.") == ""


@pytest.mark.parametrize("host", HOSTS)
def test_a_turn_is_refused_once_for_each_rule_and_the_next_turn_again(repo, agent, host):
    def sent_back(reason):
        return agent.prompt(reason) if host in ("cursor", "gemini") else agent

    agent.host = host
    first = agent.prompt().stop("All done.")
    assert "Keep proof." in first
    sent_back(first).edit("schema/a.sql")
    second = agent.stop("All done.", rounds=1)
    assert ("did not run `make models`" in second, "proof" in second) == (True, False)
    sent_back(second).edit("schema/a.sql")
    assert agent.stop("All done.", rounds=2) == ""
    assert "Keep proof." in agent.prompt().stop("All done.")
    refused = [id for id, done in logged(repo) if done == "refused"]
    assert (refused, logged(repo).count(("proof", "let-go"))) == (["proof", "models", "proof"], 2)


def test_it_keeps_its_own_count_whatever_the_host_says(agent):
    agent.prompt()
    assert [bool(agent.stop("All done.")) for _ in range(3)] == [True, False, False]
    assert agent.prompt().stop("All done.", rounds=0)  # the person broke in
    agent.session = "sent back by another hook"
    assert [bool(agent.prompt().stop("All done.", rounds=1)) for _ in range(2)] == [True, False]


@pytest.mark.parametrize("host", ["cursor", "gemini"])
def test_a_refusal_that_comes_back_as_a_prompt_starts_no_new_turn(agent, host):
    agent.host = host
    refusal = agent.prompt().stop("All done.")
    assert agent.prompt(refusal).stop("All done.", rounds=0) == ""
    assert agent.prompt().stop("All done.") == refusal != ""


def test_two_copies_of_the_hook_do_not_loop_cursor(agent):
    agent.host, followups = "cursor", []
    for rounds in range(2):
        agent.prompt().prompt()
        for copy in ("cursor", "claude-code"):
            followups.append(bool(agent.stop("All done.", rounds, installed_for=copy)))
    assert followups == [True, False, False, False]


def test_where_no_count_can_be_kept_it_goes_by_the_hosts(agent):
    user_cache().parent.mkdir(parents=True, exist_ok=True)
    user_cache().write_text("a file, not a folder")
    assert (bool(agent.stop("All done.")), agent.stop("All done.", rounds=1)) == (True, "")


def test_a_cache_that_is_lost_between_calls_does_not_loop_a_turn(agent):
    assert agent.prompt().stop("All done.")
    shutil.rmtree(user_cache())
    assert agent.stop("All done.", rounds=1) == ""


@pytest.mark.parametrize(
    ("steps", "is_owed"),
    [
        (["schema/a.sql"], True),
        (["schema/a.sql", "make models"], False),
        (["make models", "schema/a.sql"], True),
        (["schema/a.sql", "echo make models"], True),
        (["echo x >> schema/a.sql && make models"], False),
        (["schema/frozen.sql"], False),
        (["schema/a.sql", "make models && make clean"], True),
    ],
)
def test_then_is_followed_with_no_transcript_and_a_refused_call_changes_nothing(
    repo, agent, steps, is_owed
):
    never = '[{ edits = "schema/frozen.sql" }, { runs = "make clean" }]'
    repo.write({"retest.local.toml": entry("never", never)})
    for step in steps:
        agent.run(step) if " " in step else agent.edit(step)
    assert bool(agent.stop()) is is_owed


def test_a_debt_belongs_to_one_turn_of_one_session_wherever_it_ends(repo, agent, tmp_path):
    agent.prompt().edit("schema/a.sql")
    assert Agent(repo, session="two").stop() == ""
    assert agent.prompt().stop() == ""  # the first was interrupted
    agent.edit("schema/a.sql")
    agent.folder = tmp_path
    assert "Keep models." in agent.stop()


def test_a_message_in_the_middle_of_a_turn_begins_no_new_one(repo, agent):
    agent.prompt(prompt_id="first").edit("schema/a.sql")
    repo.write({"AGENTS.md": "Be kind.\n\n- The models are in `models.py`.\n"})
    told = agent.prompt("Also this.", prompt_id="first").stop(prompt_id="first")
    assert ("Keep models." in told, "AGENTS.md:3" in told) == (True, True)
    agent.edit("schema/a.sql")
    assert agent.prompt(prompt_id="second").stop(prompt_id="second") == ""


def test_a_subagent_answers_for_its_own_words_and_edits(repo, agent, tmp_path):
    def stops(id, said="Bye.", **fields):
        own = {"agent_id": id, "agent_type": "worker", "agent_transcript_path": f"{tmp_path}/{id}"}
        return agent.stop(said, event="substop", **own | fields)

    write_transcript(agent.transcript, "user: Go.", "assistant: All done!")
    write_transcript(tmp_path / "a", "user: Go.", "assistant: All done!")
    agent.prompt().edit("schema/a.sql", agent_id="b")
    told = [("proof" in each, "models" in each) for each in (stops("a"), stops("b"))]
    assert told == [(True, False), (False, True)]
    assert stops("a", rounds=1) == stops("b", rounds=1) == stops("c") == ""
    assert stops("d", "All done.", agent_type="") == ""  # the host's own, as for a summary
    assert "2 rules" in agent.stop()


def test_an_aborted_turn_is_not_sent_back(agent):
    agent.host = "cursor"
    assert agent.prompt().stop("All done.", status="aborted") == ""
    assert agent.prompt().stop("Hello.") == ""


def test_a_reminder_lets_the_turn_end_and_reaches_the_next(repo, agent):
    repo.write({"retest.toml": PROOF.replace("without", "action = 'remind', without")})
    assert agent.prompt().stop("All done.") == ""
    assert "Keep proof." in agent.reply["systemMessage"]
    assert "Keep proof." in agent.prompt().context
    assert (agent.prompt().context, logged(repo)) == ("", [("proof", "reminded")])


def test_one_refusal_carries_the_request_for_checks_too(repo, agent):
    agent.prompt()
    repo.write({"AGENTS.md": "Be kind.\n\n- The models are in `models.py`.\n"})
    told = agent.stop("All done.")
    assert ("Keep proof." in told, "AGENTS.md:3" in told) == (True, True)
    assert agent.stop("All done.", rounds=1) == ""
