from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from retest.model.evidence import Outcome
from retest.operations import when as searching
from retest.operations.job import Listener, Location
from retest.operations.when.bisection import Boundary, bisect
from tests.loop.entries import declare
from tests.support import Repo

PIN = {"file": "pins", "matches": "old"}


def days_ago(count):
    return (datetime.now(UTC) - timedelta(days=count, hours=1)).isoformat()


def when(repo, probe=None, id="it", env=None):
    if probe:
        declare(repo, it={"holds_while": probe})
    return repo.retest("when", id, "--json", env=env).json


@pytest.mark.parametrize("probe", [PIN, pytest.param("./seek old pins", marks=pytest.mark.docker)])
def test_it_names_the_first_parent_commit_of_the_latest_lapse(repo, probe):
    repo.commit({".gitignore": "seek\n", "pins": "old"})
    repo.write({"seek": '#!/bin/sh\ngrep -q "$@"\n'})  # ignored, like a venv
    (repo.root / "seek").chmod(0o755)
    repo.commit({"pins": "new"})
    repo.commit({"pins": "old again"})
    repo.git("checkout", "--quiet", "-b", "upgrade")
    repo.commit({"pins": "new"})
    repo.git("checkout", "--quiet", "main")
    repo.git("merge", "--no-ff", "-m", "merge", "upgrade", env={"GIT_COMMITTER_DATE": days_ago(9)})
    merge = repo.git("rev-parse", "HEAD")
    repo.commit({"pins": "newer"})
    declare(repo.write({"pins": "newest, and uncommitted"}), it={"holds_while": probe})
    before = repo.git("status", "--porcelain"), repo.git("reflog"), repo.git("worktree", "list")

    dated = when(repo)
    assert (dated["answer"], dated["commit"], dated["lag_days"]) == ("dated", merge, 9)
    assert (repo.root / "pins").read_text() == "newest, and uncommitted"
    after = repo.git("status", "--porcelain"), repo.git("reflog"), repo.git("worktree", "list")
    assert after == before


@pytest.mark.parametrize(
    ("probe", "before", "after"),
    [
        ({"exists": "gen/*.{py,ts}"}, {"gen/a.ts": "1"}, {"gen/a.ts": None}),
        ({"missing": "tests"}, {}, {"tests/test_a.py": ""}),
        ({"dependency": "a"}, {"requirements.txt": "a\n"}, {"requirements.txt": "b\n"}),
    ],
)
def test_other_file_probes(repo, probe, before, after):
    repo.commit(before)
    lapse = repo.commit(after)
    repo.commit({"other": ""})
    assert when(repo, probe)["commit"] == lapse


@pytest.mark.parametrize(
    ("rule", "change"),
    [
        ("Never edit `src/gen/api.py` by hand.", {"src/gen/api.py": None}),
        ("Always run `make lint` first.", {"Makefile": "test:\n\ttrue\n"}),
    ],
)
def test_a_false_claim_is_dated_too(repo, rule, change):
    files = {"src/gen/api.py": "", "src/app.py": "", "Makefile": "lint:\n\ttrue\n"}
    repo.commit(files | {"AGENTS.md": f"- {rule}\n"})
    lapse = repo.commit(change)
    repo.commit({"other": ""})
    (id,) = repo.statuses()
    assert when(repo, id=id)["commit"] == lapse


def test_a_premise_that_lapsed_is_dated(repo):
    rule = "- Always use `fetch_rows` for queries, because raw SQL breaks the pool.\n"
    repo.commit({"db.py": "def fetch_rows():\n    pass\n", "AGENTS.md": rule})
    repo.commit({"other": ""})
    lapse = repo.commit({"db.py": "def load():\n    pass\n"})
    repo.commit({"another": ""})
    (id,) = repo.statuses()
    found = when(repo, id=id)
    assert (found["answer"], found["commit"]) == ("dated", lapse)


def test_it_tells_apart_the_lapses_that_have_no_commit(repo, tmp_path):
    repo.commit({"pins": "old"})
    assert when(repo, PIN)["answer"] == "no-lapse"
    assert when(repo.write({"pins": "new"}))["answer"] == "not-decided-by-git"
    repo.commit(), repo.commit()
    never = when(repo, {"exists": "never"})
    assert (never["answer"], never["commit"], never["lag_days"]) == ("never-held", None, None)
    repo.git("clone", "--quiet", "--depth=2", repo.root.as_uri(), str(tmp_path / "shallow"))
    assert when(Repo(tmp_path / "shallow"), PIN)["answer"] == "shallow-clone"


def test_a_lapse_of_the_machine_gets_the_bracket_from_the_ledger(repo, tmp_path):
    env = {"PATH": f"{tmp_path}:/usr/bin:/bin"}
    declare(repo, it={"holds_while": {"not_installed": "frob"}}).commit()
    repo.retest("sweep", env=env)
    (tmp_path / "frob").touch(mode=0o755)
    repo.retest("sweep", env=env)
    held, lapsed = repo.retest("show", "it", "--json").json["evidence"]
    dated = when(repo, env=env)
    assert (dated["answer"], dated["commit"]) == ("not-decided-by-git", None)
    assert (dated["last_held"], dated["first_seen"]) == (held["time"], lapsed["time"])


@given(st.integers(1, 5000), st.integers(1, 5000))
def test_bisection_finds_the_turn_in_few_steps(lapsed, held):
    tried = []

    def outcome_at(age):
        tried.append(age)
        return Outcome.LAPSED if age < lapsed else Outcome.HOLDS

    assert bisect(lapsed + held, outcome_at) == Boundary(lapsed - 1, lapsed)
    assert len(tried) < 50


@pytest.mark.parametrize("path", ["link", "folder/pins", "folder/p*"])
def test_it_follows_the_symlinks_of_old_commits(repo, path):
    (repo.root / "link").symlink_to("folder/pins")
    (repo.root / "folder").symlink_to("real")
    repo.commit({"real/pins": "old"})
    lapse = repo.commit({"real/pins": "new"})
    repo.commit()
    assert when(repo, PIN | {"file": path})["commit"] == lapse


def test_it_tells_of_each_commit_that_it_tries(repo):
    class Counting(Listener):
        steps = 0

        def step(self):
            self.steps += 1

    for pins in ("old", "new", "newer"):
        repo.commit({"pins": pins})
    declare(repo, it={"holds_while": PIN})
    searching.when(Location.around(repo.root), "it", counting := Counting())
    assert counting.steps == 3
