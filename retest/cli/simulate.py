"""`retest simulate`."""

import math
from pathlib import Path
from typing import Any

import click
import numpy as np

from retest.cli import terminal
from retest.cli.options import json_option
from retest.model.config import Settings
from retest.model.units import counted, format_duration
from retest.reports.plot import check_plot_file, plot_lags
from retest.scheduling import simulator, tuning
from retest.scheduling.lags import Estimate, Lags
from retest.scheduling.policy import Policy
from retest.scheduling.presets import load_policy
from retest.scheduling.scenario import Scenario, load_scenario

BASELINE, REFERENCE = "round-robin", "oracle"

plot_option = click.option(
    "--plot",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Draw lag against budget for each policy, as .png, .svg or .pdf.",
)

_EXAMPLES = """\b
Examples:
  retest simulate                          the standard scenario
  retest simulate --scenario flat          one where no policy gains much
  retest simulate --scenario my.toml --policy bold.toml --seeds 50
"""


@click.command(epilog=_EXAMPLES)
@click.option(
    "--scenario",
    "name",
    default="standard",
    metavar="NAME|FILE",
    help="standard (the default), no-hints, small, flat, flaky, measured, or a file.",
)
@click.option(
    "--seeds",
    type=click.IntRange(1, 1000),
    default=20,
    show_default=True,
    metavar="N",
    help="How many worlds to draw.",
)
@click.option("--policy", "presets", multiple=True, metavar="FILE", help="Compare this preset too.")
@plot_option
@json_option
def simulate(
    name: str, seeds: int, presets: tuple[str, ...], plot: Path | None, as_json: bool
) -> None:
    """Compare the policies in a simulated world.

    Lag is the time from a rule's condition lapsing to a test finding that out.
    The policies are the ones that `sweep` uses; the world is made up.
    """
    scenario = load_scenario(name)
    names = ("ucb", "epsilon-greedy", *presets, BASELINE, "random")
    policies = {each: load_policy(Settings(policy=each), Path()) for each in names}
    policies[REFERENCE] = policies["ucb"]
    if plot:
        check_plot_file(plot)
    results = {}
    runs = len(policies) + (tuning.CURVE_RUNS if plot else 0)
    with terminal.progress("Simulating", runs) as advance:
        for each, policy in policies.items():
            results[each] = simulator.simulate(
                scenario, policy, scenario.budget_share, range(seeds), told=each == REFERENCE
            )
            advance()
        if plot:
            _draw(plot, name, scenario, policies["ucb"], tuning.runner(scenario, advance), seeds)
    if as_json:
        figures = {each: _figures(lags, results[BASELINE]) for each, lags in results.items()}
        terminal.print_json({"scenario": name, "seeds": seeds, "policies": figures})
    else:
        _print(name, scenario, seeds, results)


def _draw(
    file: Path, name: str, scenario: Scenario, policy: Policy, run: tuning.Run, seeds: int
) -> None:
    curves = tuning.lag_curves(run, policy, range(seeds))
    total_cost = np.mean([simulator.world_of(scenario, seed).cost.sum() for seed in range(seeds)])
    plot_lags(file, curves, float(total_cost), f"Simulated detection lag: {name}")


def lag_figures(lags: Lags) -> dict[str, Any]:
    mean, tail = lags.mean(), lags.percentile(95)
    return {
        "mean_lag_days": mean.value,
        "mean_lag_interval": mean.interval,
        "p95_lag_days": tail.value,
        "p95_lag_interval": tail.interval,
        "longest_wait_days": float(lags.longest_wait.max()),
    }


def _figures(lags: Lags, baseline: Lags) -> dict[str, Any]:
    ratio = lags.ratio_to(baseline)
    return lag_figures(lags) | {
        "ratio_to_round_robin": ratio.value,
        "ratio_interval": ratio.interval,
        "test_seconds_per_day": float(lags.seconds_a_day.mean()),
    }


def _print(name: str, scenario: Scenario, seeds: int, results: dict[str, Lags]) -> None:
    terminal.paragraph(
        f"Simulated, not observed: {name}, with {counted(scenario.rules, 'rule')} for "
        f"{counted(scenario.days, 'day')}, on {counted(seeds, 'seed')}."
    )
    terminal.say()
    rows = [
        (
            each,
            with_interval(lags.mean()),
            with_interval(Estimate(lags.ratio_to(results[BASELINE]).value, None), digits=2),
            with_interval(lags.percentile(95)),
            format_duration(lags.seconds_a_day.mean()),
            f"{lags.longest_wait.max():.0f}d",
        )
        for each, lags in results.items()
    ]
    terminal.table(rows, ("policy", "mean lag", "ratio", "95th percentile", "a day", "max wait"))
    terminal.say()
    notes = (
        f"Lags are in days, with 95% intervals from five seeds up. The ratio is to {BASELINE}'s "
        f'mean lag, and "a day" is the time spent testing. The {REFERENCE} is told the true rates.'
    )
    if not results[BASELINE].lapses.any():
        notes = "No rule lapsed, so there is no lag to measure; try more rules, days or seeds."
    terminal.paragraph(terminal.dim(notes))


def with_interval(estimate: Estimate, digits: int = 1) -> str:
    if math.isnan(estimate.value):
        return "-"
    low, high = estimate.interval or (None, None)
    spread = f" ({low:.{digits}f}-{high:.{digits}f})" if estimate.interval else ""
    return f"{estimate.value:.{digits}f}{spread}"
