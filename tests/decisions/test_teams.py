"""Decisions that travel by git, to clones that have no evidence."""

import json
import os
from itertools import count

import pytest

from retest.model.errors import RetestError
from tests.decisions.support import RULES, clone, decide, id_of, logged, read, states, sweep

pytestmark = pytest.mark.slow

LOG = ".retest/decisions.jsonl"
LAPSE, HOLD = {"clients/old.txt": None}, {"clients/old.txt": "old\n"}
CLAIMING = {"AGENTS.md": "- Always run `make lint` before you push.\n", "Makefile": "test:\n"}
_clones = count()


def ci(repo):
    repo.commit()
    return clone(repo, f"ci-{next(_clones)}").retest("sweep", env={"CI": "true"}).code


@pytest.mark.parametrize("answer", ["mend", "confirm", "withdraw"])
@pytest.mark.parametrize("fault", ["lapse", "false claim"])
def test_ci_turns_green_again(repo, fault, answer):
    if fault == "lapse":
        id = "shim"
        repo.write(RULES).write({"clients/old.txt": None, "clients/older.txt": ""})
        mending = {"retest.toml": RULES["retest.toml"].replace("old.txt", "older.txt")}
    else:
        id = id_of(repo.write(CLAIMING), "make lint")
        mending = {"AGENTS.md": CLAIMING["AGENTS.md"].replace("lint", "test")}
    assert ci(repo) == 1
    if answer == "mend":
        repo.write(mending)
    else:
        assert repo.retest(answer, id, "--note", "why").code == 0
    assert not (repo.root / ".retest/evidence.db").exists()
    assert ci(repo) == 0


@pytest.mark.parametrize("check", ['{ exists = "clients/old.txt" }', '{ installed = "frob" }'])
def test_confirming_a_rule_that_holds_does_not_swallow_its_next_lapse(repo, monkeypatch, check):
    entry = RULES["retest.toml"].replace('{ exists = "clients/old.txt" }', check)
    repo.write(RULES | {"retest.toml": entry, "clients/frob": ""})
    (repo.root / "clients/frob").chmod(0o755)
    monkeypatch.setenv("PATH", str(repo.root / "clients"), prepend=":")
    if "installed" in check:  # a check that reads only the repository needs no evidence
        assert sweep(repo) == 0
    decide(repo, "confirm", "shim")
    assert states(repo)["shim"].standing == "confirmed"
    repo.commit(LAPSE | {"clients/frob": None})
    assert sweep(repo) == sweep(clone(repo)) == 1


@pytest.mark.parametrize("imported", [False, True])
def test_confirming_where_it_holds_answers_ci_and_not_the_next_lapse_here(repo, home, imported):
    entry = RULES["retest.toml"].replace('exists = "clients/old.txt"', 'installed = "frob"')
    repo.commit(RULES | {"retest.toml": entry})
    (home / "frob").touch(0o755)
    with_frob = {"PATH": f"{home}:{os.environ['PATH']}"}
    assert repo.retest("sweep", env=with_frob).code == 0
    runner = clone(repo, "runner")
    assert runner.retest("sweep", env={"CI": "true"}).code == 1
    if imported:
        assert repo.retest("import", "-", stdin=runner.retest("export").out).code == 0

    assert repo.retest("confirm", "shim", "--note", "why").code == 0
    assert ci(repo) == 0
    runner.git("pull", "--quiet")
    assert runner.retest("sweep", env={"CI": "true"}).code == 0
    assert sweep(repo) == 1  # frob is no longer on this machine's PATH


def test_confirming_answers_a_lapse_that_is_newer_than_the_evidence_here(repo):
    assert sweep(repo.write(RULES)) == 0
    decide(repo.write(LAPSE), "confirm", "shim")
    assert sweep(repo) == 0
    assert states(repo)["shim"].status == "kept"


def test_confirming_with_no_evidence_answers_a_check_that_depends_on_the_machine(repo):
    entry = RULES["retest.toml"].replace('exists = "clients/old.txt"', 'installed = "no-such"')
    decide(repo.write(RULES | {"retest.toml": entry}), "confirm", "shim")
    assert sweep(repo) == 0
    assert states(repo)["shim"].status == "kept"


@pytest.mark.parametrize(
    ("files", "words", "true", "false"),
    [
        (RULES, "shim", HOLD, LAPSE),
        (CLAIMING, "make lint", {"Makefile": "lint:\n"}, {"Makefile": "test:\n"}),
    ],
)
def test_a_lapse_after_a_later_holds_is_new_in_a_fresh_clone(repo, files, words, true, false):
    decide(repo.write(files).write(false), "confirm", id_of(repo, words))
    repo.commit(true)
    other = clone(repo)
    assert sweep(other) == 0
    assert sweep(other.write(false)) == 1


