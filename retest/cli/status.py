"""`retest status`."""

from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, time
from enum import StrEnum
from pathlib import Path
from typing import Any

import click

from retest.cli.findings import print_findings
from retest.cli.options import here, json_option, source_option
from retest.cli.results import Printer, print_losses, print_notes
from retest.cli.terminal import (
    coloured,
    dim,
    from_home,
    paragraph,
    print_json,
    say,
    shortened,
    width,
)
from retest.instructions.forms import is_on_demand
from retest.model.directive import Kind
from retest.model.errors import RetestError, StorageError
from retest.model.finding import Result
from retest.model.status import Standing, State, Status
from retest.model.units import DAY, counted
from retest.operations import status as looking
from retest.operations.overdue import Overdue
from retest.probes.issue import asks_a_forge
from retest.reports.objects import finding_object, losses_object, status_object
from retest.reports.wording import (
    DISPLAY_ORDER,
    ago,
    authorship,
    decision_in_words,
    live_guards,
    minute,
    tally,
)
from retest.system.stamps import now

_EXPLAINED = (Status.NEEDS_REVIEW, Status.INCONCLUSIVE, Status.KEPT)
_LONGEST_ALIGNED_ID = 34
_MOST_PREFERENCES = 10  # there are often hundreds, which would scroll all else off the screen
_NEXT_STEP = {
    Status.NEEDS_REVIEW: "`retest review` walks through those that need review.",
    Status.UNTESTED: "`retest sweep` tests those never tested.",
    Status.NO_CHECK: "`retest author` has your agent write checks; `retest add` takes your own.",
}


def _past_moment(_: click.Context, __: click.Parameter, typed: str | None) -> datetime | None:
    """A date alone means the end of that day. A time that has not come yet is the present."""
    if typed is None:
        return None
    try:
        try:
            moment = datetime.combine(date.fromisoformat(typed), time.max)
        except ValueError:
            moment = datetime.fromisoformat(typed)
        moment = moment.astimezone().astimezone(UTC)
    except (ValueError, OverflowError, OSError):
        forms = "write it like 2026-03-31, or 2026-03-31T14:00"
        raise click.BadParameter(f'"{typed[:100]}" is not a date; {forms}') from None
    return moment if moment < now() else None


def _filter_option(flag: str, name: str, values: type[StrEnum]) -> Callable[[Any], Any]:
    return click.option(
        flag,
        name,
        multiple=True,
        metavar=values.__name__.upper(),
        type=click.Choice([each.value for each in values]),
        help=f"Only these; repeatable. One of {', '.join(values)}.",
    )


@click.command()
@click.option("--all", "everything", is_flag=True, help="Every rule, withdrawn and superseded too.")
@click.option("--as-of", metavar="DATE", callback=_past_moment, help="What was believed then.")
@_filter_option("--status", "statuses", Status)
@_filter_option("--kind", "kinds", Kind)
@source_option
@json_option
def status(
    everything: bool,
    as_of: datetime | None,
    statuses: tuple[str, ...],
    kinds: tuple[str, ...],
    sources: tuple[Path, ...],
    as_json: bool,
) -> None:
    """List the rules and what is believed of each. Nothing is run.

    \b
    Examples:
      retest status
      retest status --status needs-review --kind violation
      retest status --all --as-of 2026-03-31
      retest status --source ~/.claude/CLAUDE.md --json
    """
    try:
        done = looking.status(here(sources), as_of, Printer())
    except StorageError as error:
        raise RetestError(str(error)) from None  # `status` exits 0 or 2
    listed = [
        state
        for state in done.states
        if (everything or state.current)
        and (not statuses or state.status in statuses)
        and (not kinds or state.directive.kind in kinds)
    ]
    if as_json:
        warnings = {"sweeps_overdue": done.late} | losses_object(done.losses)
        more = {"as_of": as_of, "false_claims": list(map(finding_object, done.false_in_notes))}
        print_json(status_object(done.unread, listed) | more | warnings)
    else:
        _print_states(listed, as_of, brief=not (everything or statuses or kinds))
        if done.false_in_notes and not (statuses or kinds):
            print_findings(Result.FALSE, "False claims in personal notes", done.false_in_notes)
            say()
        _print_summary(done.states, listed, as_of)
        if done.false_when_swept:
            count = counted(done.false_when_swept, "false claim")
            paragraph(dim(f"The last sweep found {count}; see `retest audit`."))
        print_notes(done.unread)
        print_losses(done.losses)
        if done.late:
            paragraph(coloured(Status.INCONCLUSIVE, _warning(done.late)))
        if not as_of:
            _warn_if_unarmed(sum(len(live_guards(state)) for state in done.states))
    raise SystemExit(done.exit_code)


