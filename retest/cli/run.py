"""`retest run`."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import click

from retest.cli.options import ids_argument, json_option, load_project, source_option
from retest.cli.results import follow
from retest.cli.terminal import coloured, paragraph, print_json, say
from retest.model.directive import Directive, Kind
from retest.model.errors import RetestError
from retest.model.evidence import Method
from retest.model.status import Status
from retest.operations import sweep as engine
from retest.operations.project import Project
from retest.reports.objects import results_object
from retest.reports.wording import meaning


@click.command()
@ids_argument
@click.option("--violate", is_flag=True, help="Run the violation, even if there is a predicate.")
@source_option
@json_option
def run(ids: tuple[str, ...], violate: bool, sources: tuple[Path, ...], as_json: bool) -> None:
    """Re-test the rules named, now. Any unique start of an id will do.

    It exits as `sweep` does, for those rules alone.

    \b
    Examples:
      retest run use-venv
      retest run use-v serial --violate
    """
    project = load_project(sources)
    directives = [project.find(id) for id in ids]
    for directive in directives:
        if violate and directive.kind is not Kind.IRREVERSIBLE and not directive.check.violation:
            raise RetestError(f"{directive.id} has no `violation` to run; leave out --violate")
    run_and_report(project, directives, Method.VIOLATION if violate else None, as_json)


def run_and_report(
    project: Project, directives: Sequence[Directive], method: Method | None, as_json: bool
) -> None:
    with closing(engine.run(project, project.states_of(directives), method)) as arriving:
        results = follow(arriving, len(directives), as_json)
    states = project.states_of(directives)
    if as_json:
        print_json(results_object(project, results, states))
    for state in () if as_json else states:
        if not state.directive.testable:
            say(coloured(state.status, f"{state.status.label}: "), state.directive.id)
            paragraph(state.directive.trouble or meaning(state), indent=4)
        elif state.status is Status.NEEDS_REVIEW and state.current:
            say(coloured(state.status, "needs review: "), f"see `retest show {state.directive.id}`")
    raise SystemExit(engine.exit_code(project, states))
