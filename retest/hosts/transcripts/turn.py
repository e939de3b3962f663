"""What the agent has said in the turn that a live transcript ends with."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

from retest.hosts.transcripts.events import Compacted, Said, TurnStart
from retest.hosts.transcripts.lines import parsed, rows_in
from retest.hosts.transcripts.reading import Reader

_BLOCK = 2**16
# A quote inside a text is escaped, so only a line's own structure has these.
_SIGNS = (b'"assistant"', b'"user"', b'"AgentMessage"', b'"task_started"', b'"compacted"')
_TOOL_RESULT = b'"tool_use_id"'


def text_of_turn(path: str, last_message: str = "") -> str:
    """`last_message` is the hook's payload's: the file may lag behind it, or not be there."""
    said: list[str] = []
    with suppress(OSError, ValueError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                said += _said_backwards(file)
    text = joined(said[::-1])
    return text if text.rstrip().endswith(last_message.strip()) else joined([text, last_message])


def joined(said: list[str]) -> str:
    return "\n".join(filter(None, said))


def _said_backwards(file: IO[bytes]) -> Iterator[str]:
    reader, compacted = Reader(), None
    for start in _line_starts_backwards(file):
        file.seek(start)
        row, _ = next(rows_in(file), (b"", False))
        is_wanted = _TOOL_RESULT not in row and any(sign in row for sign in _SIGNS)
        entry = parsed(row) if is_wanted else None
        for event in reversed(list(reader.read(entry, 0))) if entry else ():
            if isinstance(event, TurnStart):
                return
            if isinstance(event, Compacted):
                compacted = event
            elif isinstance(event, Said):
                if not (compacted and compacted.has_summary(event.text)):
                    yield event.text
                compacted = None


def _line_starts_backwards(file: IO[bytes]) -> Iterator[int]:
    for start in reversed(range(0, file.seek(0, os.SEEK_END), _BLOCK)):
        file.seek(start)
        block = file.read(_BLOCK)
        at = len(block)
        while (at := block.rfind(b"\n", 0, at)) >= 0:
            yield start + at + 1
    yield 0
