"""Bad input gets a file, a line, a cause and a suggestion, and costs only its own entry."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from retest.config.entries import read_entry
from retest.config.loading import load_config
from retest.model.tables import Invalid
from retest.repo.files import WorkTree

GOOD = '[directive.good]\nrule = "Be good."\nholds_while = { exists = "retest.toml" }\n\n'
BAD = '[directive.bad]\nrule = "Be bad."\n'

# The text that follows GOOD; the fault's line; words that the message must have.
FAULTS = {
    "unknown key": (BAD + 'hold_while = "true"', 7, "did you mean `holds_while`?"),
    "wrong type": (BAD + 'weight = "high"', 7, "it must be a number"),
    "weight": (BAD + "weight = nan", 7, "it must be above 0"),
    "no rule": ('[directive.bad]\nkind = "preference"', 5, "`rule` is missing"),
    "unknown kind": (BAD + 'kind = "risky"', 7, 'one of "checkable"'),
    "bad pattern": (BAD + 'holds_while = { file = "a", matches = "(" }', 7, "regular expression"),
    "huge pattern": (BAD + 'holds_while = {file="a", lacks="(a{9999}){9999}"}', 7, "repeats"),
    "bad duration": (BAD + 'timeout = "soon"', 7, 'like "30s"'),
    "bad range": (BAD + 'holds_while = { dependency = "a", is = "<<" }', 7, "bad `is`"),
    "unknown probe": (BAD + 'holds_while = [\n"true",\n{ exist = "a" },\n]', 9, "`exists`?"),
    "empty command": (BAD + 'holds_while = " "', 7, "is empty"),
    "half a violation": (BAD + '[directive.bad.violation]\nobey = "a"', 7, "`violate` is missing"),
    "no trials": (BAD + 'violation = { obey = "a", violate = "b", trials = 0 }', 7, "from 1 to"),
    "irreversible": (BAD + 'kind = "irreversible"\nholds_while = "true"', 8, "remove the check"),
    "preference": (BAD + 'kind = "preference"\nholds_while = "true"', 8, "remove the check"),
    "unknown sandbox": (BAD + 'holds_while = "true"\nsandbox = "pyton"', 8, "`python`?"),
    "unescaped pattern": (BAD + 'holds_while = { file = "a", lacks = "\\d" }', 7, "single quotes"),
    "unclosed list": (BAD + 'watch = ["a"\n\n[retest]', 7, "not valid TOML"),
    "same id twice": (BAD + BAD, 7, "its own name"),
    "unknown table": ('[directives.bad]\nrule = "a"', 5, "did you mean `directive`?"),
    "setting": ('[retest]\nbudget = "ten"', 6, 'like "30s"'),
    "range": ("[retest]\nepsilon = 5", 6, "from 0 to 1"),
    "no wait": ('[retest]\nmax_wait = "0d"', 6, "more than 0"),
    "unknown policy": ('[retest]\npolicy = "ubc"', 6, "did you mean `ucb`?"),
    "policy outside": (f"[retest]\npolicy = '{__file__}'", 6, "retest trust"),
    "size": ('[sandbox.big]\nmemory = "lots"', 6, 'like "512m"'),
}


@pytest.mark.parametrize(("text", "line", "words"), FAULTS.values(), ids=FAULTS)
def test_a_fault_is_placed_and_explained(tmp_path, text, line, words):
    (tmp_path / "retest.toml").write_text(GOOD + text + "\n")
    config = load_config(WorkTree(tmp_path))
    (problem,) = config.problems
    assert str(problem).startswith(f"retest.toml:{line}: ")
    assert words in str(problem)
    assert [e.directive.id for e in config.entries if e.directive.testable] == ["good"]


def test_the_good_entries_still_run_and_the_bad_one_stays_listed(repo):
    sweep = repo.write({"retest.toml": GOOD + BAD + "wieght = 2\n"}).retest("sweep", "--json")
    assert sweep.code == 2
    assert "retest.toml:7: unknown key `wieght`; did you mean `weight`?" in sweep.err
    assert [(e["directive"], e["outcome"]) for e in sweep.json["evidence"]] == [("good", "holds")]
    assert repo.statuses() == {"good": "holding", "bad": "inconclusive"}


def test_an_irreversible_rule_stays_so_when_its_entry_does_not_parse(repo):
    repo.write({"retest.toml": BAD + 'kind = "irreversible"\nreason = unquoted\n'})
    assert repo.statuses() == {"bad": "unverifiable"}


@pytest.mark.parametrize(
    ("typed", "words"), [("god", "did you mean good?"), ("goo", "starts 2 ids"), ("", "2 ids")]
)
def test_an_unknown_or_ambiguous_id(repo, typed, words):
    repo.write({"retest.toml": GOOD + GOOD.replace("good", "goose-chase")})
    reply = repo.retest("run", typed)
    assert (reply.code, words in reply.err) == (2, True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_way_that_it_was_saved_changes_nothing(tmp_path, encoding, line_end):
    text = GOOD + '[directive.cafe]\nrule = "Café first."\nholds_while = """\ntrue\ntrue"""'
    file = tmp_path / "retest.toml"
    file.write_bytes(text.encode())
    clean = load_config(WorkTree(tmp_path))
    file.write_bytes(text.replace("\n", line_end).encode(encoding))
    assert len(clean.entries) == 2
    assert load_config(WorkTree(tmp_path)) == clean


def test_the_local_file_wins_key_by_key_and_owns_its_faults(tmp_path):
    (tmp_path / "retest.toml").write_text(GOOD + '[retest]\nbudget = "1m"\npolicy = "random"')
    (tmp_path / "retest.local.toml").write_text(
        '[directive.good]\nweight = 5\n[retest]\nbudget = "2m"\nsorces = []'
    )
    config = load_config(WorkTree(tmp_path))
    assert (config.settings.budget, config.settings.policy) == ("2m", "random")
    assert (config.entries[0].directive.weight, config.entries[0].directive.testable) == (5, True)
    assert [(p.path, p.line) for p in config.problems] == [("retest.local.toml", 5)]


KEYS = "rule kind holds_while violation obey violate is file key contains fails os timeout weight"
values = st.recursive(
    st.one_of(st.text(max_size=4), st.integers(), st.floats(), st.booleans(), st.dates()),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(KEYS.split()), inner),
    max_leaves=8,
)


@given(st.sampled_from(KEYS.split()), values)
def test_any_value_is_either_read_or_explained(key, value):
    with contextlib.suppress(Invalid):
        assert read_entry("id", {"rule": "A rule.", key: value}, "file").directive.fingerprint
