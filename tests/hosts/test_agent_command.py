"""`Command`, and through it what all the adapters share: the server, the bounds and the pipes."""

import os
import shlex
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import pytest

from retest.hosts.agents import AGENTS, CommandAgent
from retest.model.errors import RetestError
from retest.model.output import TAIL
from retest.operations.author.agent import Assignment
from tests.hosts.projects import FILES
from tests.support import RETEST

# Starts the server as any host would, and passes it stdin.
CONNECT = shlex.join([sys.executable, "-c", """
import json, os
server = json.load(open(os.environ["RETEST_MCP_CONFIG"]))["mcpServers"]["retest"]
os.execve(server["command"], [server["command"], *server["args"]], {})
"""])  # fmt: skip
CALL_A_TOOL = shlex.join([sys.executable, "-c", """
import anyio, json, os, sys
from mcp import Client, StdioServerParameters
async def call():
    server = json.load(open(os.environ["RETEST_MCP_CONFIG"]))["mcpServers"]["retest"]
    async with Client(StdioServerParameters(**server)) as client:
        print((await client.call_tool(*json.load(sys.stdin))).content[0].text)
anyio.run(call)
"""])  # fmt: skip
# One child in its group, one in a session of its own, and one that won't be asked.
FAMILY = """
    sleep 600 & echo $! >> pids
    setsid sleep 600 & echo $! >> pids
    (trap '' TERM; exec sleep 600) >/dev/null 2>&1 & echo $! >> pids
    echo $$ >> pids; touch ready; wait
"""


def work(repo, command, task="Go.", server=(RETEST, "mcp"), seconds=None, meanwhile=lambda: None):
    assignment = Assignment(task=task, root=repo.root, server=list(server), seconds=seconds)
    return CommandAgent(command).work(assignment, meanwhile)


def interrupt_once(has_begun):
    def meanwhile():
        if has_begun():
            raise KeyboardInterrupt

    return meanwhile


def until(has_happened):
    for _ in range(600):
        if has_happened():
            return True
        time.sleep(0.1)
    return False


def have_ended(pids):
    def is_alive(pid):
        try:
            return ") Z" not in Path(f"/proc/{pid}/stat").read_text()
        except OSError:
            return False

    return until(lambda: not any(map(is_alive, pids.read_text().split())))


def test_it_gets_the_task_on_stdin_in_the_projects_root(repo):
    ending = work(repo, "pwd; cat", task="Bake a crème brûlée.")

    assert ending.last_words == f"{repo.root}\nBake a crème brûlée."
    assert (ending.failure, ending.dollars, ending.tokens) == (None, None, None)


@pytest.mark.slow
def test_an_mcp_client_reaches_retests_server(repo):
    ending = work(repo.write(FILES), CALL_A_TOOL, task='["list_rules", {}]')

    assert ending.failure is None
    assert "Never force-push to main." in ending.last_words


def test_the_server_has_the_whole_environment_and_no_file_has_any(repo, monkeypatch):
    monkeypatch.setenv("OVEN_TOKEN", "planted-value")
    look = f'cp "$RETEST_MCP_CONFIG" settings; echo "$RETEST_MCP_CONFIG" > name; {CONNECT}'

    ending = work(repo, look, task="", server=["sh", "-c", "cat; echo $OVEN_TOKEN $PWD"])

    assert ending.last_words == f"planted-value {repo.root}"
    assert "planted-value" not in (repo.root / "settings").read_text()
    assert not Path((repo.root / "name").read_text()).parent.exists()


def test_each_connection_gets_a_server_under_a_long_temporary_folder(repo, tmp_path, monkeypatch):
    (long := tmp_path / ("long" * 30)).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(long))

    ending = work(repo, f"echo one | {CONNECT}; echo two | {CONNECT}", server=["cat"])

    assert (ending.last_words, ending.failure) == ("one\ntwo", None)


