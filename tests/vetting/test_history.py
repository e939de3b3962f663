import shutil

import pytest

from retest.operations.when import recent
from tests.support import Repo
from tests.vetting.drafts import LINE, vetted

PROBE = {"file": "db.py", "matches": "def fetch_rows"}
TRUE, FALSE, SAID = {"db.py": "def fetch_rows(): ..."}, {"db.py": ""}, {"AGENTS.md": LINE}


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    monkeypatch.setattr(recent, "SECONDS", 600)


def warnings(repo):
    verdict = vetted(repo, PROBE)
    assert verdict.refusal is None
    return verdict.warnings


def test_a_check_that_came_true_before_its_line_gets_no_warning(repo):
    for files in (FALSE, TRUE, SAID, {"other": ""}):
        repo.commit(files)
    assert warnings(repo) == ()


def test_flapping_is_told(repo):
    for files in (TRUE | SAID, FALSE, TRUE, FALSE, {"other": ""}, TRUE):
        repo.commit(files)
    (warning,) = warnings(repo)
    assert "it flaps: it has lapsed and held again 2 times" in warning


def test_it_is_tried_at_the_commit_that_wrote_the_line(repo):
    repo.commit(FALSE)
    written = repo.commit(SAID)
    repo.commit(TRUE)
    (warning,) = warnings(repo)
    assert warning.startswith(f"it did not hold at {written[:7]}")


def test_a_false_draft_is_told_whether_it_ever_held(repo):
    repo.commit(FALSE)
    repo.write(SAID)
    assert "it held at none of the" in warnings(repo)[0]
    held = repo.commit(TRUE)
    repo.commit(FALSE)
    (warning,) = warnings(repo)
    assert f"it held at {held[:7]}" in warning


def test_the_end_of_a_shallow_clone_wrote_nothing(repo, tmp_path):
    for files in (TRUE | SAID, FALSE, TRUE):
        repo.commit(files)
    repo.git("clone", "--quiet", "--depth=2", repo.root.as_uri(), str(tmp_path / "shallow"))
    assert warnings(Repo(tmp_path / "shallow")) == ()


def test_no_history_and_a_broken_one_are_no_error(repo):
    repo.write(TRUE | SAID)
    assert warnings(repo) == ()
    lost = repo.commit(FALSE)
    repo.commit(TRUE)
    (repo.root / ".git/objects" / lost[:2] / lost[2:]).unlink()
    assert warnings(repo) == ()
    shutil.rmtree(repo.root / ".git")
    assert warnings(repo) == ()


def test_out_of_time_it_says_nothing(repo, monkeypatch):
    for files in (TRUE | SAID, FALSE, TRUE):
        repo.commit(files)
    monkeypatch.setattr(recent, "SECONDS", 0)
    assert warnings(repo) == ()
