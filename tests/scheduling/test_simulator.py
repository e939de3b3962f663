from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest

from retest.model.config import Settings
from retest.scheduling import simulator
from retest.scheduling.lags import Lags
from retest.scheduling.presets import load_policy
from retest.scheduling.scenario import Scenario, load_scenario
from retest.scheduling.simulator import Simulation, simulate, world_of


def preset(name):
    return load_policy(Settings(policy=name), Path())


def lags(scenario, policy, seeds=20):
    return simulate(scenario, preset(policy), scenario.budget_share, range(seeds))


@pytest.mark.parametrize(
    ("name", "round_robin", "ucb", "epsilon_greedy"),
    [
        ("standard", 10.2, 0.24, 0.26),
        ("no-hints", 10.2, 0.53, 0.57),
        ("small", 10.2, 0.40, 0.43),
        ("flat", 10.0, 1.08, 1.10),
    ],
)
@pytest.mark.slow
def test_the_policies_earn_their_place(name, round_robin, ucb, epsilon_greedy):
    scenario = load_scenario(name)
    baseline = lags(scenario, "round-robin")
    assert baseline.mean().value == pytest.approx(round_robin, rel=0.1)
    for policy, bar in (("ucb", ucb), ("epsilon-greedy", epsilon_greedy)):
        result = lags(scenario, policy)
        assert result.ratio_to(baseline).value <= bar
        assert result.longest_wait.max() <= 90
        assert result.seconds_a_day == pytest.approx(baseline.seconds_a_day, rel=0.03)


@pytest.mark.parametrize(("missed", "expected"), [(0, 5), (0.5, 15)])
def test_round_robin_has_the_lag_that_arithmetic_gives(missed, expected):
    """Half a ten-day round, and a whole one more for each miss."""
    scenario = Scenario(
        rules=50, budget_share=0.1, lifetimes=(365,), cost_spread=0, missed=missed, days=1000
    )
    result = lags(scenario, "round-robin", seeds=10)
    assert result.mean().value == pytest.approx(expected, rel=0.08)
    assert result.seconds_a_day == pytest.approx(100, rel=0.01)


def test_a_lapse_that_is_never_found_still_counts():
    scenario = Scenario(rules=10, days=100, lifetimes=(1,), missed=1)
    assert lags(scenario, "ucb", seeds=2).mean().value > 95


@dataclass
class Secret:
    """Rates so low that nothing lapses, so that they leave no trace in any result."""

    lapse: np.ndarray
    days: int = 60

    def draw(self, rng):
        return replace(Scenario(rules=len(self.lapse)).draw(rng), lapse=self.lapse)


@pytest.mark.parametrize("policy", ["ucb", "epsilon-greedy"])
def test_a_policy_cannot_see_the_true_rates(policy):
    def orders(rates, told):
        simulation, seen = Simulation(Secret(rates), preset(policy), 0.1, [0], told), []
        for _ in range(Secret.days):
            simulation.pass_day()
            seen.append(simulation.order())
            simulation.sweep(seen[-1])
        return np.stack(seen).tolist()

    rates = np.geomspace(1e-12, 1e-8, 30)
    assert orders(rates, told=False) == orders(rates[::-1], told=False)
    assert orders(rates, told=True) != orders(rates[::-1], told=True)


def test_worlds_that_run_side_by_side_do_not_affect_one_another(monkeypatch):
    scenario = Scenario(rules=20, days=200)
    together = lags(scenario, "ucb", seeds=3)
    monkeypatch.setattr(simulator, "RULE_DAYS_AT_ONCE", 1)
    assert (lags(scenario, "ucb", seeds=3).lapses == together.lapses).all()
    assert (world_of(scenario, 0).cost != world_of(scenario, 1).cost).all()


def test_the_intervals_cover_the_truth_about_as_often_as_they_claim():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(200):
        lapses = rng.poisson(3, (20, 10)).astype(float)  # lags of 0.5 to 9.5 days, evenly
        low, high = Lags(lapses, np.zeros(20), np.zeros(20)).mean().interval
        covered += low <= 5 <= high
    assert 0.88 <= covered / 200 <= 0.99


def test_the_95th_percentile_is_of_all_the_seeds_together():
    lapses = np.array([[94.0, 0, 0], [0, 1, 5]])
    assert Lags(lapses, np.zeros(2), np.zeros(2)).percentile(95).value == 1.5
