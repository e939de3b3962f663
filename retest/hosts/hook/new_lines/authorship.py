"""Which of the sessions that share a folder wrote a line, by the tool calls in their transcripts.

A transcript that can't be read shows nothing either way.
"""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from retest.hosts.hook.cache.stamps import CLOCK_TICK, changed_since
from retest.hosts.transcripts.events import CodexScript, ToolCall
from retest.hosts.transcripts.reading import events_in
from retest.operations.project.lines import Line

_TAIL = 8 * 2**20  # bytes that are read of each
_ONLY_READ = ("Read", "Grep", "Glob")


def without_others_lines(lines: list[Line], began: int, own: str, others: list[str]) -> list[Line]:
    """Leaves out each line that another session has shown more sign of writing."""
    since = began - CLOCK_TICK
    theirs = list(filter(None, (_typed(each, since) for each in others if lines and each != own)))
    if not theirs:
        return lines
    ours = _typed(own, since)
    return [
        line for line in lines if all(_sign(line, ours) >= _sign(line, each) for each in theirs)
    ]


def _sign(line: Line, typed: str) -> tuple[bool, bool, bool]:
    """From the strongest: it typed the words, it named the file, it called any tool."""
    words = _letters(line.block.text.strip().partition("\n")[0])
    return words in typed, _letters(os.path.basename(line.span.path)) in typed, bool(typed)


def _typed(transcript: str, since: int) -> str:
    """The letters of the input of a session's tool calls, and of its subagents'."""
    if not os.path.isfile(transcript):
        return ""
    subagents = Path(transcript.removesuffix(".jsonl"), "subagents").glob("*.jsonl")
    files = [each for each in (transcript, *map(str, subagents)) if changed_since(each, since)]
    return " ".join(_letters(given) for file in files for given in _tool_inputs(file, since))


def _tool_inputs(path: str, since: int) -> Iterator[str]:
    with suppress(OSError):
        for event in events_in(path, start=max(os.path.getsize(path) - _TAIL, 0)):
            if event.where.at < since / 1e9:
                continue
            if isinstance(event, CodexScript):
                yield event.text
            elif isinstance(event, ToolCall) and event.act.tool not in _ONLY_READ:
                yield json.dumps(event.act.given, ensure_ascii=False)


def _letters(text: str) -> str:
    """What is left of text under any quoting."""
    return re.sub(r"[\W_]+", "", text)
