"""`retest when`."""

from pathlib import Path

import click

from retest.cli.options import here, id_argument, json_option, source_option
from retest.cli.results import Printer
from retest.cli.terminal import bold, dim, paragraph, print_json, say, table
from retest.model.units import counted
from retest.operations import when as searching
from retest.operations.when import Dating, WhenAnswer
from retest.reports.wording import minute

_HEADLINES = {
    WhenAnswer.DATED: "lapsed",
    WhenAnswer.NOT_DECIDED: "lapsed, but that is not decided by git history",
    WhenAnswer.SHALLOW: "lapsed before this shallow clone begins",
    WhenAnswer.NEVER_HELD: "never held",
    WhenAnswer.INCONCLUSIVE: "could not be tested",
    WhenAnswer.NO_LAPSE: "has no lapse to date",
}


@click.command()
@id_argument
@source_option
@json_option
def when(id: str, sources: tuple[Path, ...], as_json: bool) -> None:
    """Find the first-parent commit at which a rule's condition last turned false.

    The working tree is never touched: files are read from git, and commands run in a sandbox, by
    bisection. Exits 3 if the condition could not be tested.

    \b
    Example:
      retest when use-pnpm
    """
    with Printer("Searching the history") as printer:
        done = searching.when(here(sources), id, printer)
    dating = done.dating
    if as_json:
        print_json(
            {
                "directive": done.directive,
                "answer": dating.answer,
                "commit": dating.commit.hash if dating.commit else None,
                "date": dating.commit.time if dating.commit else None,
                "lag_days": dating.lag_days,
                "last_held": dating.last_held,
                "first_seen": dating.first_seen,
                "detail": dating.detail,
            }
        )
    else:
        say(bold(done.directive), f" {_HEADLINES[dating.answer]}")
        paragraph(dating.detail, indent=2)
        table([(dim(label), text) for label, text in _facts(dating)], indent=2)
    raise SystemExit(done.exit_code)


def _facts(dating: Dating) -> list[tuple[str, str]]:
    facts = []
    if dating.commit:
        facts.append(("Commit", f"{dating.commit.hash[:12]} {dating.commit.subject}"))
        facts.append(("Date", minute(dating.commit.time)))
        facts.append(("Lag", counted(dating.lag_days or 0, "day")))
    if dating.last_held:
        facts.append(("Last seen to hold", minute(dating.last_held)))
    if dating.first_seen:
        facts.append(("First seen lapsed", minute(dating.first_seen)))
    return facts
