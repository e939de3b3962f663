"""`retest confirm`, `amend`, `withdraw`, `reinstate` and `supersede`."""

import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from retest.cli.add import entry_keys, print_warnings
from retest.cli.options import (
    complete_id,
    here,
    id_argument,
    json_option,
    source_option,
)
from retest.cli.results import Printer
from retest.cli.terminal import (
    Styled,
    bold,
    dim,
    paragraph,
    print_json,
    say,
    shortened,
    table,
    visible,
)
from retest.model.decision import Action
from retest.model.status import Standing, State, Status
from retest.model.units import counted
from retest.operations.decide import DecisionResult, decide
from retest.operations.decide.edits import Edit, diff_of
from retest.operations.decide.recording import Decided
from retest.operations.decide.twins import Twin
from retest.reports.objects import decision_object, directive_object
from retest.store.decisions import SHARED

_DIFF_STYLES = {"-": "red", "+": "green", "@": "dim"}


def _shared_parameters(function: Callable[..., None]) -> Callable[..., None]:
    why = "Why. Required; a terminal asks for it if it is left out."
    note_option = click.option("--note", "-m", metavar="TEXT", help=why)
    return id_argument(note_option(source_option(json_option(function))))


@click.command()
@_shared_parameters
def confirm(id: str, note: str | None, sources: tuple[Path, ...], as_json: bool) -> None:
    """Keep a rule, whatever the evidence so far.

    This answers the lapses that it has now, in every clone and in CI. A lapse after the check has
    held again is new, and needs review.

    \b
    Example:
      retest confirm use-venv --note "CI images still lack it"
    """
    _decide(Action.CONFIRM, id, note, sources, as_json)


@click.command()
@click.option("--text", metavar="TEXT", help="The new words, with no bullet.")
@click.option(
    "--holds-while", metavar="PROBE", multiple=True, help="A new condition, vetted as `add` does."
)
@click.option("--lapses-after", metavar="CMD", help="A change that must make the check lapse.")
@_shared_parameters
def amend(
    id: str,
    text: str | None,
    note: str | None,
    sources: tuple[Path, ...],
    as_json: bool,
    **typed: Any,
) -> None:
    """Reword a rule or a claim in its file, and show the diff.

    TEXT replaces the words that `retest show` gives for it. Its id, entry, check and history
    follow, and `retest reinstate` undoes it. New words alone never turn a failing check green.

    \b
    Example:
      retest amend locales --text "There are 8 locales" --note "Welsh was added" \\
        --holds-while '{ names = "src/locales/*.json", count = 8 }'
    """
    check = entry_keys(here().root, typed)
    if text is None and not check:
        raise click.UsageError("Missing option '--text': give the new words, or a new check.")
    _decide(Action.AMEND, id, note, sources, as_json, text=text, check=check)


@click.command()
@_shared_parameters
def withdraw(id: str, note: str | None, sources: tuple[Path, ...], as_json: bool) -> None:
    """Take a rule out of its instruction file, and show the diff.

    Its text, check and history are kept, so it can still be run by hand, or reinstated.

    \b
    Example:
      retest withdraw use-venv --note "the system Python has it now"
    """
    _decide(Action.WITHDRAW, id, note, sources, as_json)


@click.command()
@_shared_parameters
def reinstate(id: str, note: str | None, sources: tuple[Path, ...], as_json: bool) -> None:
    """Undo `withdraw`, `supersede` or the latest `amend`, putting the same bytes back.

    \b
    Example:
      retest reinstate use-venv --note "it broke again on macOS"
    """
    _decide(Action.REINSTATE, id, note, sources, as_json)


@click.command()
@click.option("--by", required=True, metavar="ID", shell_complete=complete_id, help="The new rule.")
@_shared_parameters
def supersede(id: str, by: str, note: str | None, sources: tuple[Path, ...], as_json: bool) -> None:
    """Record that another rule replaces this one, which leaves sweeps. No file is edited.

    \b
    Example:
      retest supersede use-venv --by use-uv --note "uv manages the venv"
    """
    _decide(Action.SUPERSEDE, id, note, sources, as_json, by)


def print_diff(edits: Sequence[Edit]) -> None:
    for edit in edits:
        for number, line in enumerate(edit.diff()):
            style = "bold" if number < 2 else _DIFF_STYLES.get(line[0])
            # The text may be an agent's, or have come by `git pull`, so nothing in it may hide.
            shown = visible(line.expandtabs(4))
            say(Styled(shown, style) if style else shown)
        say()


