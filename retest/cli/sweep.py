"""`retest sweep`."""

import math
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import click
from msgspec.structs import replace

from retest.cli.options import Duration, json_option, load_project, print_notes, source_option
from retest.cli.results import follow, tally_results
from retest.cli.terminal import coloured, dim, paragraph, print_json, say, table
from retest.model.config import Settings
from retest.model.evidence import Evidence
from retest.model.status import Standing, State, Status
from retest.model.units import counted, format_duration, parse_duration
from retest.operations import sweep as engine
from retest.operations.project import Project
from retest.operations.sweep.dispatch import Allowance
from retest.reports.objects import input_object, results_object
from retest.reports.wording import tally
from retest.store.folder import sweep_lock
from retest.system.actions import in_actions

_NO_RULE = "No rule was found, so nothing was tested."


@click.command()
@click.option("--policy", metavar="NAME|FILE", help="ucb, epsilon-greedy, or another preset.")
@click.option("--epsilon", type=float, help="Use epsilon-greedy, with this share of random picks.")
@click.option("--budget", type=Duration(), help="Start no test after this long, such as 10m.")
@click.option("--max", "most", type=click.IntRange(0), metavar="N", help="Test at most N rules.")
@click.option("--seed", type=int, help="Make the policy's random picks repeatable.")
@click.option(
    "--jobs", type=click.IntRange(1), default=1, metavar="N", help="Tests to run at once."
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
    jobs: int,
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
    project = load_project(sources)
    if epsilon is not None and policy is None and project.config.settings.policy == "ucb":
        policy = "epsilon-greedy"  # under the default policy the flag would do nothing
    typed = {"policy": _policy(policy), "epsilon": epsilon, "budget": budget}
    settings = replace(project.config.settings, **{k: v for k, v in typed.items() if v is not None})
    allowance = Allowance(
        seconds=parse_duration(settings.budget) if settings.budget else math.inf,
        tests=math.inf if most is None else most,
        jobs=jobs,
    )
    if dry_run:
        _rehearse(project, settings, allowance, seed, as_json)
        raise SystemExit(2 if project.problems else 0)

    with sweep_lock(project.root):
        before = project.states()
        active = _active(before)
        testable = sum(state.directive.testable for state in active)
        with closing(engine.sweep(project, active, settings, allowance, seed)) as arriving:
            results = follow(arriving, int(min(testable, allowance.tests)), as_json, quiet)
        after = [state for state in project.states() if state.current]

    untouched = testable - sum(not (isinstance(r, Evidence) and r.claim) for r in results)
    if as_json:
        print_json(results_object(project, results, after) | {"left_for_later": untouched})
    elif quiet:
        _print_changes(before, after)
    else:
        _print_summary(project, results, untouched, after)
    if in_actions():
        from retest.reports.actions import publish

        click.echo(publish(project), nl=False, err=as_json)
    raise SystemExit(engine.exit_code(project, after))


def _policy(typed: str | None) -> str | None:
    """A preset file is typed from here, while retest.toml's is from the root."""
    return str(Path(typed).resolve()) if typed and Path(typed).is_file() else typed


def _active(states: Sequence[State]) -> list[State]:
    return [state for state in states if not state.retired]


def _rehearse(
    project: Project, settings: Settings, allowance: Allowance, seed: int | None, as_json: bool
) -> None:
    from retest.operations.sweep.planning import plan

    picks = plan(project, _active(project.states()), settings, seed)
    spent, rows = 0.0, []
    for number, pick in enumerate(picks, 1):
        if spent >= allowance.seconds or number > allowance.tests:
            break
        spent += pick.cost / allowance.jobs
        rows.append({"directive": pick.directive.id, "why": pick.why, "seconds": pick.cost})
    untouched = len(picks) - len(rows)
    if as_json:
        rehearsal = {"evidence": [], "picks": rows, "left_for_later": untouched}
        print_json(rehearsal | input_object(project))
        return
    cells = [
        (str(number), pick.directive.id, format_duration(pick.cost), pick.why)
        for number, pick in enumerate(picks[: len(rows)], 1)
    ]
    table(cells, header=("#", "Rule", "Cost", "Why") if cells else ())
    later = f", leaving {untouched:,} for later" if untouched else ""
    paragraph(f"Would test {counted(len(rows), 'rule')} in about {format_duration(spent)}{later}.")


def _print_changes(before: Sequence[State], after: Sequence[State]) -> None:
    if not before:
        say(_NO_RULE, err=True)
    earlier = {state.directive.id: state for state in before}
    for state in after:
        was = earlier[state.directive.id]
        told = _last_told(was)
        new_lapse = {lapse.since for lapse in state.lapses} - {lapse.since for lapse in was.lapses}
        if state.status is told and not (new_lapse and state.status is Status.NEEDS_REVIEW):
            continue
        say(state.directive.id, f": {told} -> ", coloured(state.status))
        if state.detail and state.status is not Status.HOLDING:
            paragraph(state.detail, indent=4)


def _last_told(state: State) -> Status | Standing:
    """An edit to a rule's file can change its status between sweeps, with nobody told."""
    if state.retired:
        return state.standing
    if state.status is not Status.INCONCLUSIVE or (state.latest and not state.latest.conclusive):
        return state.status
    return Status.HOLDING if state.latest else Status.UNTESTED


def _print_summary(
    project: Project, results: Sequence[engine.Result], untouched: int, states: Sequence[State]
) -> None:
    if results:
        say()
        paragraph(f"This sweep: {tally_results(results)}.")
    if untouched:
        paragraph(f"{counted(untouched, 'rule')} left for a later sweep.")
    if not states:
        paragraph(_NO_RULE)
    else:
        paragraph(f"{tally(states)}.")
    for state in states:
        if state.directive.trouble and not state.directive.testable:
            paragraph(f"{state.directive.id}: {state.directive.trouble}")
    if any(state.status is Status.NEEDS_REVIEW for state in states):
        paragraph(dim("`retest show ID` tells a rule's story; `retest review` takes decisions."))
    print_notes(project)
