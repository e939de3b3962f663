"""Answering a host. Whatever happens it exits 0, in time, with a reply that the host accepts."""

import json
import os
import sys
import threading
from collections.abc import Callable

from retest.hosts.hook import briefing, turns
from retest.hosts.hook.events import CURSOR, SESSION_START, STOP, TURN_START, Call, reply
from retest.hosts.hook.notes import Notes
from retest.system.root import project_root

# What to say at each event. Installing, uninstalling and `hook check` follow from this table.
EVENTS: dict[str, Callable[[Call], str]] = {
    SESSION_START: lambda call: briefing.current(project_root(call.folder)),
    TURN_START: turns.begin,
    STOP: turns.end,
}
# Not read from `settings`, which imports too much for a hook to wait on.
CALLERS = ("claude-code", "codex", CURSOR)
DEADLINE = 8  # seconds
LARGEST_PAYLOAD = 16 * 2**20  # it holds whatever the user pasted


def fire(host: str) -> None:
    """Reply to the payload on stdin, and end the process."""
    try:
        firing = _Firing(host)
        # In a thread, so that a locked ledger or a pipe that never closes can be walked away from.
        worker = threading.Thread(target=firing.answer, daemon=True)
        worker.start()
        worker.join(DEADLINE)
        gave_up = f"it gave up after {DEADLINE} seconds" if worker.is_alive() else None
        _record(firing.call, gave_up or firing.failure)
        os.write(1, reply(firing.call.host, firing.call.event, firing.text).encode())
    finally:
        os._exit(0)


def firing_note(host: str, event: str) -> str:
    """The name of the note of when a host last sent an event."""
    return f"fired-{host}" if event == SESSION_START else f"fired-{host}-{event}"


class _Firing:
    def __init__(self, host: str) -> None:
        self.call = Call(host, {})
        self.text = ""
        self.failure: str | None = None

    def answer(self) -> None:
        try:
            self.call = Call(self.call.host, _payload())
            self.text = _text_for(self.call)
        except Exception as error:
            self.failure = str(error) or type(error).__name__


def _text_for(call: Call) -> str:
    if not call.folder:
        raise ValueError("the payload names no folder that exists")
    if call.host not in CALLERS:
        raise ValueError(f"there is no host named {call.host[:40]!r}")
    if call.event not in EVENTS:
        raise ValueError(f"the event is {call.event[:40]!r}; the hook is for {', '.join(EVENTS)}")
    return EVENTS[call.event](call)


def _record(call: Call, failure: str | None) -> None:
    notes = Notes(project_root(call.folder or "."))
    if call.is_self_test:
        notes.write("rehearsed", failure=failure)
        return
    host = call.host if call.host in CALLERS else "unknown"
    if call.event in EVENTS:
        notes.write(firing_note(host, call.event), failure=failure)
    if failure:
        notes.write("failed", host=host, failure=failure)


def _payload() -> dict[str, object]:
    data = b"" if sys.stdin.isatty() else sys.stdin.buffer.read(LARGEST_PAYLOAD + 1)
    if len(data) > LARGEST_PAYLOAD:
        raise ValueError(f"the payload is over {LARGEST_PAYLOAD:,} bytes")
    try:
        payload = json.loads(data)
    except ValueError as error:
        raise ValueError(f"the payload is not JSON: {error}") from None
    if not isinstance(payload, dict):
        raise ValueError("the payload is not a JSON object")
    return payload