@pytest.mark.parametrize(
    ("server", "cause"),
    [
        (["sh", "-c", "echo no such oven >&2; exit 2"], "no such oven"),
        (["sh", "-c", "read _; kill -KILL $$"], "killed by signal 9"),
        (["true"], "exit code 0"),
        (["/no/retest"], "/no/retest: No such file or directory"),
    ],
)
def test_a_dead_server_is_a_failure_and_stops_the_agent(repo, server, cause):
    ending = work(repo, f"(echo hello; sleep 600) | {CONNECT}", server=server)

    assert f"retest's MCP server stopped ({cause})" in ending.failure


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("printf '\\033[2Jburnt\\n' >&2; exit 4", "(burnt; exit code 4)"),
        ("no-such-agent", "not found; exit code 127"),
    ],
)
def test_a_failing_command_is_quoted(repo, command, cause):
    assert cause in work(repo, command).failure


def test_its_words_are_made_fit_for_a_terminal(repo):
    ending = work(repo, r"printf '\033]0;title\007done \377 with sk-0123456789abcdefgh'")

    assert ending.last_words == "done � with [masked]"


def test_neither_a_large_task_nor_a_flood_blocks_it_or_fills_memory(repo):
    flood = "head -c 100000000 /dev/zero | tee /dev/stderr; yes | head -n 99999; wc -c"
    tracemalloc.start()
    try:
        ending = work(repo, flood, task="x" * 2_000_000)
        _, most = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()

    assert ending.last_words.endswith("y\n2000000")
    assert len(ending.last_words) <= TAIL + 1
    assert most < 50_000_000


def test_out_of_time_is_no_failure_and_it_is_asked_before_it_is_killed(repo):
    ending = work(repo, "trap 'echo tidied; exit 1' TERM; sleep 600 & wait", seconds=1)

    assert (ending.out_of_time, ending.failure, ending.last_words) == (True, None, "tidied")


def test_an_interruption_leaves_no_process(repo):
    ending = work(repo, FAMILY, meanwhile=interrupt_once((repo.root / "ready").exists))

    assert (type(ending.interruption), ending.failure) == (KeyboardInterrupt, None)
    assert have_ended(repo.root / "pids")


def test_what_it_leaves_running_is_ended(repo):
    assert work(repo, "sleep 600 & echo $! > pids").failure is None
    assert have_ended(repo.root / "pids")


def test_the_agent_ends_even_if_retest_is_killed(repo, tmp_path):
    program = f"""
from pathlib import Path
from retest.hosts.agents import CommandAgent
from retest.operations.author.agent import Assignment
agent = CommandAgent("echo $$ > pids; exec sleep 600")
agent.work(Assignment(task="", root=Path({str(repo.root)!r}), server=[]), lambda: print(flush=True))
"""
    env = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE, env=env) as ours:
        ours.stdout.readline()
        assert until((repo.root / "pids").exists)
        ours.kill()

    assert have_ended(repo.root / "pids")


@pytest.mark.docker
def test_a_server_that_is_stopped_in_a_check_removes_its_sandbox(repo, tmp_path, monkeypatch):
    (temporary := tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    slow = f"sleep 600.{os.getpid()}"
    check = f'{{"holds_while": "{slow}; test -s oven.conf", "timeout": "10m"}}'
    call = f'["try_check", {{"id": "warm", "rule": "Warm the oven.", "check": {check}}}]'

    def is_running():
        wanted = slow.replace(" ", "\0").encode()
        return any(read(file).startswith(wanted) for file in Path("/proc").glob("*/cmdline"))

    def read(file):
        try:
            return file.read_bytes()
        except OSError:
            return b""

    ending = work(repo.write(FILES), CALL_A_TOOL, task=call, meanwhile=interrupt_once(is_running))

    assert ending.interruption
    assert not is_running()
    assert not list(temporary.glob("retest-sandbox-*"))


@pytest.mark.parametrize(
    "agent", [CommandAgent("true"), AGENTS["codex"]()], ids=lambda each: each.name
)
def test_a_cost_bound_is_refused_where_it_could_not_be_kept(agent):
    with pytest.raises(RetestError, match="bound it with --budget or --max"):
        agent.ensure_usable(1.0)


@pytest.mark.parametrize("host", AGENTS)
def test_a_missing_host_is_named(host, repo, monkeypatch):
    monkeypatch.setenv("PATH", str(repo.root))
    agent = AGENTS[host]()

    with pytest.raises(RetestError, match="is not installed"):
        agent.ensure_usable(None)
    ending = agent.work(Assignment(task="Go.", root=repo.root, server=[]), lambda: None)
    assert "can't be run (No such file or directory)" in ending.failure
