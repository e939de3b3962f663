"""A made-up history, whose lapses and changes are known."""

import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from benchmarks.census.history import Ending, Spell, spells_in
from benchmarks.census.rates import THE_REST, by_family, rate_of
from tests.docs.examples import ROOT

RULES = {
    "kept": "- Always add a setting to `src/kept.py`.",
    "gone": "- Always put a route in `src/gone.py`.",
    "tidied": "- Always put a fixture in `src/tidied.py`.",
    "back": "- Always put a plugin in `src/back.py`.",
}


def on(day, hour=12):
    return (datetime(2025, 1, 1, hour, tzinfo=UTC) + timedelta(days=day)).isoformat()


def agents(*left_out):
    return {"AGENTS.md": "\n".join(text for name, text in RULES.items() if name not in left_out)}


@pytest.fixture
def history(repo):
    sources = {f"src/{name}.py": "x = 1\n" for name in RULES}
    repo.commit(sources | {"uv.lock": "version = 1\n"}, on(-50))
    repo.commit(agents(), on(0))
    repo.commit({"uv.lock": "version = 2\n"}, on(5))
    repo.commit({"src/kept.py": None}, on(7, hour=9))  # no night sees this
    repo.commit({"src/kept.py": "x = 2\n"}, on(7))
    repo.commit({"src/gone.py": None}, on(10))
    repo.commit({"src/tidied.py": None}, on(20, hour=9))
    repo.commit(agents("tidied"), on(20))
    repo.commit({"src/back.py": None}, on(30))
    repo.commit({"src/back.py": "x = 1\n"}, on(34))
    repo.commit({"uv.lock": "version = 3\n"}, on(40))
    return repo


def test_each_condition_is_followed_to_its_own_end(history):
    assert sorted(
        (each.days, each.idle_changes, each.ending, each.signalled, each.stale_days, each.mended)
        for each in spells_in(history.root)
    ) == [
        (10, 1, Ending.LAPSED, True, 30, False),
        (20, 1, Ending.MENDED_AT_ONCE, True, 0, False),
        (30, 1, Ending.LAPSED, True, 4, True),
        (40, 2, None, False, 0, False),
    ]


def test_a_condition_that_came_back_is_taken_up_at_the_next_reading(history):
    spells = spells_in(history.root, read_every=34)
    assert sorted(each.days for each in spells) == [6, 10, 20, 30, 40]


def test_a_helper_that_only_moved_is_no_lapse(repo):
    helper = "def safe_join(a, b):\n    return a + b\n"
    repo.commit({"AGENTS.md": "- Use `safe_join()`.", "src/paths.py": helper}, on(0))
    repo.commit({"src/paths.py": None, "src/files.py": helper}, on(3))
    (check,) = (spell for spell in spells_in(repo.root) if not spell.is_claim)
    assert (check.family, check.days, check.ending) == ("helper", 3, Ending.UNFLAGGED)


def test_a_lapse_in_a_file_that_is_not_watched_is_not_signalled(repo):
    files = {
        "AGENTS.md": "- Always run `make lint` first.",
        "Makefile": "include tasks/rules\n",
        "tasks/rules": "lint:\n\ttrue\n",
    }
    repo.commit(files, on(0))
    repo.commit({"tasks/rules": "check:\n\ttrue\n"}, on(3))
    assert [(each.ending, each.signalled) for each in spells_in(repo.root)] == [
        (Ending.LAPSED, False)
    ]


def test_rules_that_rest_on_one_thing_lapse_once(repo):
    files = {"AGENTS.md": RULES["gone"], "CLAUDE.md": "- Never import `src/gone.py` from a test."}
    repo.commit(files | {"src/gone.py": "", "src/other.py": ""}, on(0))
    repo.commit({"src/gone.py": None}, on(3))
    assert [spell.ending for spell in spells_in(repo.root)] == [Ending.LAPSED]


def a_year_of(family, ending=None):
    return Spell(family=family, is_claim=True, days=365, ending=ending)


def test_families_with_few_lapses_are_pooled():
    paths = [a_year_of("path", Ending.LAPSED), a_year_of("path", Ending.MENDED_AT_ONCE)] * 5
    rates = by_family([paths, [a_year_of("task", Ending.LAPSED), *[a_year_of("pin")] * 3]])
    assert {name: rate.a_year for name, rate in rates.items()} == {"path": 0.5, THE_REST: 0.25}


def test_lapses_in_one_repository_give_a_wider_interval_than_as_many_spread_over_all():
    lapse, holds = a_year_of("path", Ending.LAPSED), a_year_of("path")
    bunched = rate_of([[lapse] * 4, *[[holds] * 4] * 3])
    spread = rate_of([[lapse, holds, holds, holds]] * 4)
    assert bunched.a_year == spread.a_year == 0.25
    assert bunched.interval[0] < spread.interval[0] <= spread.interval[1] < bunched.interval[1]


@pytest.mark.slow
def test_the_command_counts_and_dates_what_the_fleet_finds(history, tmp_path_factory):
    clones = tmp_path_factory.mktemp("clones")
    sample = clones / "sample.json"
    sample.write_text(json.dumps([{"repo": "acme/shop", "commit": history.commit(date=on(45))}]))
    history.git("clone", "--bare", ".", str(clones / "acme+shop"))
    command = [sys.executable, "-m", "benchmarks.census", clones, "--sample", sample]
    printed = subprocess.check_output(command, cwd=ROOT, text=True)
    assert "rules: 3 " in printed
    assert "unlabelled: acme/shop AGENTS.md:2, 35 days" in printed
    assert "2 lapses in 0.3 years" in printed
