"""`retest prove`."""

from pathlib import Path

import click

from retest.checks.runner import provable_method
from retest.cli.options import ids_argument, json_option, load_project, source_option
from retest.cli.results import print_result
from retest.cli.terminal import coloured, paragraph, print_json, say
from retest.model.directive import Directive
from retest.model.errors import RetestError
from retest.model.evidence import Evidence, Outcome
from retest.operations import sweep as engine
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

    Applies the rule's `lapses_after` in a sandbox, where its check must then say lapsed. The
    rule's status does not change. Exits 1 if a check still holds, and 3 if that can't be told.

    \b
    Example:
      retest prove use-venv
    """
    project = load_project(sources)
    directives = [_provable(project.find(id)) for id in ids]
    results = []
    for result in engine.prove(project, directives):
        results.append(result)
        if as_json:
            continue
        if isinstance(result, Evidence) and result.conclusive:
            say(_VERDICTS[result.outcome], result.directive)
            paragraph(f"after `lapses_after`, {result.detail}", indent=14)
        else:
            print_result(result)
    if as_json:
        print_json(results_object(project, results, project.states_of(directives)))
    outcomes = {result.outcome if isinstance(result, Evidence) else None for result in results}
    if project.problems:
        raise SystemExit(2)
    raise SystemExit(1 if Outcome.HOLDS in outcomes else 0 if outcomes == {Outcome.LAPSED} else 3)


def _provable(directive: Directive) -> Directive:
    if not directive.testable:
        raise RetestError(f"{directive.id} has no check to prove")
    if provable_method(directive) is None:
        raise RetestError(f"{directive.id} runs no command, so no change in a sandbox can sway it")
    if directive.check.lapses_after is None:
        remedy = 'add `lapses_after = "CMD"`, a change after which its check must say lapsed'
        raise RetestError(f"{directive.id} has nothing to prove it with; {remedy}")
    return directive
