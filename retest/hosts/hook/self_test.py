"""Calling the installed command line as each host would, since installed does not mean armed."""

import json
import subprocess
import time
from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct

from retest.hosts.hook import briefing
from retest.hosts.hook.firing import CURSOR, DEADLINE, EVENT, SELF_TEST, reply
from retest.hosts.hook.notes import Notes
from retest.hosts.hook.settings import PROGRAM, HostSettings, command_for, this_program
from retest.model.output import masked


class SelfTest(Struct, frozen=True, kw_only=True):
    host: str
    file: str
    command: str | None  # None if the hook is not installed
    fault: str | None = None
    context: str = ""  # what the agent would be told
    last_fired: datetime | None = None


class Failure(Struct, frozen=True):
    time: datetime
    host: str
    cause: str


def run_self_tests(root: Path, host: str) -> list[SelfTest]:
    """One for the host, and one for each other that runs its hooks."""
    settings, notes = HostSettings(root, host), Notes(str(root))
    callers = (host, CURSOR) if host == "claude-code" and settings.command else (host,)
    self_tests = []
    for caller in callers:
        fault = _fault(root, host, caller, settings.command) if settings.command else None
        self_tests.append(
            SelfTest(
                host=caller,
                file=settings.name,
                command=settings.command,
                fault=fault,
                context=briefing.current(str(root)) if settings.command and not fault else "",
                last_fired=_time_of(notes.read(f"fired-{caller}")),
            )
        )
    return self_tests


def last_failure(root: Path) -> Failure | None:
    note = Notes(str(root)).read("failed")
    when = _time_of(note)
    return Failure(when, str(note.get("host")), masked(str(note.get("failure")))) if when else None


def payload(host: str, root: Path) -> dict[str, object]:
    """What a host sends as a session starts."""
    if host == CURSOR:
        return {
            "hook_event_name": "sessionStart",
            "conversation_id": SELF_TEST,
            "generation_id": SELF_TEST,
            "cursor_version": "0.0.0",
            "workspace_roots": [str(root)],
            "transcript_path": None,
        }
    start = {"hook_event_name": EVENT, "source": "startup", "session_id": SELF_TEST}
    if host == "codex":
        own = {"transcript_path": None, "model": "none", "permission_mode": "default"}
        return {**start, "cwd": str(root), **own}
    return {**start, "cwd": str(root), "transcript_path": str(root / f"{SELF_TEST}.jsonl")}


def _fault(root: Path, host: str, caller: str, command: str) -> str | None:
    # Settings arrive by `git pull`, so only a line that we would have written is run.
    if command not in (command_for(host, program) for program in (PROGRAM, this_program())):
        remedy = f"run `retest hook install {host}`"
        return f"its command line is not this retest's, and so was not run; {remedy}"
    start = time.time()
    try:
        done = subprocess.run(
            ["sh", "-c", command],
            input=json.dumps(payload(caller, root)),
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
    if done.stdout != reply(caller, briefing.current(str(root))):
        return f"its reply is not one that the host takes: {masked(done.stdout)[:200]!r}"
    return None


def _time_of(note: dict[str, object]) -> datetime | None:
    seconds = note.get("time")
    return datetime.fromtimestamp(seconds, UTC) if isinstance(seconds, float) else None
