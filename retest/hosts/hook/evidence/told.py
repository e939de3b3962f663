"""What one agent has been told, and so still has, of the evidence."""

import sys
import time

from retest.hosts.hook.cache.entries import Cache, name_for
from retest.hosts.hook.events import Call

_SUBJECT = "heard"
_KEPT_FOR = 30 * 86400  # seconds
_ONE_EVENT = 10  # seconds, within which a second copy of the hook has answered the same event


class Told:
    """It is used inside a `with`, which keeps other hooks out and then saves it."""

    def __init__(self, call: Call) -> None:
        self._call, self._notes = call, Cache(_SUBJECT)
        self._name = name_for(f"{call.host} {call.session} {call.agent}")
        self._told: dict[str, dict[str, str]] = {}
        self._forgotten: list[object] = []  # when, why and by which command line
        self._is_locked = False

    def __enter__(self) -> "Told":
        if self._call.session:
            try:
                self._lock = self._notes.lock()
                self._lock.__enter__()
            except OSError:  # it is better to be told twice than never
                return self
            self._is_locked = True
            if note := self._notes.read(self._name):
                self._told, self._forgotten = note["told"], note["forgotten"]
            else:
                self._notes.forget_older_than(_KEPT_FOR)
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_locked:
            self._notes.write(self._name, told=self._told, forgotten=self._forgotten)
            self._lock.__exit__(None, None, None)

    def forget(self) -> None:
        """Its context is new, cleared or compacted. A user's hook and a project's both say so."""
        match self._forgotten:
            case [float(when), self._call.source, line] if line != sys.argv:
                if 0 <= time.time() - when < _ONE_EVENT:
                    return
        self._told, self._forgotten = {}, [time.time(), self._call.source, sys.argv]

    def swap(self, subject: str, facts: dict[str, str]) -> dict[str, str]:
        """It now knows these facts of a project or a file. Returns those that it knew before."""
        before = self._told.pop(subject, {})
        if facts:
            self._told[subject] = facts
        return before
