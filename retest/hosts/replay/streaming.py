"""Each event of many transcripts, once."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from retest.hosts.guards.acts import Act
from retest.hosts.replay.results import Counts, Unreadable
from retest.hosts.transcripts.events import Event, ToolCall, TurnEnd, UnreadLine, Usage
from retest.hosts.transcripts.reading import events_in

_NO_TRANSCRIPT = "no line of it is one of Claude Code's or Codex's"


class Streaming:
    def __init__(self, transcripts: Sequence[str], root: str, counts: Counts) -> None:
        self.unreadable: list[Unreadable] = []
        self.agents: set[tuple[str, str]] = set()  # each with its session
        self.folders: set[str] = set()
        self._root, self._counts = root, counts
        self._originals = {Path(each).name.partition(".")[0] for each in transcripts}
        self._seen: set[int] = set()  # hashes, which take less room than ids

    def events(self, path: str) -> Iterator[Event]:
        understood = unread = 0
        try:
            saved = os.path.getmtime(path)
            for event in events_in(path):
                if isinstance(event, UnreadLine):
                    self._counts.cut_lines += event.is_partly_read
                    unread += not event.is_partly_read
                    continue
                understood += 1
                if not self._is_repeat(event := self._filled_in(event, path, saved)):
                    self.agents.add((event.where.session, event.where.agent))
                    self.folders.add(event.where.folder)
                    if isinstance(event, ToolCall):
                        self.folders.add(event.act.folder)
                    yield event
        except OSError as error:
            self.unreadable.append(Unreadable(path, error.strerror or str(error)))
            return
        self._counts.unread_lines += unread
        if unread and not understood:
            self.unreadable.append(Unreadable(path, _NO_TRANSCRIPT))
        else:
            self._counts.transcripts += 1

    def _filled_in(self, event: Event, path: str, saved: float) -> Event:
        """What a line does not say is taken from its file, and from the project."""
        where = event.where
        if where.at > 0 and where.session and where.folder:
            return event
        where = where._replace(
            at=where.at if where.at > 0 else saved + where.line / 1e6,
            session=where.session or Path(path).name.partition(".")[0],
            folder=where.folder or self._root,
        )
        if isinstance(event, ToolCall) and not os.path.isabs(event.act.folder):
            event = event._replace(act=Act(event.act.tool, event.act.given, where.folder))
        return event._replace(where=where)

    def _is_repeat(self, event: Event) -> bool:
        """A host may write a line twice, and a fork starts with a copy of its parent's."""
        where = event.where
        if where.is_copy and where.session in self._originals:
            return True
        if isinstance(event, ToolCall | Usage) and event.id:
            key = hash((type(event), where.session, event.id))
        elif isinstance(event, TurnEnd) and where.is_copy:
            key = hash((where.session, where.at))
        else:
            return False
        is_repeat = key in self._seen
        self._seen.add(key)
        return is_repeat
