"""The hook asks once for the checks of the lines that a turn wrote, and of no others."""

import json
import re
import shutil
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from retest.hosts.hook.cache.entries import Cache
from retest.hosts.hook.new_lines.request import MOST_LISTED
from tests.hosts.projects import FILES
from tests.hosts.test_hook import cursor, fire, last_failure
from tests.support import RETEST, Repo

pytestmark = pytest.mark.slow

LINE = "The oven's settings are in `oven.conf`."
OTHER = "Receipts are printed by `stamp.sh`."
PROBE = '{ exists = "oven.conf" }'


class Session:
    def __init__(self, repo, name="one"):
        self.transcript = repo.root.parent / f"{name}.jsonl"
        self._fields = {"session_id": name, "cwd": str(repo.root)}
        self._fields["transcript_path"] = str(self.transcript)

    def payload(self, event, **fields):
        return self._fields | {"hook_event_name": event} | fields

    def start(self, **fields):
        assert fire(self.payload("UserPromptSubmit", **fields)) == ("", "")
        return self

    def stop(self, **fields):
        """What the agent is told."""
        out, err = fire(self.payload("Stop", **fields))
        assert not err
        if out:
            reply = json.loads(out)
            assert (list(reply), reply["decision"]) == (["decision", "reason"], "block")
        return out and reply["reason"]

    def asked(self, **fields):
        return re.findall(r"^- (\S+:\d+) ", self.stop(**fields), re.MULTILINE)

    def log(self, entry):
        with self.transcript.open("a") as file:
            print(json.dumps(entry | {"timestamp": datetime.now(UTC).isoformat()}), file=file)


def append(file, line):
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("a") as opened:
        opened.write(f"- {line}\n")


@pytest.fixture
def agents(repo):
    repo.commit(FILES)
    return repo.root / "AGENTS.md"


@pytest.fixture
def turn(repo, agents):
    return Session(repo).start()


@pytest.fixture
def teammate(repo, agents, tmp_path):
    clone = Repo(tmp_path / "clone")
    clone.git("pull", "--quiet", str(repo.root), "main")
    return clone


def test_it_asks_once_and_says_how(repo, agents, turn):
    append(agents, LINE)
    text = turn.stop()
    assert f'with no check:\n- AGENTS.md:8 "{LINE}"\nWhile' in text
    assert f"{RETEST} add ID --by-agent --source FILE --text" in text
    assert turn.stop(stop_hook_active=True) == turn.start().stop() == ""

    repo.git("checkout", "AGENTS.md")
    another = Session(repo, "another").start()
    append(agents, LINE)
    assert another.stop() == ""
    assert repo.git("status", "--porcelain", "--ignored") == "M AGENTS.md"


def test_a_turn_is_sent_back_only_once_whatever_it_writes(agents, turn):
    append(agents, LINE)
    assert turn.stop()
    append(agents, OTHER)
    assert turn.stop() == ""
    turn.start()
    append(agents, "The till opens at six.")
    assert turn.stop(stop_hook_active=True) == ""


def test_a_reworded_line_counts_and_a_moved_or_rewrapped_one_does_not(agents, turn):
    text = agents.read_text().replace("is warm", "is hot").replace("in through", "in\nthrough")
    agents.write_bytes(f"# Start\n\n{text}".replace("\n", "\r\n").encode("utf-16"))
    assert turn.asked() == ["AGENTS.md:10"]


def test_a_line_that_was_given_its_check_is_not_asked_about(repo, agents, turn):
    append(agents, LINE)
    append(agents, OTHER)
    quoted = ["--source", agents, "--text", LINE]
    assert repo.retest("add", "conf", "--by-agent", *quoted, "--holds-while", PROBE).code == 0
    assert turn.asked() == ["AGENTS.md:9"]


def test_a_persons_edit_between_turns_is_not_asked_about(repo, agents, turn):
    append(agents, LINE)  # the turn was interrupted, and had no `Stop`
    repo.write({"web/CLAUDE.md": "The shop front is static.\n"})
    turn.start()
    append(agents, OTHER)
    assert turn.asked() == ["AGENTS.md:9"]


def test_with_no_start_of_a_turn_it_asks_nothing(repo, agents):
    session = Session(repo)
    fire(session.payload("SessionStart"))
    append(agents, LINE)
    assert session.stop() == ""


def test_with_its_cache_lost_it_asks_nothing(repo, agents, turn):
    shutil.rmtree(Cache(str(repo.root)).folder)
    append(agents, LINE)
    assert turn.stop() == ""


