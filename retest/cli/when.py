"""`retest when`."""

from pathlib import Path

import click

from retest.cli.options import id_argument, json_option, load_project, source_option
from retest.cli.terminal import bold, dim, paragraph, print_json, progress, say, table
from retest.model.units import counted
from retest.operations.when import Answer, Dating, date_lapse
from retest.reports.wording import minute

_HEADLINES = {
    Answer.DATED: "lapsed",
    Answer.NOT_DECIDED: "lapsed, but that is not decided by git history",
    Answer.SHALLOW: "lapsed before this shallow clone begins",
    Answer.NEVER_HELD: "never held",
    Answer.INCONCLUSIVE: "could not be tested",
    Answer.NO_LAPSE: "has no lapse to date",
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
    project = load_project(sources)
    (state,) = project.states_of([project.find(id)])
    with progress("Searching the history", None):
        dating = date_lapse(project, state)
    if as_json:
        print_json(
            {
                "directive": state.directive.id,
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
        say(bold(state.directive.id), f" {_HEADLINES[dating.answer]}")
        paragraph(dating.detail, indent=2)
        table([(dim(label), text) for label, text in _facts(dating)], indent=2)
    raise SystemExit(2 if project.problems else 3 if dating.answer is Answer.INCONCLUSIVE else 0)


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
