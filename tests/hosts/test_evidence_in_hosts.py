"""Evidence at the moment of use, under the real Claude Code and Codex."""

import pytest

from tests.hosts.projects import FILES, OVEN
from tests.hosts.rig import HOSTS, Native
from tests.hosts.test_hook import ENTRY
from tests.hosts.test_hook_in_hosts import COMMANDS, shell

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("host", HOSTS)]

RESUME = {"claude-code": ["--continue"], "codex": ["resume", "--last", "-"]}
OVEN_LAPSED = f'"{OVEN}": its condition has tested false'
FAN = '[directive.fan]\nrule = "Always run the fan"\nholds_while = { exists = "fan.conf" }\n'
ERRAND = "Look into the oven, please."


@pytest.fixture
def work(rig, repo, host):
    """A project whose rules held at the last sweep, and a way to run the host in it."""
    repo.commit(FILES | {"retest.toml": ENTRY + FAN, "oven.conf": "slow\n", "fan.conf": "on\n"})
    for command in (["hook", "install", host], ["sweep"]):
        assert rig.run(["retest", *command], cwd=repo.root).code == 0

    def run(*script, resume=False):
        command = COMMANDS[host] + RESUME[host] * resume
        done = rig.run(command, cwd=repo.root, stdin="Go.", script=script)
        assert done.code == 0, done.err
        return [request.text for request in done.requests]

    return run


def test_a_lapse_that_no_sweep_has_seen_is_told_once_and_a_resume_adds_only_news(work, repo):
    repo.commit({"oven.conf": "instant\n"})
    assert work()[0].count(OVEN_LAPSED) == 1
    assert work(resume=True)[0].count(OVEN_LAPSED) == 1
    repo.commit({"fan.conf": None})
    sent = work(resume=True)[0]
    assert (sent.count(OVEN_LAPSED), sent.count('"Always run the fan": its condition')) == (1, 1)
    assert "oven: holding -> needs-review" in repo.retest("sweep", "--quiet").out


def test_a_subagent_is_told_of_a_lapse_that_came_after_the_session_began(work, host):
    if host == "codex":
        task = {"task_name": "oven", "message": ERRAND, "fork_turns": "none"}
        spawn = Native("spawn_agent", task, "collaboration")
    else:
        spawn = Native("Agent", {"description": "oven", "prompt": ERRAND})

    def wait_or_answer(request):
        is_waiting = host == "codex" and len(request.results) == 2
        return Native("wait_agent", {}, "collaboration") if is_waiting else "Done."

    sent = work(shell(host, "echo instant > oven.conf"), spawn, wait_or_answer, wait_or_answer)
    of_subagent = [text for text in sent if ERRAND in text and "echo instant" not in text]
    assert OVEN_LAPSED not in sent[0]
    assert [text.count(OVEN_LAPSED) for text in of_subagent] == [1]


def test_reading_a_stale_memory_tells_the_model_so_once(work, repo, host):
    note = repo.root / ".claude/memory/parser.md"
    repo.commit({note: "The parser is in `src/parser.py`.\n", "src/parser.py": "", "src/a.py": ""})
    repo.commit({"src/parser.py": None})
    cat = shell(host, "cat .claude/memory/parser.md")
    read = cat if host == "codex" else Native("Read", {"file_path": str(note)})
    sent = work(read, cat)
    assert [text.count('parser.md:1, "src/parser.py": ') for text in sent] == [0, 1, 1]
