from retest.operations.census import MOST_DATED
from tests.reports.rig import CHECKS, RULES, bakery, days_ago, lapsing, remember


def test_each_count_is_of_the_rules_that_it_names(repo):
    census = bakery(repo).retest("census", "--json").json
    counts = {name: count for name, count in census.items() if isinstance(count, int)}
    assert counts == {
        "directives": 6,
        "with_reason": 1,
        "with_check": 4,
        "tested": 2,
        "lapsed": 1,
        "checkable": 3,
        "violation": 1,
        "unverifiable": 1,
        "preference": 1,
        "guessed": 0,
    }


def test_a_lapse_that_takes_a_command_is_timed_from_when_it_was_first_seen(repo):
    (lapse,) = bakery(repo).retest("census", "--json").json["lapses"]
    assert (lapse["directive"], lapse["days"], lapse["commit"]) == ("migrate", 12, None)
    words = repo.retest("census").words
    assert "migrate lapse first seen 12 days ago" in words
    assert "2 checks have given no result yet" in words


def test_a_lapse_in_the_files_is_timed_from_its_commit(repo):
    files = {"AGENTS.md": RULES, "retest.toml": CHECKS, "prices.csv": "", "prices.sh": ""}
    repo.commit(files, date=days_ago(200).isoformat())
    culprit = repo.commit({"prices.sh": None}, date=days_ago(90).isoformat())
    repo.commit({"other": ""})
    repo.retest("run", "prices")
    (lapse,) = repo.retest("census", "--json").json["lapses"]
    assert (lapse["days"], lapse["commit"]) == (90, culprit)
    assert f"lapsed 90 days ago, at commit {culprit[:8]}" in repo.retest("census").words


def test_dating_a_false_claim_never_runs_the_rules_command(repo, tmp_path):
    ran = tmp_path / "ran"
    rule = "Always run `scripts/setup.sh` first."
    entry = f'[directive.a]\nrule = "{rule}"\nholds_while = "touch {ran}"\non_host = true'
    files = {
        "AGENTS.md": f"- {rule}",
        "retest.toml": entry,
        "scripts/setup.sh": "",
        "scripts/b": "",
    }
    repo.commit(files, date=days_ago(50).isoformat())
    culprit = repo.commit({"scripts/setup.sh": None}, date=days_ago(30).isoformat())
    trusting = {"RETEST_TRUST": "all"}
    repo.retest("sweep", env=trusting)
    ran.unlink()
    (lapse,) = repo.retest("census", "--json", env=trusting).json["lapses"]
    assert (lapse["commit"], ran.exists()) == (culprit, False)


def test_only_so_many_lapses_are_dated_and_the_rest_say_so(repo):
    names = [f"f{number}" for number in range(MOST_DATED + 2)]
    repo.commit(dict.fromkeys(names, ""))
    lapsing(repo, len(names)).commit(dict.fromkeys(names))
    repo.retest("sweep")
    words = repo.retest("census").words
    assert words.count("at commit") == MOST_DATED
    assert "2 lapses are timed from when a test first saw" in words


def test_a_kept_rule_still_counts_as_lapsed_and_a_withdrawn_one_not_at_all(repo):
    remember(bakery(repo), "cache", "lapsed", 3)
    repo.retest("confirm", "migrate", "--note", "still wanted")
    repo.retest("withdraw", "cache", "--note", "gone")
    census = repo.retest("census", "--json").json
    assert census["directives"] == 5
    assert [(each["directive"], each["kept"]) for each in census["lapses"]] == [("migrate", True)]


def test_an_empty_project_has_nothing_to_count_and_gains_no_ledger(repo):
    reply = repo.retest("census")
    assert (reply.code, reply.words) == (0, "No rules were found, so there is nothing to count.")
    assert not (repo.root / ".retest").exists()
