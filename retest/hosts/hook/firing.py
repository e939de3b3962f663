"""Answering a host. Whatever happens it exits 0, in time, with a reply that the host accepts."""

import json
import os
import sys
import threading

from retest.hosts.hook import briefing
from retest.hosts.hook.notes import Notes
from retest.system.root import project_root

EVENT = "SessionStart"
CURSOR = "cursor"
# Not read from `settings`, which imports too much for a hook to wait on.
CALLERS = ("claude-code", "codex", CURSOR)
SELF_TEST = "retest-hook-check"  # the session id of a payload that no host sent
DEADLINE = 8  # seconds
LARGEST_PAYLOAD = 2**20


def fire(host: str) -> None:
    """Reply to the payload on stdin, and end the process."""
    try:
        call = _Call(host)
        # In a thread, so that a locked ledger or a pipe that never closes can be walked away from.
        worker = threading.Thread(target=call.answer, daemon=True)
        worker.start()
        worker.join(DEADLINE)
        call.record(f"it gave up after {DEADLINE} seconds" if worker.is_alive() else call.failure)
        os.write(1, reply(call.host, call.text).encode())
    finally:
        os._exit(0)


def reply(host: str, text: str) -> str:
    """No one reply suits all: Codex rejects unknown keys, and Cursor empty output."""
    if host == CURSOR:
        return json.dumps({"additional_context": text} if text else {}) + "\n"
    output = {"hookEventName": EVENT, "additionalContext": text}
    return json.dumps({"hookSpecificOutput": output}) + "\n" if text else ""


class _Call:
    def __init__(self, host: str) -> None:
        self.host = host
        self.text = ""
        self.failure: str | None = None
        self._folder = "."
        self._is_self_test = False

    def answer(self) -> None:
        try:
            self._read(_payload())
            self.text = briefing.current(project_root(self._folder))
        except Exception as error:
            self.failure = str(error) or type(error).__name__

    def record(self, failure: str | None) -> None:
        notes = Notes(project_root(self._folder))
        host = self.host if self.host in CALLERS else "unknown"
        notes.write("rehearsed" if self._is_self_test else f"fired-{host}", failure=failure)
        if failure and not self._is_self_test:
            notes.write("failed", host=host, failure=failure)

    def _read(self, payload: dict[str, object]) -> None:
        # Cursor runs Claude Code's hooks too, and not always in the project.
        if "cursor_version" in payload:
            self.host = CURSOR
        self._is_self_test = SELF_TEST in (
            payload.get("session_id"),
            payload.get("conversation_id"),
        )
        match payload:
            case {"cwd": str(folder)} if os.path.isdir(folder):
                self._folder = folder
            case {"workspace_roots": [str(folder), *_]} if os.path.isdir(folder):
                self._folder = folder
            case _:
                raise ValueError("the payload names no folder that exists")
        if self.host not in CALLERS:
            raise ValueError(f"there is no host named {self.host[:40]!r}")
        event = str(payload.get("hook_event_name"))
        if event.lower() != EVENT.lower():
            raise ValueError(f"the event is {event[:40]!r}, and the hook is for {EVENT}")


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
