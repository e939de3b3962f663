"""Writers that are killed, and writers that race."""

import json
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from retest.memory import MemoryTool
from tests.memory_tool.support import Folder, files_in, versions_in

pytestmark = pytest.mark.slow

COMMANDS = {
    "create": {"path": "/memories/new/c.md", "file_text": "Three."},
    "str_replace": {"path": "/memories/d/a.md", "old_str": "One", "new_str": "Uno"},
    "delete": {"path": "/memories/d"},
    "rename": {"old_path": "/memories/d", "new_path": "/memories/e"},
}
# Forked from one Python, to save a start for each kill. It dies at its nth change to the folder.
KILLER = """
import json, os, signal, sys
from retest.hosts.memory import commands

commands.remarks_on = lambda *_: []
CHANGES = ("os.rename", "os.remove", "os.rmdir", "os.mkdir", "os.chmod")
for line in sys.stdin:
    root, sent, left = json.loads(line)
    if child := os.fork():
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
        continue
    memory = commands.MemoryCommands(commands.Path(root))

    def die_in_time(event, arguments):
        global left
        if event in CHANGES or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
            if (left := left - 1) < 0:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(die_in_time)
    memory.answer(sent)
    os._exit(0)
"""
WRITER = """
import sys
from pathlib import Path
from retest.hosts.memory.commands import MemoryCommands

memory = MemoryCommands(Path(sys.argv[1]))
for number in range(int(sys.argv[3])):
    line = f"{sys.argv[2]} {number}"
    sent = {"command": "insert", "path": "/memories/log.md", "insert_line": 0, "insert_text": line}
    memory.answer(sent)
    print(line, flush=True)
"""


def texts_in(root):
    return sorted(data for data in files_in(root).values() if data is not None)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_kill_at_any_step_loses_nothing(folder, tmp_path, command):
    folder.create("d/a.md", "One.")
    folder.create("d/b.md", "Two.")
    folder.decide("confirm", "One")
    sent = {"command": command, **COMMANDS[command]}
    whole = Folder(shutil.copytree(folder.root, tmp_path / "whole"))
    whole.tool.call(sent)
    before, after = texts_in(folder.root), texts_in(whole.root)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", KILLER], **pipes) as killer:
        for step in count():
            root = shutil.copytree(folder.root, tmp_path / f"killed-{step}")
            print(json.dumps([str(root), sent, step]), file=killer.stdin, flush=True)
            if (code := int(killer.stdout.readline())) == 0:
                break
            assert code == -signal.SIGKILL
            assert {*before} & {*after} <= {*texts_in(root)} <= {*before, *after}
            for _ in ("as a reader finds it", "after the next writer"):
                states = dict(versions_in(root))
                assert {"One.", "Two."} <= states.keys()
                live = sorted(text.encode() for text, state in states.items() if not state.retired)
                assert live == texts_in(root)
                one = states["One."]
                assert one.standing == "confirmed" or one.status == "needs-review"
                MemoryTool(root)
    assert step > 5
    assert files_in(root) == files_in(whole.root)


def test_processes_threads_and_a_killed_writer_lose_no_edit(folder):
    folder.create("log.md", "")

    def start(name, edits):
        command = [sys.executable, "-c", WRITER, folder.root, name, str(edits)]
        return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)

    def insert(line):
        MemoryTool(folder.root).call(
            {"command": "insert", "path": "/memories/log.md", "insert_line": 0, "insert_text": line}
        )
        return line

    with start("first", 8) as first, start("killed", 10**6) as killed:
        answered = [killed.stdout.readline().strip()]
        with ThreadPoolExecutor(3) as threads:
            racing = threads.map(insert, [f"thread {number}" for number in range(9)])
            answered += [killed.stdout.readline().strip() for _ in range(3)]
            os.kill(killed.pid, signal.SIGKILL)
            answered += racing
        answered += (first.stdout.read() + killed.stdout.read()).splitlines()
    assert first.returncode == 0
    lines = (folder.root / "log.md").read_text().splitlines()
    assert set(answered) <= set(lines)
    assert len(answered) <= len(lines) <= len(answered) + 1
    kept = {text for text, _ in versions_in(folder.root)}
    assert kept >= {"".join(f"{line}\n" for line in lines[at:]) for at in range(len(lines) + 1)}
