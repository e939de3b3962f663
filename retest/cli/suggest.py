"""`retest suggest`."""

import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
from msgspec import Struct
from msgspec.structs import replace

from retest.cli.options import complete_id, json_option, load_project, source_option
from retest.cli.terminal import dim, paragraph, print_json, say, width
from retest.config.editing import entry_text, save_entry
from retest.config.loading import LOCAL_FILE, SHARED_FILE
from retest.derive.derived.pairs import pair_for
from retest.model.directive import Directive, Kind
from retest.model.errors import RetestError
from retest.model.units import counted
from retest.operations.add.quoting import file_for, quoting_keys
from retest.operations.project import Project
from retest.store.folder import edit_lock

_PAIR_NOTE = "the two commands are guessed from its words, so read them before you accept"


class Suggestion(Struct, frozen=True):
    id: str
    why: str
    file: str
    entry: dict[str, Any]


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1, shell_complete=complete_id)
@click.option("--accept", is_flag=True, help="Write the entries for these ids to retest.toml.")
@source_option
@json_option
def suggest(ids: tuple[str, ...], accept: bool, sources: tuple[Path, ...], as_json: bool) -> None:
    """Offer entries for the rules that have no check written. Nothing is run.

    An entry holds the check derived from the rule, an obey/violate pair for a "use X, not Y" rule,
    or both. Sweeps run a derived check anyway; accepting it fixes it in place, for you to edit.
    A pair runs only once you have accepted it.

    \b
    Examples:
      retest suggest                     print every entry, as TOML
      retest suggest --accept use-pnpm   write one to retest.toml
    """
    if accept and not ids:
        raise RetestError("--accept needs the id of each entry; `retest suggest` lists them")
    project = load_project(sources)
    suggestions = _named(project, ids) if ids else _all(project)
    for each in suggestions if accept else ():
        with edit_lock(project.root):
            save_entry(project.root, each.id, each.entry, each.file)
    if as_json:
        print_json({"suggestions": suggestions, "accepted": accept})
    elif accept:
        for each in suggestions:
            paragraph(f"Added {each.id} to {each.file}. Try it with `retest run {each.id}`.")
    else:
        _print(suggestions)


def _all(project: Project) -> list[Suggestion]:
    suggestions = []
    for state in project.states():
        try:
            if not state.retired and (suggestion := _suggestion(project, state.directive)):
                suggestions.append(suggestion)
        except RetestError as error:
            paragraph(f"Left out: {error}.", err=True)
    return suggestions


def _named(project: Project, ids: Sequence[str]) -> list[Suggestion]:
    suggestions = {}
    for directive in map(project.find, ids):
        suggestion = _suggestion(project, directive)
        if suggestion is None:
            raise RetestError(f"nothing to suggest for {directive.id}: {_why_none(directive)}")
        suggestions[directive.id] = suggestion
    return list(suggestions.values())


def _suggestion(project: Project, directive: Directive) -> Suggestion | None:
    # An entry in a memory's front matter is left to its author.
    editable = directive.declared_in in (None, SHARED_FILE, LOCAL_FILE)
    if directive.guess is None or directive.trouble or not editable:
        return None
    check = replace(directive.check, violation=pair_for(directive))
    if not check:
        return None
    keys = {} if directive.declared_in else quoting_keys(project, directive)
    keys |= {"family": directive.family} if directive.family else {}
    reasons = (directive.recipe and directive.guess, check.violation and _PAIR_NOTE)
    why = "; ".join(reason for reason in reasons if reason)
    file = directive.declared_in or file_for(project, keys)
    return Suggestion(directive.id, why, file, keys | check.written())


def _why_none(directive: Directive) -> str:
    if directive.kind is Kind.IRREVERSIBLE:
        return "it is irreversible, so nothing may run for it"
    if directive.declared_in:
        return f"it has an entry in {directive.declared_in}; edit it there"
    return "no recipe fits its words; `retest add` takes a check of your own"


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
