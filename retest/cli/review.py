"""`retest review`."""

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click

from retest.cli.decide import print_decided, print_where
from retest.cli.options import here, json_option, load_project, source_option
from retest.cli.story import print_decisions, print_evidence, print_rule
from retest.cli.terminal import bold, coloured, dim, paragraph, print_json, say, shortened, width
from retest.model.errors import RetestError
from retest.model.status import State, Status
from retest.model.units import counted
from retest.operations import decide
from retest.operations.decide.recording import Decided
from retest.operations.job import Location, Unread
from retest.operations.project import Project
from retest.reports.objects import status_object

_KEYS = {"c": "confirm (keep it)", "w": "withdraw", "s": "skip", "n": "note first", "q": "quit"}
_LONGEST_OWN_NOTE = 200


@click.command()
@source_option
@json_option
def review(sources: tuple[Path, ...], as_json: bool) -> None:
    """Walk through the rules that need review, oldest lapse first, and decide each with one key.

    The keys are c to confirm, w to withdraw, s to skip and q to quit. The lapse is recorded as
    the reason, unless you press n first and give your own. --json only lists the queue.

    \b
    Example:
      retest review
    """
    location, project = here(sources), load_project(sources)
    queue = _queue(project)
    if as_json:
        print_json(status_object(Unread.of(project), queue))
    elif not queue:
        say("Nothing needs review.")
    elif not sys.stdin.isatty():
        others = "`retest status --status needs-review`, then `retest confirm` or `withdraw`"
        raise RetestError(f"review needs a terminal; elsewhere use {others}")
    else:
        _print_summary(location, _walk(location))


def _queue(project: Project) -> list[State]:
    states = (s for s in project.states() if s.current and s.status is Status.NEEDS_REVIEW)
    return sorted(states, key=lambda state: sorted(lapse.since for lapse in state.lapses))


def _walk(location: Location) -> list[Decided]:
    decided: list[Decided] = []
    skipped: set[str] = set()
    while True:
        # Afresh for each rule, since a withdrawal moves every line below it.
        with location.reload() as project:
            queue = [state for state in _queue(project) if state.directive.id not in skipped]
            if not queue:
                return decided
            state, done = queue[0], len(decided) + len(skipped)
            _print_case(state, f"{done + 1} of {done + len(queue)}")
            key, note = _choice()
            if key == "q":
                return decided
            if key == "s":
                skipped.add(state.directive.id)
                continue
            try:
                decided.append(_decide(project, state, key, note or _own_note(state)))
            except RetestError as refusal:
                paragraph(coloured("false", f"Not done: {refusal}"))
            else:
                print_decided(decided[-1])


def _print_case(state: State, count: str) -> None:
    say()
    say(dim(f"-- {count} ".ljust(width(), "-")))
    print_rule(state)
    print_evidence(state)
    print_decisions(state)
    say()


def _choice() -> tuple[str, str]:
    """A key that settles the rule, and the note that was typed before it, if any."""
    note = ""
    while True:
        say(*(part for key, does in _KEYS.items() for part in ("  ", bold(f"[{key}]"), f" {does}")))
        key = _key()
        if key != "n":
            say()
            return key, note
        note = click.prompt("  Why", default="", show_default=False).strip()


def _key() -> str:
    while True:
        try:
            # An arrow key arrives whole, as "\x1b[C", and so is never taken for a letter.
            key = click.getchar().lower()
        except EOFError:
            return "q"
        if key in _KEYS or not key:  # nothing comes from a terminal that has closed
            return key or "q"


def _decide(project: Project, state: State, key: str, note: str) -> Decided:
    if key == "w":
        return decide.withdraw(project, state, note)
    # To keep a rule that was withdrawn is to reinstate it. Any lapse of its then comes up next.
    return (decide.reinstate if state.retired else decide.confirm)(project, state, note)


def _own_note(state: State) -> str:
    return shortened(f"In review, on seeing: {state.detail}", _LONGEST_OWN_NOTE)


def _print_summary(location: Location, decided: Sequence[Decided]) -> None:
    with location.reload() as after:
        left = len(_queue(after))
    counts = Counter(each.decision.action.done for each in decided)
    made = ", ".join(f"{count} {done}" for done, count in counts.items())
    say()
    paragraph(
        (f"{counted(len(decided), 'decision')}: {made}. " if decided else "No decisions. ")
        + (f"{counted(left, 'rule')} left to review." if left else "Nothing is left to review.")
    )
    print_where(decided)
