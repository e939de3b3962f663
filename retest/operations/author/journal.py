"""The folder through which `author` and its server talk, since the agent stands between them."""

from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path

import msgspec

from retest.model.directive import Directive, Span
from retest.model.errors import RetestError
from retest.model.evidence import Outcome


class JournalStep(StrEnum):
    CALLED = "called"  # any tool at all
    STORED = "stored"
    REFUSED = "refused"
    REMARKED = "remarked"
    PROPOSED = "proposed"


class Event(msgspec.Struct, frozen=True):
    step: JournalStep
    subject: str = ""  # an id, or a file and its lines
    detail: str = ""
    outcome: Outcome | None = None


class AskedAbout(msgspec.Struct, frozen=True):
    """What the agent was asked about. It may write of nothing else."""

    spans: list[Span]
    ids: list[str]
    left_out: list[Span]  # the lines that still want an answer, and were not asked about

    def ensure_quotes_no_more(self, draft: Directive) -> None:
        """A wide quote would answer for every line in it."""
        for span in self.left_out:
            if draft.source and draft.source.overlaps(span):
                raise RetestError(f"{span} is not among the lines that you were asked about")

    def ensure_covers(self, subject: Directive | Span) -> None:
        span = subject if isinstance(subject, Span) else subject.source
        if isinstance(subject, Directive) and subject.id in self.ids:
            return
        if not (span and any(map(span.overlaps, self.spans))):
            place = span or "text that is in no instruction file"
            raise RetestError(f"{place} is not among the lines that you were asked about")


class Journal:
    def __init__(self, folder: Path) -> None:
        self._scope = folder / "scope.json"
        self._events = folder / "events.jsonl"
        self._read = 0  # bytes

    def begin(self, scope: AskedAbout) -> None:
        self._scope.write_bytes(msgspec.json.encode(scope))
        self._events.touch()

    def scope(self) -> AskedAbout:
        return msgspec.json.decode(self._scope.read_bytes(), type=AskedAbout)

    def note(self, event: Event) -> None:
        with self._events.open("ab", buffering=0) as file:
            file.write(msgspec.json.encode(event) + b"\n")

    def news(self) -> Iterator[Event]:
        """The events since the last call. One that is half written waits for the next."""
        with self._events.open("rb") as file:
            file.seek(self._read)
            *lines, _ = file.read().split(b"\n")
        for line in lines:
            self._read += len(line) + 1
            yield msgspec.json.decode(line, type=Event)