def test_compacting_or_a_subagent_does_not_begin_the_turn_again(agents, turn):
    append(agents, LINE)
    fire(turn.payload("SessionStart", source="compact"))
    turn.start(agent_id="helper")
    assert turn.asked() == ["AGENTS.md:8"]


@pytest.mark.parametrize(
    "path",
    [
        "CLAUDE.local.md",
        "src/deep/AGENTS.md",
        "new/deeper/AGENTS.md",
        "empty/CLAUDE.md",
        ".claude/rules/oven.md",
        "memory/oven.md",
        "notes/oven.txt",
        "later/oven.md",
    ],
)
def test_a_new_file_counts(repo, agents, path):
    ignored = {".gitignore": "CLAUDE.local.md\n.claude/\n", ".claude/settings.json": "{}"}
    notes = {"retest.toml": '[retest]\nsources = ["notes", "later/*.md"]\n', "notes/a.md": "Old.\n"}
    repo.commit(ignored | notes | {"src/deep/a.py": "", "memory/MEMORY.md": "# Memory\n"})
    (repo.root / "empty").mkdir()
    turn = Session(repo).start()
    append(repo.root / path, LINE)
    assert turn.asked() == [f"{path}:1"]


def test_a_folder_that_came_in_an_earlier_turn_is_watched(repo, turn):
    repo.write({"web/app.js": ""})
    assert turn.stop() == ""
    turn.start()
    append(repo.root / "web/AGENTS.md", LINE)
    assert turn.asked() == ["web/AGENTS.md:1"]


def test_a_fixture_and_an_old_file_that_is_newly_imported_do_not_count(repo, agents):
    turn = Session(repo.write({"style.md": f"{LINE}\n"})).start()
    append(repo.root / "tests/fixtures/AGENTS.md", OTHER)
    append(agents, "See @style.md")
    assert turn.asked() == ["AGENTS.md:8"]


def test_a_project_needs_no_git(repo, agents):
    shutil.rmtree(repo.root / ".git")
    turn = Session(repo).start()
    append(agents, LINE)
    assert turn.asked() == ["AGENTS.md:8"]


def test_a_project_needs_no_commit(repo):
    turn = Session(repo).start()
    append(repo.root / "AGENTS.md", LINE)
    assert turn.asked() == ["AGENTS.md:1"]


@pytest.mark.parametrize("how", ["--rebase", "--no-rebase"])
def test_a_line_that_it_committed_counts_and_one_that_it_pulled_does_not(
    repo, agents, teammate, turn, how
):
    teammate.write({"AGENTS.md": f"{OTHER}\n\n{agents.read_text()}"})
    teammate.commit({"web/AGENTS.md": "The shop front is static.\n"})
    append(agents, LINE)
    repo.commit()
    repo.git("pull", "--quiet", "--no-edit", how, str(teammate.root), "main")
    assert turn.asked() == ["AGENTS.md:10"]


def test_a_pull_that_stops_at_a_conflict_brings_no_line(repo, agents, teammate, turn):
    teammate.commit({"oven.conf": "theirs\n", "CLAUDE.md": f"{OTHER}\n"})
    repo.commit({"oven.conf": "ours\n"})
    with pytest.raises(subprocess.CalledProcessError):
        repo.git("pull", "--quiet", "--no-rebase", str(teammate.root), "main")
    append(agents, LINE)
    assert turn.asked() == ["AGENTS.md:8"]


@pytest.mark.parametrize(
    "command", ["checkout -q side", "checkout side -- AGENTS.md", "cherry-pick side"]
)
def test_a_line_from_another_branch_does_not_count(repo, agents, command):
    repo.git("checkout", "--quiet", "-b", "side")
    append(agents, OTHER)
    repo.commit(date="2020-01-01T00:00:00Z")
    repo.git("checkout", "--quiet", "main")
    turn = Session(repo).start()
    repo.git(*command.split())
    append(agents, LINE)
    repo.commit()
    assert turn.asked() == ["AGENTS.md:9"]


def test_a_session_that_starts_later_leaves_a_line_to_its_writer(repo, agents, turn):
    append(agents, LINE)
    assert Session(repo, "later").start().stop() == ""
    assert turn.asked() == ["AGENTS.md:8"]


def ran_in_claude_code(command):
    call = {"type": "tool_use", "name": "Bash", "input": {"command": command}}
    return {"type": "assistant", "message": {"content": [call]}}


def ran_in_codex(command):
    call = {"type": "function_call", "arguments": json.dumps({"cmd": command})}
    return {"type": "response_item", "payload": call}