@pytest.mark.parametrize("how", ["merge", "rebase"])
@pytest.mark.parametrize("log_exists", [False, True])
def test_two_branches_that_each_decide_merge_without_conflict(repo, how, log_exists):
    short = id_of(repo.write(RULES), "short")
    if log_exists:
        decide(repo, "confirm", short)
    repo.commit()
    repo.git("switch", "--quiet", "--create", "other")
    decide(repo, "withdraw", short)
    repo.commit()
    repo.git("switch", "--quiet", "main")
    decide(repo, "confirm", "shim")
    decide(repo, "confirm", short)
    repo.commit()
    repo.git(how, "--quiet", "other")
    assert len(logged(repo)) == 3 + log_exists
    assert [states(repo)[id].standing for id in ("shim", short)] == ["confirmed", "withdrawn"]
    decide(repo, "reinstate", short)
    assert b"Prefer short" in read(repo)


def test_a_reinstatement_does_not_undo_another_branchs_withdrawal(repo):
    repo.commit(RULES)
    original = read(repo)
    decide(repo, "withdraw", "shim")
    repo.commit()
    repo.git("switch", "--quiet", "--create", "other", "HEAD~")
    decide(repo, "withdraw", "shim")
    decide(repo, "reinstate", "shim")
    repo.commit()
    repo.git("merge", "--quiet", "main")
    assert states(repo)["shim"].standing == "withdrawn"
    decide(repo, "reinstate", "shim")
    assert read(repo) == original


def test_a_superseded_rule_leaves_sweeps_and_keeps_its_text(repo):
    heir = id_of(repo.write(RULES).write(LAPSE), "short")
    original = read(repo)
    reply = repo.retest("supersede", "shim", "--by", heir, "--note", "why", "--json").json
    assert (reply["decision"]["by"], reply["directive"]["standing"]) == (heir, "superseded")
    assert (sweep(repo), read(repo)) == (0, original)
    assert "is itself superseded" in repo.retest("supersede", heir, "--by", "shim", "-m", "x").err
    assert "itself" in repo.retest("supersede", heir, "--by", heir, "-m", "x").err
    decide(repo, "reinstate", "shim")
    assert sweep(repo) == 1


def test_a_decision_that_makes_no_sense_is_refused(repo):
    repo.write(RULES)
    for arguments in (["confirm", "shim"], ["confirm", "shim", "--note", " "]):
        assert repo.retest(*arguments).code == 2
    with pytest.raises(RetestError, match="neither withdrawn nor superseded"):
        decide(repo, "reinstate", "shim")
    decide(repo, "withdraw", "shim")
    for action, cause in (("withdraw", "already withdrawn"), ("confirm", "reinstate")):
        with pytest.raises(RetestError, match=cause):
            decide(repo, action, "shim")
    assert len(logged(repo)) == 1


def test_it_says_so_when_git_would_not_share_the_decision(repo):
    repo.write(RULES | {".gitignore": ".retest/\n"})
    assert "git ignores .retest/decisions.jsonl" in repo.retest("confirm", "shim", "-m", "x").words


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_log_that_an_editor_saved_reads_the_same_and_can_be_added_to(repo, encoding):
    repo.write(RULES).retest("withdraw", "shim", "--note", "café")
    line = read(repo, LOG).decode().strip()
    repo.write({LOG: f"{line}\r\n\r\n{line}".encode(encoding)})
    assert repo.retest("reinstate", "shim", "--note", "茶 🍵").code == 0
    assert [each.note for each in states(repo)["shim"].decisions] == ["café", "茶 🍵"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("<<<<<<< HEAD", "merge conflict's marker"),
        ('{"version": 1, "id": "torn', "damaged"),
        ("[" * 100_000, "damaged"),
        ({"version": 99, "action": "archive"}, "format 99, and this retest reads up to"),
        ({"id": "x", "time": "2026-01-01T00:00:00"}, "timezone"),
        ({"id": "x", "time": "2999-01-01T00:00:00Z"}, "in the future"),
        ({"note": "reworded"}, "an earlier line has the same id"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_line_that_cannot_be_used_is_named_and_nothing_is_lost(repo, change, cause):
    original = read(repo.write(RULES))
    decide(repo, "withdraw", "shim")
    bad = change if isinstance(change, str) else json.dumps(logged(repo)[0] | change)
    saved = read(repo, LOG) + bad.encode()
    repo.write({LOG: saved})
    reply = repo.retest("reinstate", "shim", "--note", "why")
    assert f"{LOG}:2: " in reply.err
    assert cause in reply.err
    assert read(repo, LOG).startswith(saved + b"\n")
    assert (read(repo), states(repo)["shim"].retired, sweep(repo)) == (original, False, 2)


def test_a_log_that_is_a_symlink_is_refused(repo, home):
    (repo.write(RULES).root / ".retest").mkdir()
    (repo.root / LOG).symlink_to(home / "target")
    assert "is a symlink" in repo.retest("confirm", "shim", "-m", "x").err
    assert not (home / "target").exists()
