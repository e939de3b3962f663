"""The hook's request for checks, under the real Claude Code and Codex."""

import json
import threading

import pytest

from tests.hosts.projects import FILES
from tests.hosts.rig import HOSTS, Native

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("host", HOSTS)]

COMMANDS = {
    "claude-code": ["claude", "-p", "--allowedTools", "Bash,Write"],
    "codex": ["codex", "exec", "--trust", "--dangerously-bypass-hook-trust", "-sworkspace-write"],
}
LINE = "The settings of the oven are in oven.conf."
ASKED = "of instructions with no check"


def shell(host, command):
    if host == "claude-code":
        return Native("Bash", {"command": command})
    given = json.dumps({"cmd": command, "login": False, "yield_time_ms": 30000})
    return Native(
        "exec", f'// @exec: {{"yield_time_ms": 60000}}\ntext(await tools.exec_command({given}))'
    )


def create(host, path, text):
    if host == "claude-code":
        return Native("Write", {"file_path": str(path), "content": f"{text}\n"})
    patch = f"*** Begin Patch\n*** Add File: {path}\n+{text}\n*** End Patch"
    return Native("exec", f"text(await tools.apply_patch({json.dumps(patch)}))")


@pytest.fixture
def work(rig, repo, host):
    repo.commit(FILES)
    assert rig.run(["retest", "hook", "install", host], cwd=repo.root).code == 0

    def run(*script):
        done = rig.run(COMMANDS[host], cwd=repo.root, stdin="Go.", script=script)
        assert done.code == 0, done.err
        return [request.text for request in done.requests]

    return run


def test_the_model_is_asked_once_and_its_check_is_stored(work, repo, host):
    add = f"retest add conf --by-agent --source AGENTS.md --text '{LINE}'"
    sent = work(
        shell(host, f"echo '- {LINE}' >> AGENTS.md"),
        create(host, repo.root / "web/AGENTS.md", "Keep the shop front cheerful."),
        "Done.",
        shell(host, f"""{add} --holds-while '{{ exists = "oven.conf" }}'"""),
        "One has a check, and one is taste.",
    )

    assert [ASKED in each for each in sent] == [False, False, False, True, True]
    assert "- AGENTS.md:8 " in sent[3]
    assert "- web/AGENTS.md:1 " in sent[3]
    assert [claim["id"] for claim in repo.retest("status", "--json").json["claims"]] == ["conf"]
    assert [ASKED in each for each in work("Nothing to do.")] == [False]


def test_a_session_is_not_asked_about_the_line_of_one_beside_it(work, host):
    started, written, stopped = threading.Event(), threading.Event(), threading.Event()
    sent_beside = []

    def meanwhile(done, awaited):
        def turn(_):
            done.set()
            assert awaited.wait(120)
            return "Done."

        return turn

    def work_beside():
        sent_beside.extend(work(shell(host, "cat AGENTS.md"), meanwhile(started, written)))
        stopped.set()

    threading.Thread(target=work_beside, daemon=True).start()
    assert started.wait(120)
    sent = work(shell(host, f"echo '- {LINE}' >> AGENTS.md"), meanwhile(written, stopped))

    assert [ASKED in each for each in sent_beside] == [False, False]
    assert [ASKED in each for each in sent] == [False, False, True]