@pytest.mark.parametrize("ran", [ran_in_claude_code, ran_in_codex])
def test_sessions_side_by_side_are_each_asked_about_their_own(repo, agents, turn, ran):
    beside, idle = Session(repo, "beside").start(), Session(repo, "idle").start()
    for session, line in ((turn, LINE), (beside, OTHER)):
        session.log(ran(f'echo "- {line}" >> AGENTS.md'))
        append(agents, line)
    beside.log({"type": "user", "message": {"content": agents.read_text()}})
    idle.transcript.write_bytes(b"\xff\n[]\n{}\n7\n")
    assert (idle.asked(), beside.asked(), turn.asked()) == ([], ["AGENTS.md:9"], ["AGENTS.md:8"])


def test_a_turn_may_end_in_another_folder(repo, agents, turn, tmp_path):
    append(agents, LINE)
    text = turn.stop(cwd=str(tmp_path))
    assert (f"- {agents}:8 " in text, f"retest -C {repo.root} add ID" in text) == (True, True)


def test_the_text_is_bounded_and_holds_no_secret(agents, turn):
    token = "ghp_" + "a1B2" * 9
    for number in range(300):
        append(agents, f"Oven {number} takes {token} " + "and is very hot " * 50)
    text = turn.stop()
    assert (len(text) < 2500, token in text) == (True, False)
    assert f"- and {300 - MOST_LISTED} more" in text
    assert turn.start().stop() == ""


def test_personal_memory_is_asked_about_once_trusted_and_its_entry_stays_out_of_git(
    repo, agents, home
):
    memory = home / "memory"
    append(memory / "old.md", OTHER)
    turn = Session(repo.write({"retest.local.toml": '[retest]\nsources = ["~/memory"]\n'})).start()
    append(memory / "early.md", "The till opens at six.")
    assert turn.stop() == ""

    assert repo.retest("trust", memory).code == 0
    turn.start()
    append(memory / "oven.md", LINE)
    assert turn.asked() == [f"{memory}/oven.md:1"]

    quoted = ["--source", memory / "oven.md", "--text", LINE]
    assert repo.retest("add", "conf", "--by-agent", *quoted, "--holds-while", PROBE).code == 0
    assert "[claim.conf]" in (repo.root / "retest.local.toml").read_text()
    assert not (repo.root / "retest.toml").exists()
    assert not (repo.root / ".retest/authored.txt").exists()
    assert repo.write({"oven.conf": None}).retest("run", "conf").code == 1


def test_cursor_gets_the_replies_that_it_takes(repo, agents):
    def send(event, **fields):
        return json.loads(fire(cursor(repo.root) | {"hook_event_name": event} | fields)[0])

    assert send("beforeSubmitPrompt") == {}
    append(agents, OTHER)
    assert send("stop", status="aborted", loop_count=0) == send("beforeSubmitPrompt") == {}
    append(agents, LINE)
    ((key, text),) = send("stop", status="completed", loop_count=0).items()
    assert (key, LINE in text, OTHER in text) == ("followup_message", True, False)
    send("beforeSubmitPrompt")  # the follow-up is a prompt too
    append(agents, "The till opens at six.")
    assert send("stop", status="completed", loop_count=1) == {}


def test_a_fault_lets_the_turn_end_and_is_recorded(repo, agents, turn):
    append(agents, LINE)
    (repo.root / ".retest/authored.txt").mkdir(parents=True)
    assert turn.stop() == ""
    assert "authored.txt" in last_failure(repo)


def test_a_self_test_takes_nothing_from_an_open_turn(repo, agents, turn):
    append(agents, LINE)
    repo.retest("hook", "install", "codex")
    assert repo.retest("hook", "check").code == 0
    assert turn.asked() == ["AGENTS.md:8"]


def test_a_turn_that_changes_no_instructions_imports_nothing_heavy(repo, turn):
    repo.commit({"stamp.sh": "date -u\n", "docs/new/guide.md": "No instructions.\n"})
    for event in ("Stop", "UserPromptSubmit"):
        _, imports = fire(turn.payload(event), program=(sys.executable, "-X", "importtime", RETEST))
        assert "retest.hosts.hook.cache.watch" in imports
        assert not re.search("click|msgspec|sqlite|logging|subprocess", imports)


def test_a_reworded_line_is_offered_the_id_of_its_old_entry(repo, agents):
    def record(words):
        keys = ("--source", "AGENTS.md", "--text", words, "--holds-while", PROBE)
        return repo.retest("add", "oven", "--by-agent", *keys).code

    append(agents, LINE)
    assert record(LINE) == 0
    turn = Session(repo).start()
    agents.write_text(agents.read_text().replace("oven's settings", "dials"))
    assert f'If one took the place of "{LINE}", its ID is oven.' in turn.stop()
    assert record(LINE.replace("oven's settings", "dials")) == 0
