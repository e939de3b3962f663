"""Calling the installed command line as each host would, since installed does not mean armed."""

import json
from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct

from retest.hosts.guards.live import guarded_rules
from retest.hosts.hook.adapters import ADAPTERS
from retest.hosts.hook.cache.entries import Cache
from retest.hosts.hook.check.calling import CommandLine, HookAnswer, NoAnswer
from retest.hosts.hook.check.guards import (
    Example,
    GuardOutcome,
    GuardResult,
    examples_for,
    fire_guards,
)
from retest.hosts.hook.check.payloads import Payloads
from retest.hosts.hook.events import SESSION_START, Reply
from retest.hosts.hook.evidence import briefing
from retest.hosts.hook.firing import firing_note
from retest.hosts.hook.install.hosts import CLAUDE_CODE, CURSOR, HOSTS
from retest.hosts.hook.install.installed import Installation
from retest.model.output import masked
from retest.operations.job import Listener, Location


class EventResult(Struct, frozen=True, kw_only=True):
    event: str
    command: str | None  # None if the hook is not installed for it
    fault: str | None
    off: str | None  # why the host would not run it
    last_fired: datetime | None


class HostResult(Struct, frozen=True, kw_only=True):
    host: str
    file: str  # the first of `files`, or else where it would be installed
    files: list[str]
    command: str | None  # None if the hook is not installed
    fault: str | None  # the first of any event
    context: str  # what the agent would be told
    last_fired: datetime | None
    events: list[EventResult]
    guards: list[GuardResult]
    armed: bool  # the host would call it at every event, and no guard was missed
    fails: bool
    notes: list[str]

    @property
    def seems_unused(self) -> bool:
        """Whether it is listed only since it would run Claude Code's hook."""
        has_own = any(name.endswith(HOSTS[self.host].settings_file) for name in self.files)
        return self.host == CURSOR and not (has_own or self.last_fired)


class Failure(Struct, frozen=True):
    time: datetime
    host: str
    cause: str


def check_hosts(root: Path, host: str | None, listener: Listener) -> list[HostResult]:
    """For one host and any other that runs its hooks, or for all."""
    with Location(root).read(listener) as project:
        examples = examples_for(guarded_rules(project), root)
    names = [host, CURSOR] if host == CLAUDE_CODE else [host] if host else list(HOSTS)
    everywhere = (Installation(root, name) for name in names)
    return [
        _check_host(each, examples, is_wanted=bool(each.own) or each.host == host)
        for each in everywhere
        if each.files or host in (None, each.host)
    ]


def last_failure(root: Path) -> Failure | None:
    note = Cache(str(root)).read("failed")
    when = _time_of(note)
    return Failure(when, str(note.get("host")), masked(str(note.get("failure")))) if when else None


def _check_host(installed: Installation, examples: list[Example], is_wanted: bool) -> HostResult:
    """Nobody may be using a host that only runs another's hooks, so its guards fail nothing."""
    files, events = installed.files, _check_events(installed)
    fault = next((each.fault for each in events if each.fault), None)
    guards = fire_guards(installed, examples) if files else []
    is_missed = any(each.outcome is GuardOutcome.MISSED for each in guards)
    armed = installed.is_whole and not (fault or is_missed)
    briefs = installed.wires[SESSION_START] and not fault
    return HostResult(
        host=installed.host,
        file=files[0].name if files else HOSTS[installed.host].settings_file,
        files=[each.name for each in files],
        command=files[0].command if files else None,
        fault=fault,
        context=briefing.current(str(installed.root)) if briefs else "",
        last_fired=max(filter(None, (each.last_fired for each in events)), default=None),
        events=events,
        guards=guards,
        armed=armed,
        fails=bool(fault or (guards and is_wanted and not armed)),
        notes=_notes(installed, events),
    )


def _notes(installed: Installation, events: list[EventResult]) -> list[str]:
    offs = dict.fromkeys(each.off for each in events if each.off)
    notes = [f"Not armed: {why}." for why in offs]
    if installed.own and installed.missing:
        cause = "Events are missing, as in settings from an earlier release"
        notes.append(f"{cause}, so guards are not armed. {installed.remedy} adds them.")
    elif installed.files and installed.missing:
        notes.append(
            f"It runs Claude Code's hook. If you use it, {installed.remedy} arms it fully."
        )
    if installed.own and not offs and any(e.command and not e.last_fired for e in events):
        notes.append(HOSTS[installed.host].to_arm)
    return notes + installed.gaps


def _check_events(installed: Installation) -> list[EventResult]:
    by_line: dict[CommandLine, list[str]] = {}
    for event, wires in installed.wires.items():
        for line in dict.fromkeys(
            CommandLine(installed.root, each.host, each.command) for each in wires
        ):
            by_line.setdefault(line, []).append(event)
    faults = {line: _faults(line, installed.host, events) for line, events in by_line.items()}
    cache, results = Cache(str(installed.root)), []
    for event in installed.wires:
        tried = [(line.command, each[event]) for line, each in faults.items() if event in each]
        command, fault = min(tried, key=lambda each: not each[1], default=(None, None))
        off, fired = installed.off(event), _time_of(cache.read(firing_note(installed.host, event)))
        results.append(
            EventResult(event=event, command=command, fault=fault, off=off, last_fired=fired)
        )
    return results


def _faults(line: CommandLine, host: str, events: list[str]) -> dict[str, str | None]:
    """The first goes by itself, as from a host, and the rest go together."""
    payloads = Payloads(host, line.root)
    first, *rest = map(payloads.at, events)
    try:
        answers = [line.answer(first), *line.answers(rest)]
    except NoAnswer as cause:
        return dict.fromkeys(events, str(cause))
    return {e: _fault(line, host, e, answer) for e, answer in zip(events, answers, strict=True)}


def _fault(line: CommandLine, host: str, event: str, answer: HookAnswer) -> str | None:
    adapter, reply = ADAPTERS[host], answer.reply
    if answer.faults:
        return masked(answer.faults[0])
    if event == SESSION_START:
        is_right = reply == adapter.write(event, Reply(context=briefing.current(str(line.root))))
    else:  # a guard may fire on anything, even on nothing
        is_right = reply == adapter.silence or _is_one_object(reply)
    return (
        None if is_right else f"its reply is not one that the host takes: {masked(reply)[:200]!r}"
    )


def _is_one_object(reply: str) -> bool:
    try:
        return isinstance(json.loads(reply), dict)
    except ValueError:
        return False


def _time_of(note: dict[str, object]) -> datetime | None:
    seconds = note.get("time")
    return datetime.fromtimestamp(seconds, UTC) if isinstance(seconds, float) else None
