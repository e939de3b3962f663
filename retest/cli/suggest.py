"""`retest suggest`."""

import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from retest.cli.options import complete_id, here, json_option, source_option
from retest.cli.results import Printer
from retest.cli.terminal import dim, paragraph, print_json, say, width
from retest.config.editing import entry_text
from retest.config.guards import sound_guards
from retest.model.guard import guards_in_words
from retest.model.units import counted
from retest.operations import suggest as suggesting
from retest.operations.suggest import Suggestion


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1, shell_complete=complete_id)
@click.option("--accept", is_flag=True, help="Write the entries for these ids to retest.toml.")
@source_option
@json_option
def suggest(ids: tuple[str, ...], accept: bool, sources: tuple[Path, ...], as_json: bool) -> None:
    """Offer checks and guards for the rules that have none written. Nothing is run.

    An entry holds the check derived from the rule, an obey/violate pair for a "use X, not Y" rule,
    or both. Sweeps run a derived check anyway; accepting it fixes it in place, for you to edit.
    A pair runs only once you have accepted it.

    An entry also holds a guard, if the rule plainly names an act or an agent has proposed one.
    Accepting the entry arms the guard.

    \b
    Examples:
      retest suggest                     print every entry, as TOML
      retest suggest --accept use-pnpm   write one to retest.toml
    """
    done = suggesting.suggest(here(sources), ids, accept, Printer())
    suggestions = done.suggestions
    for cause in done.left_out:
        paragraph(f"Left out: {cause}.", err=True)
    if as_json:
        print_json({"suggestions": suggestions, "accepted": accept})
    elif accept:
        for each in suggestions:
            paragraph(" ".join(_accepted(each)))
    else:
        _print(suggestions)


def _accepted(suggestion: Suggestion) -> Iterator[str]:
    yield f"Added {suggestion.id} to {suggestion.file}."
    if suggestion.entry.keys() & {"holds_while", "violation"}:
        yield f"Try it with `retest run {suggestion.id}`."
    if guards := [*sound_guards(suggestion.entry.get("guard"))]:
        yield f"Its guard {guards_in_words(guards)}; `retest hook check` shows whether it is armed."


def _print(suggestions: Sequence[Suggestion]) -> None:
    """Valid TOML on stdout, so that it can be pasted or piped."""
    for each in suggestions:
        for line in textwrap.wrap(f"{each.why[0].upper()}{each.why[1:]}.", width() - 2):
            say(dim(f"# {line}"))
        for line in entry_text(each.id, each.entry).rstrip("\n").split("\n"):
            say(line)
        say()
    if suggestions:
        count = counted(len(suggestions), "suggestion")
        paragraph(f"{count}. Accept one with `retest suggest --accept ID`.", err=True)
    else:
        paragraph("Nothing to suggest. `retest add` takes a check of your own.", err=True)
