"""Every row of the tables of outcomes, on a fake sandbox and on the real engine."""

import pytest

from retest.checks.runner import Runner, usual_method
from retest.operations.project import Project
from retest.sandbox import backends
from tests.loop.entries import declare, retested
from tests.sandbox.fake import FakeSandbox

NO_NETWORK = "echo 'curl: (6) Could not resolve host: example.invalid'; exit 1"


@pytest.fixture(params=["fake", pytest.param("docker", marks=pytest.mark.docker)])
def backend(request, monkeypatch):
    if request.param == "fake":
        monkeypatch.setattr(backends, "open_sandbox", lambda _, root, **__: FakeSandbox(root))
    return request.param


def observe(repo, **keys):
    with (
        Project(declare(repo, it=keys).root) as project,
        Runner(project.repo, project.permissions) as r,
    ):
        return r.test(project.find("it"), usual_method(project.find("it")))


PREDICATES = {
    "exit 0": ("true", "holds", "exits 0"),
    "exit 1": ("false", "lapsed", "exits 1"),
    "exit 2": ("exit 2", "inconclusive", "only exit 1 means lapsed"),
    "missing command": ("no-such-frob", "inconclusive", "not found"),
    "missing in a pipe": ("no-such-frob | grep -q x", "inconclusive", "not found"),
    "no network": (NO_NETWORK, "inconclusive", "needs the network"),
    "writes": ("touch made && test -f made", "holds", "exits 0"),
    "time-out": ("sleep 60", "inconclusive", "timed out"),
    "fails as said": ({"fails": "echo boom; exit 3", "saying": "^boom$"}, "holds", "still fails"),
    "fails otherwise": ({"fails": "false", "saying": "boom"}, "inconclusive", "without saying"),
    "no longer fails": ({"fails": "touch made"}, "lapsed", "now succeeds"),
    "old version": ({"version": "echo tool 2.3.1", "is": "<2.4"}, "holds", "2.3.1"),
    "new version": ({"version": "echo tool v2.5", "is": "<2.4"}, "lapsed", "2.5"),
    "no version": ({"version": "echo tool", "is": "<2.4"}, "inconclusive", "no version"),
    "lapsed outranks": (["exit 2", "false", "true"], "lapsed", "`false`"),
    "all must hold": (["true", "exit 2"], "inconclusive", "exits 2"),
}


@pytest.mark.parametrize(("probe", "outcome", "words"), PREDICATES.values(), ids=PREDICATES)
def test_predicates(repo, backend, probe, outcome, words):
    seen = observe(repo, holds_while=probe, timeout="1s" if probe == "sleep 60" else "5m")
    assert (seen.outcome, seen.backend) == (outcome, backend), seen.detail
    assert words in seen.detail


def violation(violate, **keys):
    return {"obey": "true", "violate": violate} | keys


# The violation; its outcome; words of the detail; the arms that ran, by their initials.
VIOLATIONS = {
    "harm": (violation("echo boom; false", harm="boom"), "holds", "printing /boom/", "ov"),
    "no harm": (violation("true"), "lapsed", "3 trials", "ovvv"),
    "one trial": (violation("true", trials=1), "lapsed", "1 trial", "ov"),
    "fails twice": (violation("false"), "holds", "twice", "ovov"),
    "another failure": (violation("false", harm="boom"), "inconclusive", "not with the harm", "ov"),
    "not found": (violation("no-such-frob"), "inconclusive", "not found", "ov"),
    "no network": (violation(NO_NETWORK), "inconclusive", "needs the network", "ov"),
    "harm but passes": (violation("echo boom", harm="boom"), "inconclusive", "`verify`", "ov"),
    "control fails": (violation("false", obey="false"), "inconclusive", "obeying the rule", "o"),
    "control harms": (violation("false", obey="echo x", harm="x"), "inconclusive", "control", "o"),
    "setup fails": (violation("false", setup="false"), "inconclusive", "`setup` failed", ""),
    "too slow": (violation("sleep 60", slower_than="2s"), "holds", "still running", "ov"),
    "ratio": (violation("sleep 60", obey="sleep 0.2", slower_than="3x"), "holds", "3x", "ov"),
    "fast enough": (violation("true", slower_than="30s", trials=1), "lapsed", "no harm", "ov"),
    "verify finds it": (
        violation("rm a", setup="touch a", verify="cat a", harm="No such file"),
        "holds",
        "its `verify`",
        "ov",
    ),
    "arms share nothing": (
        violation("test ! -e a && touch a", obey="touch a", trials=2),
        "lapsed",
        "2 trials",
        "ovv",
    ),
}


@pytest.mark.parametrize(("keys", "outcome", "words", "arms"), VIOLATIONS.values(), ids=VIOLATIONS)
def test_violations(repo, backend, keys, outcome, words, arms):
    seen = observe(repo, violation=keys)
    assert (seen.outcome, words in seen.detail) == (outcome, True), seen.detail
    assert "".join(run.label[0] for run in seen.runs if ":" not in run.label) == arms


def test_a_violation_that_times_out_is_not_one_that_is_too_slow(repo, backend):
    seen = observe(repo, violation=violation("sleep 60", slower_than="30s"), timeout="1s")
    assert (seen.outcome, "timed out" in seen.detail) == ("inconclusive", True)


def test_a_violation_that_fails_once_only_is_inconclusive(repo, backend, monkeypatch):
    from retest.checks.attempt import Attempt

    run = Attempt.run

    def run_then_mend(attempt, commands, limits):
        """The world changes between the arms, as it does under a flaky test."""
        results = run(attempt, commands, limits)
        if "violate" in commands:
            repo.write({"mended": ""})
        return results

    monkeypatch.setattr(Attempt, "run", run_then_mend)
    seen = observe(repo, violation=violation("test -e mended"))
    assert (seen.outcome, "flaky" in seen.detail) == ("inconclusive", True)


@pytest.mark.docker
def test_output_is_masked_and_stripped_before_it_is_stored(repo):
    token = "ghp_" + "a1B2" * 9
    repo.write({"token": token})
    declare(repo, it={"holds_while": r"printf '\033]0;title\007\033[31m'; cat token; false"})
    assert retested(repo, "it")["runs"][0]["output"] == "[masked]"
    stored = b"".join(file.read_bytes() for file in (repo.root / ".retest").iterdir())
    assert token.encode() not in stored
    assert "\x1b" not in repo.retest("show", "it").out


@pytest.mark.docker
def test_prove_shows_that_a_check_can_fail_and_changes_no_status(repo):
    repo.write({"flag": ""})
    declare(
        repo,
        sharp={"holds_while": "test -f flag", "lapses_after": "rm flag"},
        blunt={"holds_while": "true", "lapses_after": "rm flag"},
        broken={"holds_while": "true", "lapses_after": "false"},
        arms={"violation": violation("test ! -f flag", trials=1), "lapses_after": "rm flag"},
    )
    repo.retest("run", "sharp")
    codes = [repo.retest("prove", id).code for id in ("sharp", "blunt", "broken", "arms")]
    assert codes == [0, 1, 3, 0]
    listed = repo.retest("status", "--json").json["directives"]
    assert {d["id"] for d in listed if d["seen_to_fail"]} == {"sharp", "arms"}
    assert [d["status"] for d in listed] == ["holding", "untested", "untested", "untested"]
    assert "check seen to fail" in repo.retest("status").out
    assert (repo.root / "flag").exists()