def _warn_if_unarmed(guards: int) -> None:
    if not guards:
        return
    from retest.hosts.hook.install.installed import is_installed_whole

    if not is_installed_whole(here().root):
        warning = f"No hook arms this project's {counted(guards, 'guard')}"
        paragraph(coloured(Status.INCONCLUSIVE, f"{warning}; `retest hook check` says why."))


def _print_states(states: Sequence[State], as_of: datetime | None, brief: bool) -> None:
    headings = {each: each.label for each in DISPLAY_ORDER} | {e: e.value for e in Standing}
    for key, heading in headings.items():
        group = [s for s in states if (s.status if s.current else s.standing) is key]
        if not group:
            continue
        say(coloured(key, f"{heading.capitalize()} ({len(group):,})"))
        shown = _briefly(key, group) if brief else group
        id_width = min(max(len(state.directive.id) for state in shown), _LONGEST_ALIGNED_ID)
        for state in shown:
            _print_state(state, id_width, as_of)
        if more := len(group) - len(shown):
            say(dim(f"  and {more:,} more; `retest status --all` lists them"))
        say()


def _briefly(key: Status | Standing, group: list[State]) -> list[State]:
    """Skills and commands, too, can have hundreds of rules of which nothing is known."""
    if key is Status.PREFERENCE:
        return group[:_MOST_PREFERENCES]
    if key not in (Status.NO_CHECK, Status.UNVERIFIABLE):
        return group
    return [
        state
        for place, state in enumerate(group)
        if place < _MOST_PREFERENCES
        or not (state.directive.source and is_on_demand(state.directive.source.path))
    ]


def _print_state(state: State, id_width: int, as_of: datetime | None) -> None:
    start = f"  {state.directive.id:{id_width}}  "
    say(start, shortened(state.directive.wording, max(width() - len(start), 20)))
    if facts := _facts(state, as_of):
        paragraph(dim(facts), indent=6)
    if state.decision and not state.current:
        paragraph(state.decision.note, indent=6)
    elif state.detail and (state.status in _EXPLAINED or state.directive.trouble):
        paragraph(state.detail, indent=6)


def _facts(state: State, as_of: datetime | None) -> str:
    when = minute if as_of else ago
    facts = ["claim"] if state.directive.is_claim else []
    if live_guards(state):
        facts.append("guarded")
    if state.directive.file:
        facts.append(state.directive.file.path)
    elif (state.status in _EXPLAINED or state.retired) and state.directive.source:
        facts.append(from_home(str(state.directive.source)))
    if state.lapses:
        facts.append(f"lapse first seen {when(min(lapse.since for lapse in state.lapses))}")
    elif state.last_tested:
        facts.append(f"tested {when(state.last_tested)}")
    if state.disputed:
        facts.append("machines disagree")
    if state.status is Status.HOLDING and state.current:
        facts.append("check seen to fail" if state.seen_to_fail else "check never seen to fail")
    facts += filter(None, [authorship(state)])
    if state.decision:
        facts.append(f"{decision_in_words(state.decision)} {when(state.decision.time)}")
    return "; ".join(facts)


def _print_summary(
    states: Sequence[State], listed: Sequence[State], as_of: datetime | None
) -> None:
    current = [state for state in states if state.current]
    if not states:
        paragraph("No rules were found in AGENTS.md, CLAUDE.md, retest.toml or the like.")
        return
    paragraph(f"{tally(current)}.")
    if filtered := len(current) - sum(state.current for state in listed):
        paragraph(f"The filters leave out {filtered:,} of them.")
    if retired := len(states) - len(current):
        hint = "" if any(not state.current for state in listed) else "; --all lists those"
        paragraph(f"{counted(retired, 'other rule')} withdrawn or superseded{hint}.")
    present = {state.status for state in current}
    if as_of:
        known = f"This is from the evidence and decisions up to {minute(as_of)}"
        if not all(state.directive.file for state in states):  # the memory tool keeps its texts
            known += ", for the rules that are known today, as they are worded today"
        paragraph(dim(f"{known}."))
    elif step := next((step for status, step in _NEXT_STEP.items() if status in present), None):
        paragraph(dim(step))
        if any(s.status is Status.UNTESTED and asks_a_forge(s.directive) for s in current):
            paragraph(dim("Those that wait on an issue need `retest sweep --online`."))


def _warning(late: Overdue) -> str:
    days = round(late.usual_seconds / DAY)
    return (
        f"Sweeps seem to have stopped: they came {'daily' if days < 2 else f'every {days} days'}, "
        f"and the last was at {minute(late.last_sweep)}. Check the schedule, or import from it."
    )
