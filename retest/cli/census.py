"""`retest census`."""

from pathlib import Path

import click
import msgspec

from retest.cli.options import here, json_option, source_option
from retest.cli.results import Printer, print_notes
from retest.cli.terminal import bold, dim, paragraph, print_json, say, table
from retest.model.units import counted
from retest.operations import census as counting
from retest.operations.census import Census
from retest.reports.objects import input_object


@click.command()
@source_option
@json_option
def census(sources: tuple[Path, ...], as_json: bool) -> None:
    """Count the rules that state a reason, can be tested and have lapsed. Nothing is tested.

    A lapse is dated from git where its check only reads files, and otherwise from when a test
    first saw it.

    \b
    Examples:
      retest sweep; retest census
      retest census --source ~/.claude/CLAUDE.md --json
    """
    done = counting.census(here(sources), Printer())
    if as_json:
        print_json(msgspec.to_builtins(done.counts) | input_object(done.unread))
    else:
        _print_census(done.counts)
        print_notes(done.unread)
    raise SystemExit(done.exit_code)


def _print_census(counts: Census) -> None:
    if not counts.directives:
        paragraph("No rules were found, so there is nothing to count.")
        return
    width = len(f"{counts.directives:,}")
    titles = f"Of {counted(counts.directives, 'rule')}", "By what a test would take"
    for title, rows in zip(titles, (counts.coverage, counts.kinds), strict=True):
        say(bold(title))
        for row in rows:
            say(f"  {row.count:{width},} ", dim(f"{row.share:>5}"), f"  {row.label}")
        say()
    if counts.lapses:
        say(bold("Lapses, the longest first"))
        ages = [(each.directive, each.age + " (kept)" * each.kept) for each in counts.lapses]
        table(ages, indent=2)
        say()
    for remark in counts.remarks:
        paragraph(dim(remark))
