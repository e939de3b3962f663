"""The `issue` probe in each command, with `--online` and without."""

import socket

import pytest

from retest.hosts.hook.evidence import briefing
from retest.operations.add import add
from retest.operations.job import Location
from retest.operations.run import run
from retest.operations.sweep import SweepOptions, sweep
from tests.forges.server import FIXED, ISSUE, OPEN, PATH

PROBE = f'{{ issue = "{ISSUE}" }}'
HERE, GONE = '{ exists = "shim.py" }', '{ exists = "gone.py" }'


def entry(check, id="shim", more=""):
    return f'[directive.{id}]\nrule = "Keep the {id}."\nholds_while = {check}\n{more}\n'


@pytest.fixture
def shim(repo, forge):
    forge.answer(PATH, OPEN)
    repo.commit({"retest.toml": entry(PROBE), "shim.py": ""})
    return repo


def test_it_holds_while_open_lapses_once_fixed_and_holds_again_if_reopened(shim, forge):
    assert (shim.retest("sweep", "--online").code, shim.statuses()) == (0, {"shim": "holding"})
    forge.answer(PATH, FIXED | {"title": "a private title"})
    lapsed = shim.retest("run", "shim", "--online")
    assert lapsed.code == 1
    assert "acme/frob#12 was closed on 2026-03-01" in lapsed.words
    assert "try the workaround's violation" in lapsed.words
    assert "private title" not in shim.retest("export").out
    assert shim.retest("sweep").code == 1
    assert shim.retest("when", "shim", "--json").json["answer"] == "not-decided-by-git"

    forge.answer(PATH, OPEN)
    assert shim.retest("sweep", "--online", env={"RETEST_MACHINE": "other"}).code == 0


def test_no_clear_answer_is_inconclusive(shim, forge):
    forge.answer(PATH, status=404)
    assert (shim.retest("sweep", "--online").code, shim.statuses()) == (3, {"shim": "inconclusive"})


def test_offline_it_is_counted_and_nothing_is_asked_or_recorded(shim, forge):
    swept = shim.retest("sweep", "--json")
    assert (swept.code, swept.json["not_asked"], swept.json["not_applicable"]) == (0, ["shim"], [])
    assert "1 not asked" in shim.retest("sweep").words
    assert "--online" in shim.retest("run", "shim").words
    assert "--online" in shim.retest("status").words
    assert "--online" in shim.retest("schedule", "cron").err
    assert "only its forge" in shim.retest("prove", "shim").words
    for command in ("audit", "report", "when shim", "show shim", "sweep --online --dry-run"):
        assert shim.retest(*command.split()).code == 0
    assert run(Location(shim.root, for_agent=True), ["shim"]).exit_code == 0
    assert briefing.current(str(shim.root)) == ""
    assert (forge.requests, shim.retest("export").out) == ([], "")
    assert shim.statuses() == {"shim": "untested"}


def test_only_an_online_sweep_opens_a_connection(shim, forge, monkeypatch):
    connect, reached = socket.socket.connect, []
    monkeypatch.setattr(
        socket.socket, "connect", lambda s, to: reached.append(to) or connect(s, to)
    )
    sweep(Location(shim.root))
    assert reached == []
    sweep(Location(shim.root), SweepOptions(online=True))
    assert reached == [forge.server_address]


def test_offline_the_rest_of_a_check_is_recorded_only_where_it_settles_the_matter(shim, forge):
    checks = {
        "all-here": f"[{PROBE}, {HERE}]",
        "all-gone": f"[{PROBE}, {GONE}]",
        "all-unseen": f'[{PROBE}, {{ file = "gone.py", matches = "x" }}]',
        "any-here": f"{{ any = [{PROBE}, {HERE}] }}",
        "any-gone": f"{{ any = [{GONE}, {PROBE}] }}",
    }
    config = "".join(entry(check, id) for id, check in checks.items())
    shim.write({"retest.toml": config + entry(HERE, "only", f"only_if = {PROBE}")})
    swept = shim.retest("sweep", "--json").json
    assert sorted(swept["not_asked"]) == ["all-here", "any-gone", "only"]
    outcomes = {each["directive"]: each["outcome"] for each in swept["evidence"]}
    assert outcomes == {"all-gone": "lapsed", "all-unseen": "inconclusive", "any-here": "holds"}
    assert shim.retest("sweep", "--online", "--json").json["not_asked"] == []
    assert len(forge.requests) == 1


