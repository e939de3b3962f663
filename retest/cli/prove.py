"""`retest prove`."""

from pathlib import Path

import click

from retest.cli.options import here, ids_argument, json_option, source_option
from retest.cli.results import Printer, print_result
from retest.cli.terminal import coloured, paragraph, print_json, say
from retest.model.evidence import Evidence, Outcome, Tested
from retest.operations import prove as proving
from retest.reports.objects import results_object

_VERDICTS = {
    Outcome.LAPSED: coloured("holds", "able to fail  "),
    Outcome.HOLDS: coloured("lapsed", "did not fail  "),
}


@click.command()
@ids_argument
@source_option
@json_option
def prove(ids: tuple[str, ...], sources: tuple[Path, ...], as_json: bool) -> None:
    """Show that a check is able to fail.

    Takes away, in memory, what each probe rests on; or runs the rule's `lapses_after` in a sandbox,
    which a command or a violation needs. The check must then say lapsed. No file and no status
    changes. Exits 1 if a check still holds, and 3 if that can't be told.

    \b
    Example:
      retest prove use-venv
    """
    done = proving.prove(here(sources), ids, Printer(show=None if as_json else _print_proof))
    if as_json:
        print_json(results_object(done.unread, done.results, done.states))
    raise SystemExit(done.exit_code)


def _print_proof(result: Tested) -> None:
    if isinstance(result, Evidence) and result.conclusive:
        say(_VERDICTS[result.outcome], result.directive)
        ran = any(run.label == "lapses_after" for run in result.runs)  # else the detail says what
        paragraph(f"after `lapses_after`, {result.detail}" if ran else result.detail, indent=14)
    else:
        print_result(result)
