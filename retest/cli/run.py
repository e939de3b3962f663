"""`retest run`."""

from pathlib import Path

import click

from retest.cli.options import here, ids_argument, json_option, source_option
from retest.cli.results import Printer, print_result
from retest.cli.terminal import coloured, paragraph, print_json, say
from retest.model.status import Status
from retest.operations import run as running
from retest.reports.objects import results_object
from retest.reports.wording import meaning


@click.command()
@ids_argument
@click.option("--violate", is_flag=True, help="Run the violation, even if there is a predicate.")
@click.option("--online", is_flag=True, help="Ask GitHub and GitLab about issues.")
@source_option
@json_option
def run(
    ids: tuple[str, ...], violate: bool, online: bool, sources: tuple[Path, ...], as_json: bool
) -> None:
    """Re-test the rules named, now. Any unique start of an id will do.

    It exits as `sweep` does, for those rules alone.

    \b
    Examples:
      retest run use-venv
      retest run use-v serial --violate
    """
    with Printer("Testing", None if as_json else print_result) as printer:
        done = running.run(here(sources), ids, violate, printer, online)
    if as_json:
        print_json(results_object(done.unread, done.results, done.states))
    for state in () if as_json else done.states:
        if not state.directive.testable:
            say(coloured(state.status, f"{state.status.label}: "), state.directive.id)
            paragraph(state.directive.trouble or meaning(state), indent=4)
        elif state.status is Status.NEEDS_REVIEW and state.current:
            say(coloured(state.status, "needs review: "), f"see `retest show {state.directive.id}`")
    raise SystemExit(done.exit_code)
