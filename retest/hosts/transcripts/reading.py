"""A transcript as a stream of events."""

from collections.abc import Iterator

from retest.hosts.transcripts.claude_code import ClaudeCodeReader
from retest.hosts.transcripts.codex import CodexReader
from retest.hosts.transcripts.events import Entry, Event, UnreadLine, Where
from retest.hosts.transcripts.lines import opened, parsed, rows_in


class Reader:
    """It tells the host from each line, so it can start anywhere in a file."""

    def __init__(self) -> None:
        self._claude_code, self._codex = ClaudeCodeReader(), CodexReader()

    def read(self, entry: Entry, line: int) -> Iterator[Event]:
        return (self._codex if "payload" in entry else self._claude_code).read(entry, line)

    def finish(self) -> Iterator[Event]:
        yield from self._claude_code.finish()
        yield from self._codex.finish()


def events_in(path: str, start: int = 0) -> Iterator[Event]:
    """From the byte `start`. Raises OSError only if the file can't be opened."""
    reader, line = Reader(), 0
    with opened(path) as file:
        try:
            if start:
                file.seek(start)
            for line, (row, was_cut) in enumerate(rows_in(file), 1):
                if entry := parsed(row):
                    yield from reader.read(entry, line)
                if was_cut or not (entry or row.isspace()):
                    yield UnreadLine(Where(line=line), is_partly_read=bool(entry))
        except OSError:
            yield UnreadLine(Where(line=line + 1))
    yield from reader.finish()
