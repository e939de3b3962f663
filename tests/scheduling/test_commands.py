import tomllib
from dataclasses import replace

import numpy as np
import pytest

from retest.model.config import Settings
from retest.model.units import parse_duration
from retest.scheduling.lags import Lags
from retest.scheduling.presets import load_policy
from retest.scheduling.scenario import Scenario
from retest.scheduling.simulator import simulate, world_of
from retest.scheduling.tuning import search
from tests.scheduling.ledgers import live_through

TINY = "rules = 12\ndays = 100\nlifetimes = [30, 300]\n"


@pytest.mark.slow
def test_simulate_reports_each_policy_and_repeats_exactly(repo):
    repo.write({"tiny.toml": TINY, "bold.toml": "confidence = 3"})
    command = ("simulate", "--scenario", "tiny.toml", "--seeds", 6, "--policy", "bold.toml")
    policies = repo.retest(*command, "--json").json["policies"]
    assert set(policies) == {
        "ucb",
        "epsilon-greedy",
        "bold.toml",
        "round-robin",
        "random",
        "oracle",
    }
    low, high = policies["ucb"]["mean_lag_interval"]
    assert low < policies["ucb"]["mean_lag_days"] < high < policies["random"]["mean_lag_days"]
    printed = repo.retest(*command, "--plot", "lag.svg").out
    assert f"{policies['epsilon-greedy']['mean_lag_days']:.1f} (" in printed
    assert max(map(len, printed.splitlines())) <= 80
    assert "round-robin" in (repo.root / "lag.svg").read_text()


def test_simulate_says_when_nothing_lapsed(repo):
    repo.write({"calm.toml": "rules = 1\ndays = 2\nlifetimes = [1e9]"})
    reply = repo.retest("simulate", "--scenario", "calm.toml")
    assert "No rule lapsed" in reply.out
    assert not reply.err
    figures = repo.retest("simulate", "--scenario", "calm.toml", "--json").json["policies"]["ucb"]
    assert figures["mean_lag_days"] is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["simulate", "--scenario", "standrad"], 'did you mean "standard"'),
        (["simulate", "--plot", "lag.txt"], "must end in one of .png"),
        (["tune", "--plot", "nowhere/lag.png"], "there is no folder nowhere"),
        (["tune", "--within", "soon"], "is not a duration"),
        (["tune", "--within", "1h"], "must be 12h or more"),
        (["tune"], "no rule has a check"),
    ],
)
def test_bad_usage(repo, arguments, message):
    reply = repo.retest(*arguments)
    assert reply.code == 2
    assert message in reply.words


@pytest.mark.slow
def test_tune_saves_a_budget_that_works_in_the_world_that_made_the_history(repo):
    scenario = Scenario(rules=24, days=500, lifetimes=(40, 400))
    live_through(repo, scenario, load_policy(Settings(), repo.root))
    config = repo.root / "retest.toml"
    config.write_text(config.read_text() + '\n[retest]\npolicy = "round-robin"\n')

    answer = repo.retest("tune", "--within", "3d", "--write", "--json").json
    assert (answer["thin_history"], answer["policy_changed"]) == (False, True)
    assert config.read_text().startswith("# Ours.")
    saved = Settings(**tomllib.loads(config.read_text())["retest"])
    assert saved.policy != "round-robin"

    class Truth:
        days = 365

        def draw(self, _):
            return world_of(scenario, 0)

    share = parse_duration(saved.budget) / world_of(scenario, 0).cost.sum()
    lag = simulate(Truth(), load_policy(saved, repo.root), share, range(40)).mean().value
    assert lag == pytest.approx(3, rel=0.25)


@pytest.mark.slow
def test_tune_says_when_the_history_is_thin_and_writes_nothing_unasked(repo):
    config = '[directive.a]\nrule = "A."\nholds_while = "touch ran"\n'
    reply = repo.write({"retest.toml": config}).retest("tune")
    assert "too thin" in reply.words
    assert "a guess for the 1 that never ran" in reply.words
    assert {file.name for file in repo.root.iterdir()} == {".git", "retest.toml"}
    assert (repo.root / "retest.toml").read_text() == config


@pytest.mark.parametrize(
    ("on_fresh_seeds", "thin", "changed"),
    [(0.95, False, True), (0.95, True, False), (0.5, True, True), (1, False, False)],
)
def test_a_winner_must_win_again_on_fresh_seeds(tmp_path, on_fresh_seeds, thin, changed):
    present = load_policy(Settings(), tmp_path)
    lucky = replace(present, confidence=2)

    def run(policy, share, seeds):
        factor = (on_fresh_seeds if seeds.start else 0.5) if policy == lucky else 1
        lapses = np.zeros((len(seeds), 2000))
        lapses[:, round(20 * factor / share)] = 1
        return Lags(lapses, np.zeros(len(seeds)), np.zeros(len(seeds)))

    found = search(run, present, target=100, total_cost=100, seeds=5, thin=thin)
    assert found.winner == lucky
    assert found.policy == (lucky if changed else present)
    assert 80 < found.lags.mean().value <= 100


def test_a_world_with_no_lapse_has_nothing_to_plot(repo):
    repo.write({"calm.toml": "rules = 1\ndays = 1\nlifetimes = [1e9]"})
    reply = repo.retest("simulate", "--scenario", "calm.toml", "--plot", "lag.svg")
    assert (reply.code, "no rule lapsed" in reply.err) == (2, True)
