"""What format 1 derived for each recipe, and the confirmation that it stored for the lapse."""

import json
from pathlib import Path

import pytest
import tomlkit

from retest.config.entries import read_entry
from retest.derive.recipes import RECIPES
from tests.decisions.support import states, sweep

FROZEN = Path(__file__).parent / "fixtures/1/derived.jsonl"
RELEASED = list(map(json.loads, FROZEN.read_text().splitlines()))
# These tested no reason, and are now claims.
PREMISES = [
    case
    for case in RELEASED
    if case["recipe"] in ("automation", "tool", "lost-name") or "is pinned" in case["rule"]
]
LATER = list(map(json.loads, (FROZEN.parents[1] / "2/derived.jsonl").read_text().splitlines()))
CASES = [case for case in RELEASED if case not in PREMISES] + LATER
OF_FILES = [case for case in RELEASED if case["recipe"] not in ("not-installed", "lacks-module")]


def lapsed_and_confirmed(repo, case):
    repo.commit({"AGENTS.md": f"## Rules\n\n- {case['rule']}\n", **case["before"]})
    repo.commit(case["change"] | {".retest/decisions.jsonl": case["decision"]})
    return repo


@pytest.mark.parametrize("case", CASES, ids=[case["id"] for case in CASES])
def test_the_id_and_the_fingerprint_are_the_same(repo, case):
    """A new fingerprint turns every such rule that users have from holding to never tested."""
    ((id, state),) = states(lapsed_and_confirmed(repo, case)).items()
    assert (id, state.directive.recipe) == (case["id"], case["recipe"])
    assert state.directive.check.fingerprinted() == case["check"]
    assert state.directive.fingerprint == case["fingerprint"]
    accepted = read_entry(id, {"rule": case["rule"]} | state.directive.check.written(), "")
    assert accepted.directive.fingerprint == case["fingerprint"]


@pytest.mark.parametrize("case", OF_FILES, ids=[case["id"] for case in OF_FILES])
def test_a_confirmed_lapse_stays_answered(repo, case):
    assert sweep(lapsed_and_confirmed(repo, case)) == 0
    assert repo.statuses() == {case["id"]: "kept"}
    assert repo.retest("sweep", "--audit").code == 0


def test_a_lapse_of_a_check_that_is_now_a_claim_closes_when_it_is_mended(repo):
    case = PREMISES[0]
    entry = tomlkit.dumps({"directive": {case["id"]: {"rule": case["rule"], **case["check"]}}})
    repo.commit({"AGENTS.md": f"- {case['rule']}\n", **case["before"]})
    assert sweep(repo.write(case["change"] | {"retest.toml": entry})) == 1
    assert states(repo)[case["id"]].latest.fingerprint == case["fingerprint"]

    assert sweep(repo.write({"retest.toml": None})) == 1
    assert sweep(repo.write(case["before"])) == 0
    assert repo.statuses() == {case["id"]: "no-check"}


def test_every_recipe_that_derives_is_frozen():
    assert {case["recipe"] for case in CASES} == {each.name for each in RECIPES if each.derives}


@pytest.mark.parametrize("makefile", ["Makefile", "GNUmakefile"])
def test_to_accept_a_derived_check_keeps_its_evidence(repo, makefile):
    rule = "- After changing a flag, run `make docs` to regenerate the pages."
    repo.commit({"AGENTS.md": rule, makefile: b"docs:\n\ttrue\n"})
    assert sweep(repo) == 0
    (id,) = repo.statuses()
    repo.retest("suggest", "--accept", id)
    assert ("task =" in (repo.root / "retest.toml").read_text()) == (makefile == "Makefile")
    assert repo.statuses() == {id: "holding"}


def test_a_lapse_that_was_confirmed_under_another_spelling_stays_answered(repo):
    case = CASES[0]
    respelt = case | {"decision": case["decision"].replace(case["fingerprint"], "0" * 32)}
    assert sweep(lapsed_and_confirmed(repo, respelt)) == 0
    assert repo.statuses() == {case["id"]: "kept"}

    assert sweep(repo.write(case["before"])) == 0
    assert sweep(repo.write(case["change"])) == 1


def test_a_claim_that_was_stored_with_its_emphasis_stays_answered(repo):
    claim = "**requests** is pinned to 2.28"
    silence = f'[[audit.silence]]\nclaim = "{claim}"\nreason = "It is for the old branch."'
    repo.write({"AGENTS.md": f"{claim}.", "requirements.txt": "requests==2.32.0"})
    assert repo.retest("audit").code == 1
    assert repo.write({"retest.toml": silence}).retest("audit").code == 0