def test_offline_it_takes_no_other_rules_turn(shim):
    shim.write({"retest.toml": entry(PROBE) + entry(HERE, "other")})
    for _ in range(2):
        (tested,) = shim.retest("sweep", "--max", 1, "--json").json["evidence"]
        assert tested["directive"] == "other"


def test_add_saves_it_untested_and_says_so(repo, forge):
    repo.commit({"shim.py": ""})
    added = repo.retest("add", "alone", "--rule", "Keep the hook.", "--holds-while", PROBE)
    assert (added.code, "--online" in added.words) == (0, True)
    keys = {"rule": "Use the shim.", "holds_while": [{"issue": ISSUE}, {"exists": "shim.py"}]}
    assert add(Location(repo.root, for_agent=True), "mixed", keys).verdict.refusal is None
    assert (repo.statuses(), forge.requests) == ({"alone": "untested", "mixed": "untested"}, [])


def test_a_bad_address_is_a_fault_of_the_entry(repo):
    reply = repo.write({"retest.toml": entry('{ issue = "acme/frob#12" }')}).retest("sweep")
    assert (reply.code, "https://github.com/org/repo/issues/12" in reply.words) == (2, True)


def test_a_host_that_only_the_project_names_needs_trust_and_gets_no_token(repo, stranger):
    stranger.answer(f"/api/v3{PATH}", OPEN)
    probe = f'{{ issue = "{stranger.url}/acme/frob/issues/12" }}'
    tokens = {"GITHUB_TOKEN": "planted", "GITLAB_TOKEN": "planted"}
    assert repo.write({"retest.toml": entry(probe)}).retest("sweep").code == 0
    refused = repo.retest("sweep", "--online", env=tokens)
    assert (refused.code, "retest trust shim" in refused.words, stranger.requests) == (3, True, [])

    assert "127.0.0.1" in repo.retest("trust", "shim").words
    assert repo.retest("sweep", "--online", env=tokens).code == 0
    ((_, headers),) = stranger.requests
    assert "planted" not in str(headers)
    repo.write({"retest.toml": entry(probe.replace("/12", "/13"))})
    assert (repo.retest("sweep", "--online").code, len(stranger.requests)) == (3, 1)


@pytest.mark.sandbox
def test_a_closed_issue_puts_the_violation_first_once(shim, forge):
    violation = 'violation = { obey = "true", violate = "test ! -e shim.py" }'
    shim.write({"retest.toml": entry(HERE, "other") + entry(PROBE, more=violation)})
    forge.answer(PATH, FIXED)
    assert shim.retest("sweep", "--online").code == 1
    assert "retest run shim --violate" in shim.retest("report").out
    nights = [shim.retest("sweep", "--max", 1, "--json").json["evidence"][0] for _ in range(2)]
    seen = [(each["directive"], each["method"], each["outcome"]) for each in nights]
    assert seen == [("shim", "violation", "holds"), ("other", "predicate", "holds")]


def test_an_issue_is_not_said_to_be_closed_when_another_probe_lapsed(shim):
    violation = 'violation = { obey = "true", violate = "false" }'
    shim.write({"retest.toml": entry(f"[{PROBE}, {GONE}]", more=violation)})
    assert shim.retest("sweep").code == 1
    plan = shim.retest("sweep", "--dry-run").words
    assert ("its violation is tried" in plan, "closed" in plan) == (True, False)


def test_a_closed_issue_fails_no_pull_request(shim, forge):
    forge.answer(PATH, FIXED)
    shim.commit({"retest.toml": entry(PROBE) + entry(f"[{HERE}, {PROBE}]", "mixed")})
    assert shim.retest("sweep", "--online", "--since", "HEAD").code == 0
