"""What one agent has been told, and so still has, of the evidence."""

import sys
import time

from retest.hosts.hook.cache.shared import SharedEntry
from retest.hosts.hook.events import Call

_ONE_EVENT = 10  # seconds, within which a second copy of the hook has answered the same event


class Told(SharedEntry):
    SUBJECT = "told"
    DAYS_KEPT = 30

    facts: dict[str, dict[str, str]]  # by project or file: each fact's key, and its rule's id
    forgotten: list[object]  # when, why and by which command line

    def __init__(self, call: Call) -> None:
        # Sessions with no id can't be told apart, and it is better to be told twice than never.
        super().__init__(f"{call.host} {call.session or time.time()} {call.agent}")
        self._call = call

    def blank(self) -> dict[str, object]:
        return {"facts": {}, "forgotten": []}

    def forget(self) -> None:
        """Its context is new, cleared or compacted. A user's hook and a project's both say so."""
        match self.forgotten:
            case [float(when), self._call.source, line] if line != sys.argv:
                if 0 <= time.time() - when < _ONE_EVENT:
                    return
        self.facts, self.forgotten = {}, [time.time(), self._call.source, sys.argv]

    def swap(self, subject: str, facts: dict[str, str]) -> dict[str, str]:
        """It now knows these facts of a project or a file. Returns those that it knew before."""
        before = self.facts.pop(subject, {})
        if facts:
            self.facts[subject] = facts
        return before
