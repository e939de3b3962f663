"""`retest sweep`."""

from pathlib import Path

import click

from retest.cli.options import Duration, here, json_option, source_option
from retest.cli.results import Printer, print_losses, print_notes, print_result, tally_results
from retest.cli.terminal import coloured, dim, paragraph, print_json, say, table
from retest.model.status import Status
from retest.model.units import counted, format_duration
from retest.operations import sweep as sweeping
from retest.operations.project import Project
from retest.operations.sweep import DryRunResult, SweepOptions, SweepResult
from retest.reports.objects import input_object, losses_object, results_object
from retest.reports.wording import tally
from retest.system.actions import in_actions

_NO_RULE = "No rule was found, so nothing was tested."


@click.command()
@click.option("--policy", metavar="NAME|FILE", help="ucb, epsilon-greedy, or another preset.")
@click.option("--epsilon", type=float, help="Use epsilon-greedy, with this share of random picks.")
@click.option("--budget", type=Duration(), help="Start no test after this long, such as 10m.")
@click.option("--max", "most", type=click.IntRange(0), metavar="N", help="Test at most N rules.")
@click.option("--seed", type=int, help="Make the policy's random picks repeatable.")
@click.option(
    "--jobs",
    type=click.IntRange(1),
    metavar="N",
    help="Tests to run at once. Without it, sandboxed predicates use every core.",
)
@click.option("--dry-run", is_flag=True, help="Print the order and its reasons; run nothing.")
@click.option("--quiet", is_flag=True, help="Print only the rules whose status changed.")
@source_option
@json_option
def sweep(
    policy: str | None,
    epsilon: float | None,
    budget: str | None,
    most: int | None,
    seed: int | None,
    jobs: int | None,
    dry_run: bool,
    quiet: bool,
    sources: tuple[Path, ...],
    as_json: bool,
) -> None:
    """Re-test the rules that a policy picks, within a budget.

    Exits 1 if a rule needs review, 2 for bad usage or configuration, and 3 if a rule is
    inconclusive, no rule was found, or evidence could not be saved.

    \b
    Examples:
      retest sweep
      retest sweep --budget 10m --quiet
      retest sweep --policy epsilon-greedy --epsilon 0.2 --seed 1 --dry-run
    """
    options = SweepOptions(
        policy=_policy(policy), epsilon=epsilon, budget=budget, most=most, seed=seed, jobs=jobs
    )
    if dry_run:
        planned = sweeping.dry_run(here(sources), options, Printer())
        _print_plan(planned, as_json)
        raise SystemExit(planned.exit_code)

    show = None if as_json or quiet else print_result
    with Printer(None if quiet else "Testing", show) as printer:
        done = sweeping.sweep(here(sources), options, printer, _publish if in_actions() else None)
    if as_json:
        listed = results_object(done.unread, done.results, done.states)
        print_json(listed | losses_object(done.losses) | {"left_for_later": done.left_for_later})
    elif quiet:
        _print_changes(done)
        print_losses(done.losses.news)
    else:
        _print_summary(done)
        print_losses(done.losses)
    if done.report:
        click.echo(done.report, nl=False, err=as_json)
    raise SystemExit(done.exit_code)


def _policy(typed: str | None) -> str | None:
    """A preset file is typed from here, while retest.toml's is from the root."""
    return str(Path(typed).resolve()) if typed and Path(typed).is_file() else typed


def _publish(project: Project) -> str:
    from retest.reports.actions import publish  # slow to import

    return publish(project)


def _print_plan(planned: DryRunResult, as_json: bool) -> None:
    picks, left = planned.picks, planned.left_for_later
    if as_json:
        rows = [{"directive": p.directive.id, "why": p.why, "seconds": p.cost} for p in picks]
        plan = {"evidence": [], "picks": rows, "left_for_later": left}
        print_json(plan | input_object(planned.unread))
        return
    cells = [
        (str(number), pick.directive.id, format_duration(pick.cost), pick.why)
        for number, pick in enumerate(picks, 1)
    ]
    table(cells, header=("#", "Rule", "Cost", "Why") if cells else ())
    time = format_duration(planned.seconds)
    later = f", leaving {left:,} for later" if left else ""
    paragraph(f"Would test {counted(len(picks), 'rule')} in about {time}{later}.")


def _print_changes(done: SweepResult) -> None:
    if not done.has_rules:
        say(_NO_RULE, err=True)
    for change in done.changes:
        state = change.state
        say(state.directive.id, f": {change.was} -> ", coloured(state.status))
        if state.detail and state.status is not Status.HOLDING:
            paragraph(state.detail, indent=4)


def _print_summary(done: SweepResult) -> None:
    states = done.states
    if done.results:
        say()
        paragraph(f"This sweep: {tally_results(done.results)}.")
    if done.left_for_later:
        paragraph(f"{counted(done.left_for_later, 'rule')} left for a later sweep.")
    if not states:
        paragraph(_NO_RULE)
    else:
        paragraph(f"{tally(states)}.")
    for state in states:
        if state.directive.trouble and not state.directive.testable:
            paragraph(f"{state.directive.id}: {state.directive.trouble}")
    if any(state.status is Status.NEEDS_REVIEW for state in states):
        paragraph(dim("`retest show ID` tells a rule's story; `retest review` takes decisions."))
    print_notes(done.unread)
