"""Calling the installed command line as each host would, since installed does not mean armed."""

import json
import subprocess
import time
from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct

from retest.hosts.hook import briefing
from retest.hosts.hook.events import (
    CURSOR,
    IN_CURSOR,
    SELF_TEST,
    SESSION_START,
    STOP,
    TURN_START,
    reply,
)
from retest.hosts.hook.firing import DEADLINE, EVENTS, firing_note
from retest.hosts.hook.notes import Notes
from retest.hosts.hook.settings import PROGRAM, HostSettings, command_for, this_program
from retest.model.output import masked

_FIELDS: dict[str, dict[str, object]] = {
    SESSION_START: {"source": "startup"},
    TURN_START: {"prompt": ""},
    STOP: {"stop_hook_active": False, "last_assistant_message": ""},
}
_FIELDS_IN_CURSOR: dict[str, dict[str, object]] = {
    TURN_START: {"prompt": "", "attachments": []},
    STOP: {"status": "completed", "loop_count": 0},
}


class EventTest(Struct, frozen=True, kw_only=True):
    event: str
    command: str | None  # None if the hook is not installed for it
    fault: str | None
    last_fired: datetime | None


class SelfTest(Struct, frozen=True, kw_only=True):
    host: str
    file: str
    command: str | None  # None if the hook is not installed
    fault: str | None = None  # the first of any event
    context: str = ""  # what the agent would be told
    last_fired: datetime | None = None
    events: list[EventTest] = []


class Failure(Struct, frozen=True):
    time: datetime
    host: str
    cause: str


def run_self_tests(root: Path, host: str) -> list[SelfTest]:
    """One for the host, and one for each other that runs its hooks."""
    settings = HostSettings(root, host)
    callers = (host, CURSOR) if host == "claude-code" and settings.command else (host,)
    self_tests = []
    for caller in callers:
        events = [_test(root, host, caller, each, settings.command_at(each)) for each in EVENTS]
        fault = next((each.fault for each in events if each.fault), None)
        briefs = settings.command_at(SESSION_START) and not fault
        self_tests.append(
            SelfTest(
                host=caller,
                file=settings.name,
                command=settings.command,
                fault=fault,
                context=briefing.current(str(root)) if briefs else "",
                last_fired=max(filter(None, (each.last_fired for each in events)), default=None),
                events=events,
            )
        )
    return self_tests


def last_failure(root: Path) -> Failure | None:
    note = Notes(str(root)).read("failed")
    when = _time_of(note)
    return Failure(when, str(note.get("host")), masked(str(note.get("failure")))) if when else None


def payload(host: str, event: str, root: Path) -> dict[str, object]:
    """What a host sends at an event."""
    if host == CURSOR:
        return {
            "hook_event_name": IN_CURSOR[event],
            "conversation_id": SELF_TEST,
            "generation_id": SELF_TEST,
            "cursor_version": "0.0.0",
            "workspace_roots": [str(root)],
            "transcript_path": None,
            **_FIELDS_IN_CURSOR.get(event, {}),
        }
    common = {"hook_event_name": event, "session_id": SELF_TEST, "cwd": str(root), **_FIELDS[event]}
    if host == "codex":
        own = {"transcript_path": None, "model": "none", "permission_mode": "default"}
        return {**common, **own}
    return {**common, "transcript_path": str(root / f"{SELF_TEST}.jsonl")}


def _test(root: Path, host: str, caller: str, event: str, command: str | None) -> EventTest:
    return EventTest(
        event=event,
        command=command,
        fault=_fault(root, host, caller, event, command) if command else None,
        last_fired=_time_of(Notes(str(root)).read(firing_note(caller, event))),
    )


def _fault(root: Path, host: str, caller: str, event: str, command: str) -> str | None:
    # Settings arrive by `git pull`, so only a line that we would have written is run.
    if command not in (command_for(host, program) for program in (PROGRAM, this_program())):
        remedy = f"run `retest hook install {host}`"
        return f"its command line is not this retest's, and so was not run; {remedy}"
    start = time.time()
    try:
        done = subprocess.run(
            ["sh", "-c", command],
            input=json.dumps(payload(caller, event, root)),
            cwd=root,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=DEADLINE + 2,
        )
    except subprocess.TimeoutExpired:
        return f"it gave no reply in {DEADLINE + 2} seconds"
    notes = Notes(str(root))
    note = notes.read("rehearsed")
    if note.get("time", 0) < start:
        said = masked(done.stderr).strip().rpartition("\n")[2]
        return f"it did not run: {said}" if said else f"it can't keep its records in {notes.folder}"
    if note.get("failure"):
        return masked(str(note["failure"]))
    text = briefing.current(str(root)) if event == SESSION_START else ""
    if done.stdout != reply(caller, event, text):
        return f"its reply is not one that the host takes: {masked(done.stdout)[:200]!r}"
    return None


def _time_of(note: dict[str, object]) -> datetime | None:
    seconds = note.get("time")
    return datetime.fromtimestamp(seconds, UTC) if isinstance(seconds, float) else None
