"""Whether a call of the memory tool costs much more when there are many notes."""

import time
from itertools import count

from benchmarks.harness import ratio
from retest.memory import MemoryTool

NOTES = 300
_edits = count()


def measure(scratch):
    large, small = (_memory(scratch / str(size), size) for size in (NOTES, NOTES // 30))
    for name, call in (("view", _view), ("edit", _edit)):
        work = f"{name} one of {NOTES} notes with the memory tool, against one of {NOTES // 30}"
        yield ratio(work, _timed(call, large), _timed(call, small), bar=5, rounds=9)


def _memory(folder, size):
    folder.mkdir()
    for number in range(size):
        text = f"# Service {number}\n\nIts settings are in `/etc/hosts`. Never edit them by hand.\n"
        (folder / f"{number}.md").write_text(text * 5)
    return MemoryTool(folder)


def _view(tool):
    tool.call({"command": "view", "path": "/memories/0.md"})


def _edit(tool):
    line = {"insert_line": 0, "insert_text": f"Edit {next(_edits)}."}
    tool.call({"command": "insert", "path": "/memories/1.md", **line})


def _timed(call, tool):
    def seconds():
        start = time.perf_counter()
        call(tool)
        return time.perf_counter() - start

    return seconds
