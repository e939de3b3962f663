import os
from datetime import timedelta

import pytest

from retest.model.config import Settings
from retest.model.evidence import Method, Outcome
from retest.operations.project import Project
from retest.operations.project.watching import Watcher
from retest.operations.sweep.planning import plan
from retest.scheduling.presets import load_policy
from retest.scheduling.scenario import Scenario
from retest.system.stamps import now
from tests.scheduling.ledgers import live_through, result

PAIR = """
    [directive.a]
    rule = "First."
    holds_while = { file = "a.txt", matches = "yes" }
    [directive.b]
    rule = "Second."
    holds_while = { file = "b.txt", matches = "yes" }
    [directive.never]
    rule = "Never force-push."
    kind = "irreversible"
"""


@pytest.fixture
def pair(repo):
    return repo.write({"retest.toml": PAIR, "a.txt": "yes", "b.txt": "yes"})


def store(repo, id, days_ago, outcome=Outcome.HOLDS, **fields):
    with Project(repo.root) as project:
        directive, time = project.find(id), now() - timedelta(days=days_ago)
        watched = Watcher(project.tree, project.config).digest(directive)
        project.ledger.append(result(directive, time, outcome, watched=watched, **fields))


def picks(repo):
    with Project(repo.root) as project:
        return {p.directive.id: p for p in plan(project, project.states(), Settings(), seed=0)}


@pytest.mark.parametrize("policy", ["ucb", "epsilon-greedy", "round-robin"])
def test_a_real_sweep_and_the_simulator_pick_the_same_order_from_the_same_history(repo, policy):
    scenario = Scenario(rules=24, days=150, lifetimes=(20, 100, 2000), change_every=15)
    settings = Settings(policy=policy, epsilon=0)
    simulation = live_through(repo, scenario, load_policy(settings, repo.root))
    assert simulation.history.lapses.sum() > 20
    assert simulation.history.changed.any()

    reply = repo.retest("sweep", "--policy", policy, "--epsilon", 0, "--json")
    swept = [record["directive"] for record in reply.json["evidence"]]
    assert swept == [f"rule-{number}" for number in simulation.order()[0]]


def test_only_testable_rules_are_picked_and_the_untested_first(pair):
    store(pair, "a", days_ago=200)
    whys = {id: pick.why for id, pick in picks(pair).items()}
    assert list(whys) == ["b", "a"]
    assert "never tested" in whys["b"]
    assert whys["a"] == "last tested 200d ago; due by max_wait"


def test_a_lapse_waits_until_its_file_or_its_check_changes(pair):
    store(pair, "a", 20, Outcome.LAPSED)
    store(pair, "b", 10)
    assert list(picks(pair)) == ["b", "a"]
    pair.write({"a.txt": "mended"})
    assert list(picks(pair)) == ["a", "b"]
    pair.write({"a.txt": "yes", "retest.toml": PAIR.replace('"yes"', '"y"', 1)})
    assert list(picks(pair)) == ["a", "b"]


def test_a_check_that_keeps_failing_backs_off(pair):
    store(pair, "b", 1)
    store(pair, "a", 3, Outcome.INCONCLUSIVE)
    assert list(picks(pair)) == ["a", "b"]
    store(pair, "a", 2, Outcome.INCONCLUSIVE)
    store(pair, "a", 1, Outcome.INCONCLUSIVE)
    assert list(picks(pair)) == ["b", "a"]
    assert picks(pair)["a"].why == "inconclusive 3 times running; backing off"


def test_costs_are_learnt_from_conclusive_runs_of_the_check_as_it_stands(pair):
    store(pair, "a", 9, duration=500, fingerprint="an older check")
    store(pair, "a", 8, duration=10)
    store(pair, "a", 7, Outcome.INCONCLUSIVE, duration=0)
    store(pair, "a", 6, duration=20)
    assert picks(pair)["a"].cost == 15


@pytest.mark.parametrize(
    "fields",
    [
        {"proof": True},
        {"method": Method.CLAIM, "claim": "a.txt"},
        {"method": Method.VIOLATION},
        {"machine": "elsewhere"},
    ],
    ids=str,
)
def test_results_of_another_kind_of_test_do_not_count(pair, fields):
    store(pair, "a", 1, **fields)
    assert "never tested" in picks(pair)["a"].why


def test_a_flood_of_other_machines_results_does_not_hide_our_own(pair):
    store(pair, "a", 5)
    with Project(pair.root) as project:
        directive = project.find("a")
        project.ledger.merge(result(directive, now(), machine="elsewhere") for _ in range(500))
    assert "tested 5d ago" in picks(pair)["a"].why


@pytest.mark.parametrize(
    ("keys", "edited", "noticed"),
    [
        ('holds_while = { file = "src/*.py", lacks = "x" }', "src/a.py", True),
        ('holds_while = { file = "src/*.py", lacks = "x" }', "check.sh", False),
        ('holds_while = { exists = "src/*.py" }', "src/a.py", False),
        ('holds_while = { exists = "src/*.py" }', "src/new.py", True),
        ('holds_while = { dependency = "click" }', "pyproject.toml", True),
        ('holds_while = "sh ./check.sh"', "check.sh", True),
        ('violation = { obey = "true", violate = "sh check.sh" }', "check.sh", True),
        ('holds_while = "true"', "web/package-lock.json", True),
        ('holds_while = "true"\nwatch = ["src"]', "src/deep/b.py", True),
        ('holds_while = "true"\nwatch = ["src"]', "web/package-lock.json", False),
        ('holds_while = "true"\nwatch = ["../outside"]', "../outside", False),
        ('holds_while = "linter --check"', "../tools/bin/linter", True),
        ('holds_while = { not_installed = "linter" }', "../tools/bin/linter", True),
        ('holds_while = "make test"', "../tools/bin/python3", True),
        ('holds_while = "true"', "../tools/lib/python3.12/site-packages/x-1.dist-info/A", True),
        ('holds_while = { exists = "src" }', "../tools/bin/python3", False),
    ],
)
def test_what_a_rule_watches(repo, monkeypatch, keys, edited, noticed):
    def digest():
        with Project(repo.root) as project:
            return Watcher(project.tree, project.config).digest(project.find("it"))

    monkeypatch.setenv("PATH", str(repo.root.parent / "tools/bin"), prepend=os.pathsep)
    files = dict.fromkeys(["src/a.py", "src/deep/b.py", "check.sh", "../tools/bin/other"], "")
    repo.write(files | {"retest.toml": f'[directive.it]\nrule = "It."\n{keys}\n'})
    before = digest()
    repo.write(files)  # written again, as a fresh checkout would
    assert digest() == before
    repo.write({edited: "# new"})
    assert (digest() != before) == noticed
