"""`retest tune`."""

from pathlib import Path
from typing import Any

import click
import msgspec

from retest.cli import terminal
from retest.cli.options import here, json_option
from retest.cli.results import Printer
from retest.cli.simulate import lag_figures, plot_option, with_interval
from retest.model.config import SHARED_FILE
from retest.model.errors import RetestError
from retest.model.units import DAY, counted, format_duration, parse_duration
from retest.operations import tune as tuning
from retest.operations.tune import ENOUGH_LAPSES, Basis, TuneResult, parameter_of
from retest.reports.plot import check_plot_file, plot_lags
from retest.scheduling.policy import Policy
from retest.scheduling.tuning import Tuning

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
    with Printer("Simulating") as printer:
        done = tuning.tune(here(), target, write, plot is not None, printer)
    basis, found = done.basis, done.found
    if done.overridden:
        overridden = ", ".join(done.overridden)
        terminal.paragraph(f"retest.local.toml still overrides {overridden}.", err=True)
    if as_json:
        facts = {
            "rules": basis.rules,
            "total_cost_seconds": basis.total_cost,
            "thin_history": basis.is_thin,
            "settings": done.settings,
            "policy_changed": found.policy != done.present,
            "written": write,
        }
        terminal.print_json(facts | lag_figures(found.lags))
    else:
        about = [
            _about_basis(basis),
            _about_budget(done, within),
            _about_policy(found, done.present),
        ]
        _print(about, done.settings, write)
    if plot and done.curves:
        title = f"Simulated detection lag: {counted(basis.rules, 'rule')} like yours"
        plot_lags(plot, done.curves, basis.total_cost, title, target)
    raise SystemExit(done.exit_code)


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


def _about_basis(basis: Basis) -> str:
    text = f"Testing {counted(basis.rules, 'rule')} takes about {format_duration(basis.total_cost)}"
    if basis.never_ran:
        text += f" (a guess for the {basis.never_ran:,} that never ran; `retest sweep` times them)"
    lapses, days = counted(basis.lapses, "lapse"), counted(basis.rule_days, "rule-day")
    text += f". The evidence has {lapses} in {days}."
    if basis.is_thin:
        text += (
            f" That history is too thin to give lapse rates (it takes {ENOUGH_LAPSES} lapses), "
            "so what follows rests on your costs and on assumed rates."
        )
    return text


def _about_budget(done: TuneResult, within: str) -> str:
    found, budget = done.found, done.settings["budget"]
    everything = ", which tests every rule," if found.budget >= done.basis.total_cost else ""
    return (
        f"A daily sweep with a budget of {budget}{everything} finds a lapse "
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


def _described(policy: Policy) -> str:
    parameter = "".join(f" with {key} {value:g}" for key, value in parameter_of(policy).items())
    return f"{policy.algorithm}{parameter}"
