"""`retest tune`."""

from pathlib import Path
from typing import Any

import click
import msgspec

from retest.cli import terminal
from retest.cli.options import json_option, load_project
from retest.cli.simulate import lag_figures, plot_option, with_interval
from retest.config.editing import save_settings
from retest.config.loading import SHARED_FILE, load_config
from retest.model.errors import RetestError
from retest.model.units import DAY, counted, format_duration, parse_duration
from retest.operations.project import Project
from retest.operations.sweep.track_record import TrackRecord, read_track_record
from retest.reports.plot import check_plot_file, plot_lags
from retest.scheduling.fitting import fit
from retest.scheduling.policy import Algorithm, Policy
from retest.scheduling.presets import load_policy
from retest.scheduling.tuning import CURVE_RUNS, SEARCH_RUNS, Tuning, lag_curves, runner, search
from retest.store.folder import edit_lock

ENOUGH_LAPSES = 10  # to know the project's rate to within about a third
RESULTS_READ = 200_000
RULES_SIMULATED = 2000  # over all the seeds, so that any size of project takes as long
FEWEST_SEEDS, MOST_SEEDS = 8, 100

_EXAMPLES = """\b
Examples:
  retest tune                       what budget finds a lapse within 7 days?
  retest tune --within 2d --write   within 2 days, and save the answer
  retest tune --plot lag.png        draw lag against budget
"""


@click.command(epilog=_EXAMPLES)
@click.option(
    "--within", default="7d", show_default=True, metavar="TIME", help="The mean lag to aim for."
)
@click.option("--write", is_flag=True, help=f"Save the settings in {SHARED_FILE}.")
@plot_option
@json_option
def tune(within: str, write: bool, plot: Path | None, as_json: bool) -> None:
    """Find the budget and settings that suit your rules.

    Simulates a year of daily sweeps of rules like yours: the same costs and
    weights, and the lapse rates that your evidence suggests. No check is run.
    """
    target = _days(within)
    if plot:
        check_plot_file(plot)
    project = load_project()
    present = load_policy(project.config.settings, project.root)
    states = [state for state in project.states() if state.directive.testable and not state.retired]
    if not states:
        raise RetestError("no rule has a check, so there is nothing to tune; see `retest suggest`")
    past = read_track_record(project, states, RESULTS_READ)
    rules, total_cost = len(states), float(past.rules.cost[0, : len(states)].sum())
    thin = bool(past.history.lapses.sum() < ENOUGH_LAPSES)
    seeds = min(max(RULES_SIMULATED // rules, FEWEST_SEEDS), MOST_SEEDS)
    with terminal.progress("Simulating", SEARCH_RUNS + (CURVE_RUNS if plot else 0)) as advance:
        run = runner(fit(past.rules, past.history, rules), advance)
        found = search(run, present, target=target, total_cost=total_cost, seeds=seeds, thin=thin)
        if plot:
            title = f"Simulated detection lag: {counted(rules, 'rule')} like yours"
            plot_lags(plot, lag_curves(run, present, range(seeds)), total_cost, title, target)
    settings = _settings(project, present, found)
    if write:
        _save(project, settings)
    if as_json:
        facts = {"rules": rules, "total_cost_seconds": total_cost, "thin_history": thin}
        answer = {"settings": settings, "policy_changed": found.policy != present, "written": write}
        terminal.print_json(facts | answer | lag_figures(found.lags))
    else:
        history = _about_history(past, rules, total_cost, thin)
        budget = _about_budget(found, within, total_cost)
        _print([history, budget, _about_policy(found, present)], settings, write)
    raise SystemExit(2 if project.problems else 0)


def _print(paragraphs: list[str], settings: dict[str, Any], saved: bool) -> None:
    for text in paragraphs:
        terminal.paragraph(text)
        terminal.say()
    terminal.say(f"Saved in {SHARED_FILE}:" if saved else f"--write saves this in {SHARED_FILE}:")
    terminal.say("  [retest]")
    for key, value in settings.items():
        terminal.say(f"  {key} = {msgspec.json.encode(value).decode()}")


def _days(within: str) -> float:
    try:
        days = parse_duration(within) / DAY
    except ValueError as error:
        raise RetestError(f"--within: {error}") from None
    if days < 0.5:
        raise RetestError("--within must be 12h or more: a daily sweep can do no better on average")
    return days


def _settings(project: Project, present: Policy, found: Tuning) -> dict[str, Any]:
    """The keys of `[retest]` that put the answer into effect."""
    policy = found.policy
    settings: dict[str, Any] = {"budget": _written(found.budget)}
    if policy.algorithm is not present.algorithm:
        settings["policy"] = policy.algorithm.value
        switched = msgspec.structs.replace(project.config.settings, policy=policy.algorithm.value)
        if load_policy(switched, project.root).max_wait != policy.max_wait:  # from a preset file
            settings["max_wait"] = format_duration(policy.max_wait * DAY)
    return settings | (_parameter(policy) if policy != present else {})


def _save(project: Project, settings: dict[str, Any]) -> None:
    with edit_lock(project.root):
        save_settings(project.root, settings)
    in_effect = load_config(project.root).settings
    if hidden := [key for key, value in settings.items() if getattr(in_effect, key) != value]:
        terminal.paragraph(f"retest.local.toml still overrides {', '.join(hidden)}.", err=True)


def _about_history(past: TrackRecord, rules: int, total_cost: float, thin: bool) -> str:
    history = past.history
    text = f"Testing {counted(rules, 'rule')} takes about {format_duration(total_cost)}"
    if guessed := int((history.tried[0, :rules] < 0).sum()):
        text += f" (a guess for the {guessed:,} that never ran; `retest sweep` times them)"
    lapses, days = int(history.lapses.sum()), round(history.days.sum())
    text += f". The evidence has {counted(lapses, 'lapse')} in {counted(days, 'rule-day')}."
    if thin:
        text += (
            f" That history is too thin to give lapse rates (it takes {ENOUGH_LAPSES} lapses), "
            "so what follows rests on your costs and on assumed rates."
        )
    return text


def _about_budget(found: Tuning, within: str, total_cost: float) -> str:
    everything = ", which tests every rule," if found.budget >= total_cost else ""
    return (
        f"A daily sweep with a budget of {_written(found.budget)}{everything} finds a lapse "
        f"within {within} on average. In simulation, on fresh seeds, the mean lag was "
        f"{with_interval(found.lags.mean())} days, and 19 lapses in 20 were found within "
        f"{with_interval(found.lags.percentile(95))} days."
    )


def _about_policy(found: Tuning, present: Policy) -> str:
    if found.winner == present:
        return f"No setting that was tried beat yours, {_described(present)}."
    text = (
        f"The search favoured {_described(found.winner)}. On fresh seeds its lag was "
        f"{with_interval(found.gain, digits=2)} times that of yours ({_described(present)})"
    )
    if found.policy != present:
        return f"{text}: worth the change."
    if found.gain.at_most < 1:
        return f"{text}: too small a gain to trust on so thin a history. Keep yours."
    return f"{text}: the difference is noise. Keep yours."


def _parameter(policy: Policy) -> dict[str, float]:
    match policy.algorithm:
        case Algorithm.UCB:
            return {"confidence": policy.confidence}
        case Algorithm.EPSILON_GREEDY:
            return {"epsilon": policy.epsilon}
    return {}


def _described(policy: Policy) -> str:
    parameter = "".join(f" with {key} {value:g}" for key, value in _parameter(policy).items())
    return f"{policy.algorithm}{parameter}"


def _written(seconds: int) -> str:
    return f"{seconds}s" if seconds % 60 else f"{seconds // 60}m"
