"""`retest sweep`."""

import os
from pathlib import Path

import click

from retest.cli.findings import print_loose, print_remedy
from retest.cli.options import Duration, here, json_option, source_option
from retest.cli.results import Printer, print_losses, print_notes, print_result, tally_results
from retest.cli.terminal import coloured, dim, paragraph, print_json, say, table
from retest.model.status import Status
from retest.model.units import counted, format_duration
from retest.operations import sweep as sweeping
from retest.operations.project import Project
from retest.operations.since import Since
from retest.operations.since.rules import Age
from retest.operations.sweep import DryRunResult, SweepOptions, SweepResult
from retest.reports.objects import finding_object, input_object, losses_object, results_object
from retest.reports.since import since_in_words, since_object
from retest.reports.wording import tally
from retest.system.actions import in_actions

_NO_RULE = "No rule was found, so nothing was tested."
_NEXT_STEP = {
    Status.NEEDS_REVIEW: "`retest show ID` tells a rule's story; `retest review` takes decisions.",
    Status.NO_CHECK: "`retest status` lists them; `retest author` has your agent write checks.",
}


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
@click.option("--online", is_flag=True, help="Ask GitHub and GitLab about issues.")
@click.option("--audit", is_flag=True, help="Also exit 1 for a false claim outside any rule.")
@click.option("--since", metavar="REF", help="Fail only on what broke since HEAD left REF.")
@click.option("--dry-run", is_flag=True, help="Print the order and its reasons; run nothing.")
@click.option("--quiet", is_flag=True, help="Print only changes of status, and new false claims.")
@source_option
@json_option
def sweep(
    policy: str | None,
    epsilon: float | None,
    budget: str | None,
    most: int | None,
    seed: int | None,
    jobs: int | None,
    online: bool,
    audit: bool,
    since: str | None,
    dry_run: bool,
    quiet: bool,
    sources: tuple[Path, ...],
    as_json: bool,
) -> None:
    """Re-test the rules that a policy picks, within a budget, and show every false claim.

    Exits 1 if a rule needs review, 2 for bad usage or configuration, and 3 if a rule is
    inconclusive, no rule was found, or evidence could not be saved.

    \b
    Examples:
      retest sweep
      retest sweep --audit --budget 10m --quiet
      retest sweep --audit --since origin/main
      retest sweep --policy epsilon-greedy --epsilon 0.2 --seed 1 --dry-run
    """
    options = SweepOptions(
        policy=_policy(policy),
        epsilon=epsilon,
        budget=budget,
        most=most,
        seed=seed,
        jobs=jobs,
        online=online,
        audit=audit,
        since=since,
    )
    location = here(sources)
    if dry_run:
        planned = sweeping.dry_run(location, options, Printer())
        _print_plan(planned, as_json)
        raise SystemExit(planned.exit_code)

    show = None if as_json or quiet or since else print_result
    with Printer(None if quiet else "Testing", show) as printer:
        done = sweeping.sweep(location, options, printer, _publish if in_actions() else None)
    if as_json:
        print_json(_sweep_object(done))
    elif done.since:
        _print_broken(done, done.since, quiet)
    elif quiet:
        _print_changes(done)
        print_losses(done.losses.news)
    else:
        _print_summary(done, audit)
        print_losses(done.losses)
        _warn_of_many_repositories(location.root)
    if done.report:
        click.echo(done.report, nl=False, err=as_json)
    raise SystemExit(done.exit_code)


def _policy(typed: str | None) -> str | None:
    """A preset file is typed from here, while retest.toml's is from the root."""
    return str(Path(typed).resolve()) if typed and Path(typed).is_file() else typed


def _publish(project: Project, since: Since | None) -> str:
    from retest.reports.actions import publish  # slow to import

    return publish(project, since)


def _sweep_object(done: SweepResult) -> dict[str, object]:
    return {
        **results_object(done.unread, done.results, done.states),
        **losses_object(done.losses),
        "left_for_later": done.left_for_later,
        "false_claims": list(map(finding_object, done.false_claims.all)),
        "since": since_object(done.since),
    }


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
        for detail in change.details if state.status is not Status.HOLDING else ():
            paragraph(detail, indent=4)
    print_loose(done.untold_claims, "New false claims outside rules")


def _print_broken(done: SweepResult, since: Since, quiet: bool) -> None:
    for trouble in (*since.aged(Age.NEW), *since.aged(Age.UNTOLD)):
        directive = trouble.state.directive
        status = since.statuses[directive.id]
        place = dim(f"  ({directive.source or directive.declared_in})")
        say(coloured(status, f"{status.label}: "), directive.id, place)
        for detail in trouble.details:
            paragraph(detail, indent=4)
    print_loose(done.false_claims.loose)
    if not done.has_rules:
        say(_NO_RULE, err=quiet)
    if not quiet:
        _print_extent(done)
        paragraph(since_in_words(since))
        print_notes(done.unread)
    print_losses(done.losses.news if quiet else done.losses)


def _print_extent(done: SweepResult) -> None:
    if done.results:
        paragraph(f"This sweep: {tally_results(done.results)}.")
    if done.left_for_later:
        paragraph(f"{counted(done.left_for_later, 'rule')} left for a later sweep.")


def _print_summary(done: SweepResult, audit: bool) -> None:
    states, loose = done.states, done.false_claims.loose
    if done.results:
        say()
    if loose:
        print_loose(loose)
        print_remedy(loose)
        if not audit:
            paragraph(dim("A false claim outside a rule fails a sweep only with --audit."))
        say()
    _print_extent(done)
    if true := done.false_claims.true:
        false = f", {len(done.false_claims.all):,} false" if done.false_claims.all else ""
        paragraph(f"Paths, commands and other claims in the text: {true:,} true{false}.")
    if not states:
        paragraph(_NO_RULE)
    else:
        paragraph(f"{tally(states)}.")
    for state in states:
        if state.directive.trouble and not state.directive.testable:
            paragraph(f"{state.directive.id}: {state.directive.trouble}")
    present = {state.status for state in states}
    if step := next((step for status, step in _NEXT_STEP.items() if status in present), None):
        paragraph(dim(step))
    print_notes(done.unread)


def _warn_of_many_repositories(root: Path) -> None:
    """Swept as one project, they lose their histories and their own retest.toml."""
    if not os.path.exists(root / ".git") and len(inside := list(root.glob("*/.git"))) > 1:
        paragraph(
            f"This folder holds {len(inside):,} git repositories, and was swept as one project. "
            "To sweep each as its own, list them in a file for `retest fleet`."
        )
