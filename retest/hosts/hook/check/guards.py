"""Firing each guard through a host's command line, with an input that it should stop."""

from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from retest.hosts.guards.acts import Act
from retest.hosts.guards.examples import example_for
from retest.hosts.hook.adapters import ADAPTERS
from retest.hosts.hook.check.calling import CommandLine, HookAnswer, NoAnswer
from retest.hosts.hook.check.payloads import Payloads
from retest.hosts.hook.events import AFTER_MESSAGE, AFTER_TOOL, BEFORE_TOOL, STOP, TURN_START
from retest.hosts.hook.install.hosts import HOSTS
from retest.hosts.hook.install.installed import Installation
from retest.model.directive import Directive
from retest.model.errors import CannotTell
from retest.model.guard import Guard, Response
from retest.model.output import masked


class GuardOutcome(StrEnum):
    FIRED = "fired"
    MISSED = "missed"
    UNTRIED = "untried"


class GuardResult(Struct, frozen=True, kw_only=True):
    directive: str
    guard: dict[str, object]  # as it is written
    outcome: GuardOutcome
    why: str | None = None


class Example(NamedTuple):
    directive: str
    guard: Guard
    given: Act | str | None  # a call, or what the agent says

    def result(self, outcome: GuardOutcome, why: str | None = None) -> GuardResult:
        written = self.guard.written()
        return GuardResult(directive=self.directive, guard=written, outcome=outcome, why=why)


def examples_for(rules: Iterable[Directive], root: Path) -> list[Example]:
    return [Example(r.id, guard, _given(guard, root)) for r in rules for guard in r.guards]


def fire_guards(installed: Installation, examples: list[Example]) -> list[GuardResult]:
    """One result for each, in order."""
    payloads = Payloads(installed.host, installed.root)
    results: dict[int, GuardResult] = {}
    by_line: dict[CommandLine, dict[int, list[str]]] = {}
    for place, example in enumerate(examples):
        events = _events_for(example.guard, installed.host)
        if result := _without_sending(example, events, installed, payloads):
            results[place] = result
        else:
            wire = installed.wires[events[0]][0]
            by_line.setdefault(CommandLine(installed.root, wire.host, wire.command), {})[place] = (
                events
            )
    for line, steps in by_line.items():
        sent = [_payload(payloads, examples[at], event) for at in steps for event in steps[at]]
        try:
            answers = iter(line.answers(sent))
        except NoAnswer as cause:
            results |= {at: examples[at].result(GuardOutcome.MISSED, str(cause)) for at in steps}
            continue
        for at, events in steps.items():
            heard = {event: next(answers) for event in events}
            results[at] = _judged(examples[at], heard, payloads, ADAPTERS[installed.host].silence)
    return [results[place] for place in range(len(examples))]


def _given(guard: Guard, root: Path) -> Act | str | None:
    try:
        return example_for(guard, str(root))
    except CannotTell:  # its pattern ran out of time
        return None


def _events_for(guard: Guard, host: str) -> list[str]:
    """Those by which it fires and the agent hears of it."""
    events = [AFTER_MESSAGE] if guard.says else [BEFORE_TOOL]
    events += [STOP] if guard.is_for_turn_end else []
    if guard.action is Response.REMIND:
        takes = ADAPTERS[host].takes_context
        events += [TURN_START if guard.is_for_turn_end and TURN_START in takes else AFTER_TOOL]
    return [event for event in events if event in ADAPTERS[host].events]


def _without_sending(
    example: Example, events: list[str], installed: Installation, payloads: Payloads
) -> GuardResult | None:
    if missing := [ADAPTERS[installed.host].events[e] for e in events if e in installed.missing]:
        why = f"the hook is not installed for {missing[0]}; run {installed.remedy}"
        return example.result(GuardOutcome.MISSED, why)
    if example.given is None:
        return example.result(GuardOutcome.UNTRIED, "no input that fires it could be made up")
    if isinstance(example.given, Act) and not payloads.has_tool_for(example.given):
        why = (
            f"{HOSTS[installed.host].title} has no `{example.given.tool}` tool, and uses its shell"
        )
        return example.result(GuardOutcome.UNTRIED, why)
    return None


def _payload(payloads: Payloads, example: Example, event: str) -> dict[str, object]:
    if isinstance(example.given, Act):
        return payloads.at(event, act=example.given)
    return payloads.at(event, said=example.given or "")


def _judged(
    example: Example, heard: dict[str, HookAnswer], payloads: Payloads, silence: str
) -> GuardResult:
    guard = example.guard
    event = STOP if guard.is_for_turn_end else BEFORE_TOOL
    if example.directive in heard[event].fired:
        if guard.action is Response.REMIND:
            is_told = any(answer.reply != silence for answer in heard.values())
        else:
            is_told = payloads.is_refusal(event, heard[event].reply)
        if is_told:
            return example.result(GuardOutcome.FIRED)
        return example.result(GuardOutcome.MISSED, "the hook saw it, but did not tell the host")
    if guard.then and payloads.is_refusal(BEFORE_TOOL, heard[BEFORE_TOOL].reply):
        return example.result(
            GuardOutcome.UNTRIED, "another guard refuses the edit that was made up"
        )
    faults = (masked(fault) for answer in heard.values() for fault in answer.faults)
    return example.result(GuardOutcome.MISSED, next(faults, "the hook let its input through"))
