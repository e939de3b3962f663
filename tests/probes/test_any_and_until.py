import tomllib
from datetime import date, timedelta

import pytest

from retest.config.editing import save_entry
from retest.config.entries import read_entry
from retest.model.tables import Invalid
from retest.probes import observe_all
from retest.probes.reading import read_probes
from retest.repo.files import WorkTree
from retest.repo.view import Repo
from retest.system.stamps import now, today

HOLDS, LAPSED, UNSEEN = {"exists": "a"}, {"exists": "b"}, {"file": "b", "matches": "x"}


def entry(holds_while):
    return {"retest.toml": f'[directive.r]\nrule = "Keep it so"\nholds_while = {holds_while}\n'}


@pytest.mark.parametrize(
    ("probe", "outcome"),
    [
        ({"any": [LAPSED, UNSEEN, HOLDS]}, "holds"),
        ({"any": [LAPSED, UNSEEN]}, "inconclusive"),
        ({"any": [LAPSED, {"any": [LAPSED]}]}, "lapsed"),
        ({"exists": "*", "except": "a"}, "lapsed"),
        ({"missing": "*", "except": ["x", "a"]}, "holds"),
        ({"file": "*", "matches": "x", "except": "a"}, "inconclusive"),
    ],
)
def test_outcomes(repo, probe, outcome):
    repo.commit({"a": "x"})
    probes = read_probes(probe, ("holds_while",))
    assert observe_all(probes, Repo(WorkTree(repo.root))).outcome == outcome


@pytest.mark.parametrize(
    ("probe", "words"),
    [
        ({"any": []}, "an empty list"),
        ({"any": HOLDS}, "must list probes"),
        ({"any": [[HOLDS]]}, "one probe"),
        ({"any": [HOLDS], "except": "a"}, "beside `any`"),
        ({"any": [{"exits": "a"}]}, "did you mean `exists`"),
        ({"any": [{"any": [{"any": [{"any": [HOLDS]}]}]}]}, "nested more than 3"),
        ({"until": "June"}, "a date, such as"),
        ({"until": now()}, "a date, such as"),
    ],
)
def test_bad_probes_are_named(probe, words):
    with pytest.raises(Invalid, match=words):
        read_probes(probe, ("holds_while",))


def test_a_date_is_the_same_however_it_is_written_and_saved(tmp_path):
    prints = set()
    for day in (date(2030, 6, 30), "2030-06-30"):
        keys = {"rule": "r", "holds_while": {"any": [{"until": day}, "make a", HOLDS]}}
        directive = read_entry("r", keys, "draft").directive
        for form in (keys, {"rule": "r", **directive.check.written()}):
            save_entry(tmp_path, "r", form)
            saved = tomllib.loads((tmp_path / "retest.toml").read_text())["directive"]["r"]
            prints.add(read_entry("r", saved, "retest.toml").directive.fingerprint)
        prints.add(directive.fingerprint)
    assert len(prints) == 1


def test_a_day_lapses_once_it_has_passed_and_git_does_not_date_that(repo):
    repo.commit(entry(f"{{ until = {today()} }}"))
    (result,) = repo.retest("run", "r", "--json").json["evidence"]
    assert (result["outcome"], result["portable"]) == ("holds", True)
    repo.commit(entry(f"{{ until = {today() - timedelta(days=1)} }}"))
    assert repo.retest("run", "r").code == 1
    assert repo.retest("when", "r", "--json").json["answer"] == "not-decided-by-git"


def test_when_finds_the_commit_that_took_the_last_branch(repo):
    repo.commit({"a": "", "b": "", **entry('{ any = [{ exists = "a" }, { exists = "b" }] }')})
    repo.commit({"a": None})
    last = repo.commit({"b": None})
    repo.commit({"c": ""})
    assert last[:7] in repo.retest("when", "r").out


@pytest.mark.parametrize(
    ("removed", "answer"),
    [("2020-02-01", "not-decided-by-git"), ("2020-12-15", "dated"), (None, "not-decided-by-git")],
)
def test_when_blames_no_commit_that_a_date_outlasted(repo, removed, answer):
    check = entry('{ any = [{ exists = "shim" }, { until = 2020-11-30 }] }')
    repo.commit(check | ({"shim": ""} if removed else {}), date="2020-01-01T12:00:00")
    if removed:
        repo.commit({"shim": None}, date=f"{removed}T12:00:00")
    repo.commit({"c": ""})
    dating = repo.retest("when", "r", "--json").json
    assert (dating["answer"], "ended on 2020-11-30" in dating["detail"]) == (answer, True)


def test_a_branch_of_this_machine_makes_the_result_its_own(repo):
    repo.commit({"a": "", **entry('{ any = [{ exists = "a" }, { installed = "sh" }] }')})
    assert not repo.retest("run", "r", "--json").json["evidence"][0]["portable"]


def test_a_branch_needs_trust_as_it_would_alone(repo):
    branches = '["touch ran", { file = ".env", matches = "KEY" }, { exists = "../x" }]'
    repo.commit({".gitignore": ".env\n", **entry(f"{{ any = {branches} }}\non_host = true")})
    repo.write({".env": "KEY=planted\n"})
    ran = repo.retest("run", "r")
    assert (ran.code, (repo.root / "ran").exists()) == (3, False)
    assert "retest trust r" in ran.words
    asked = repo.retest("trust", "r", stdin="n\n").words
    assert all(words in asked for words in ("touch ran", "reads .env", "outside the project"))


@pytest.mark.sandbox
def test_a_command_may_be_a_branch(repo):
    repo.commit({"a": "", **entry('{ any = [{ exists = "b" }, "test -f a"] }')})
    assert repo.retest("run", "r").code == 0
    repo.commit({"a": None})
    assert "nothing is at b, and `test -f a`" in repo.retest("run", "r").words
