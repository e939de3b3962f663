"""No failure of git's is an answer, and none of its settings sways a result or runs a program."""

import os
import shutil

import pytest

from tests.decisions.support import clone
from tests.loop.entries import declare, swept

pytestmark = pytest.mark.slow

RULES = "- Always use `make_client()`.\n- Always use `make_server()`.\n- Always read `docs/a.md`."
REFUSED = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}


@pytest.fixture
def changed(repo):
    """One helper has moved, the other has gone, and so has a page."""
    code = "def make_client(): ...\ndef make_server(): ...\n"
    repo.commit({"AGENTS.md": RULES, "a.py": code, "docs/a.md": "", "docs/b.md": ""})
    repo.commit({"a.py": None, "b.py": "def make_client(): ...\n", "docs/a.md": None})
    return repo


def statuses(repo, env=None):
    listed = repo.retest("sweep", "--json", env=env).json["directives"]
    return [directive["status"] for directive in listed]


@pytest.mark.parametrize(
    ("settings", "variables"),
    [
        ({"submodule.recurse": "true"}, {}),
        ({"grep.patternType": "fixed", "grep.lineNumber": "true", "color.ui": "always"}, {}),
        ({"color.diff": "always", "color.grep": "always", "diff.noprefix": "true"}, {}),
        ({"i18n.logOutputEncoding": "UTF-16", "log.showRoot": "false", "log.follow": "true"}, {}),
        ({"diff.orderFile": "nowhere", "core.bigFileThreshold": "1"}, {}),
        ({"core.attributesFile": "attributes"}, {}),
        ({"core.excludesFile": "excludes"}, {}),
        ({}, {"GIT_LITERAL_PATHSPECS": "1"}),
        ({}, {"GIT_DIR": "/nowhere", "GIT_NOGLOB_PATHSPECS": "1"}),
    ],
)
def test_no_setting_changes_a_result(changed, settings, variables):
    changed.write({"attributes": "* binary\n", "excludes": "b.py\n"})
    for key, value in settings.items():
        changed.git("config", key, value)
    assert statuses(changed, variables) == ["holding", "needs-review", "needs-review"]


@pytest.mark.parametrize(
    "key",
    ["filter.x.clean", "filter.x.process", "filter.a=b.clean", "diff.x.textconv", "core.fsmonitor"],
)
def test_no_setting_runs_a_program(changed, tmp_path, key):
    name = key.split(".")[1]
    declare(changed, it={"holds_while": "true", "on_host": True})
    changed.commit({".gitattributes": f"* filter={name} diff={name}\n"})
    changed.git("config", key, f"touch {tmp_path}/ran; false")
    os.utime(changed.root / ".git/index", (0, 1))  # so git must read each file to know it
    for command in (["status"], ["audit"], ["trust", "--all"], ["sweep"], ["when", "read-docs"]):
        assert changed.retest(*command).code in (0, 1)
    assert not (tmp_path / "ran").exists()


def test_a_failure_is_not_kept_as_an_answer(changed):
    blob = changed.git("rev-parse", "HEAD~:a.py")
    file = changed.root / ".git/objects" / blob[:2] / blob[2:]
    tree = changed.git("rev-parse", "HEAD~^{tree}")
    folder = changed.root / ".git/objects" / tree[:2] / tree[2:]
    for lost in (file, folder):
        lost.rename(lost.with_suffix(".away"))
        assert "can't be told: `git" in changed.retest("status").words
        lost.with_suffix(".away").rename(lost)
    assert statuses(changed) == ["holding", "needs-review", "needs-review"]


def test_when_in_a_clone_without_old_contents(repo):
    declare(repo, it={"holds_while": {"file": "pin", "matches": "old"}}).commit({"pin": "old"})
    repo.commit({"pin": "new"})
    repo.git("config", "uploadpack.allowFilter", "true")
    partial = clone(repo, "partial", "--no-local", "--filter=blob:none")
    reply = partial.retest("when", "it", "--json")
    assert (reply.code, reply.json["answer"]) == (3, "inconclusive")
    assert "is not in this clone" in reply.json["detail"]


def test_a_repository_that_git_refuses(changed):
    probes = {"there": {"exists": "b.py"}, "gone": {"exists": "a.py"}, "any": {"missing": "**/c"}}
    declare(changed, **{id: {"holds_while": probe} for id, probe in probes.items()})
    evidence = swept(changed, env=REFUSED)
    outcomes = {id: evidence[id]["outcome"] for id in evidence}
    assert outcomes == {"there": "holds", "gone": "inconclusive", "any": "inconclusive"}
    for command in (["status"], ["audit"], ["sweep"], ["when", "gone"], ["when", "read-docs"]):
        assert "dubious ownership" in changed.retest(*command, env=REFUSED).words, command


def test_a_tracked_ledger_is_refused_even_where_git_will_not_say(changed):
    changed.retest("sweep")
    changed.git("add", "--force", ".retest/evidence.db")
    reply = changed.retest("sweep", env=REFUSED)
    assert (reply.code, "whether git tracks" in reply.words) == (3, True)


@pytest.mark.sandbox
def test_to_have_no_repository_is_no_failure(repo):
    shutil.rmtree(declare(repo, it={"holds_while": "test -f gone"}).root / ".git")
    reply = repo.retest("when", "it")
    assert (reply.code, "no git history" in reply.words) == (0, True)