def print_decided(done: DecisionResult) -> None:
    decided, decision = done.decided, done.decided.decision
    print_diff(decided.edits)
    by = f" by {decision.by}" if decision.by else ""
    say(bold(decision.directive), f" is {decision.action.done}{by}.")
    if decided.along:
        ids = ", ".join(each.directive for each in decided.along)
        paragraph(f"So {'are' if decided.along[1:] else 'is'} {ids}, on the same line.")
    if decided.verdict:
        print_warnings(decided.verdict)
    for line in _warnings(done):
        paragraph(line)
    if decision.action is Action.AMEND and done.state:
        paragraph(_after_amending(done.state))
    print_twins(decided.twins)


def print_twins(twins: Sequence[Twin]) -> None:
    if twins:
        paragraph("The same is said elsewhere, and may need the same mending:")
        table([(str(twin.source), shortened(twin.text, 200)) for twin in twins], indent=2)


def print_where(decided: Sequence[Decided]) -> None:
    """Where decisions went, and what to commit."""
    if personal := next((each for each in decided if not each.is_shared), None):
        paragraph(dim(f"Personal, so kept out of git, in {personal.recorded_in[0]}."))
    shared = [each for each in decided if each.is_shared]
    if any(each.is_ignored for each in shared):
        paragraph(f"git ignores {SHARED}, so no other clone will see it; take it off the list.")
    elif shared:
        edited = dict.fromkeys(edit.path for each in shared for edit in each.edits)
        paragraph(dim(f"To share this, commit {', '.join([*edited, '.retest/'])}"))


def _ask_why() -> str:
    if not sys.stdin.isatty():
        raise click.UsageError("Missing option '--note': a decision is recorded with its reason.")
    return str(click.prompt("Why", err=True))


def _decide(
    action: Action,
    id: str,
    note: str | None,
    sources: Sequence[Path],
    as_json: bool,
    by: str | None = None,
    **amendment: Any,
) -> None:
    why = _ask_why if note is None else note
    done = decide(here(sources), action, id, why, by, Printer(), **amendment)
    decided, state = done.decided, done.state
    if as_json:
        verdict = decided.verdict
        print_json(
            {
                "decision": decision_object(decided.decision),
                "directive": directive_object(state) if state else None,
                "diff": diff_of(decided.edits),
                "recorded_in": decided.recorded_in,
                "along": [each.directive for each in decided.along],
                "twins": decided.twins,
                "warnings": [*(verdict.warnings if verdict else ()), *_warnings(done)],
                "draft": verdict.as_json() if verdict else None,
            }
        )
        return
    print_decided(done)
    for line in _consequences(decided, state) if state else ():
        paragraph(line)
    print_where([decided])


def _warnings(done: DecisionResult) -> list[str]:
    remedy = "`retest amend` it to words that are there, or withdraw it"
    broken = [f"{each.id} can't be tested now: {each.trouble}. {remedy}." for each in done.broken]
    return [*done.decided.remarks, *broken]


def _after_amending(state: State) -> str:
    directive = state.directive
    if state.status is Status.NEEDS_REVIEW:
        again = f"`retest run {directive.id}` tests it again"
        remedy = f" `retest amend --holds-while` corrects its check, and {again}."
        only_claims = all(lapse.evidence.claim for lapse in state.lapses)
        return f"It still needs review: {state.detail}." + ("" if only_claims else remedy)
    derived = " Its check is derived from its words." if directive.recipe else ""
    test = f" `retest run {directive.id}` tests it." if state.status is Status.UNTESTED else ""
    return f"Its status: {state.status.label}.{derived}{test} `retest reinstate` undoes this."


def _consequences(decided: Decided, state: State) -> Iterator[str]:
    decision, directive = decided.decision, state.directive
    if decision.action is Action.AMEND:
        return
    if decision.action is Action.CONFIRM:
        if decision.claims:
            yield f"That answers {counted(len(decision.claims), 'false claim')} in it."
        if decision.fingerprints and decision.held_on:
            yield (
                "Its check holds here, so its next lapse here will need review. On any other "
                "machine, such as CI, a lapse counts as kept until the check has held there again."
            )
        elif decision.fingerprints:
            yield "Until its check has held again, a lapse counts as kept."
        elif directive.testable:
            yield "Its check holds, so its next lapse will need review."
    elif state.retired and directive.source:
        yield f"Agents can still read it at {directive.source}; `retest withdraw` takes that out."
    elif state.standing is Standing.WITHDRAWN:
        yield ("" if decided.edits else "It was in no file. ") + "`retest reinstate` undoes this."
    elif state.awaits_review:
        yield "Its lapse is still open, so it needs review; `retest confirm` keeps it anyway."
