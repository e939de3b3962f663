"""A ledger that disappears is missed."""

import shutil

import pytest

from tests.decisions.support import RULES, clone
from tests.support import Repo

SAID = "Evidence was lost"


@pytest.fixture
def project(repo):
    repo.commit(RULES)
    assert repo.write({"clients/old.txt": None}).retest("sweep").code == 1
    return repo


def lost(project, **options):
    return project.retest("status", "--json", **options).json["lost_evidence"]


@pytest.mark.parametrize(
    "lose",
    [
        lambda project: project.git("clean", "-xfd"),
        lambda project: project.write({".retest/evidence.db": None}),
        lambda project: project.write({".retest/evidence.db": b""}),
    ],
    ids=["cleaned", "deleted", "emptied"],
)
def test_it_is_said_until_every_rule_has_been_tested_again(project, lose):
    assert lost(project) is None
    lose(project)
    assert lost(project)["records"] == 1
    for command in (["status"], ["show", "shim"], ["sweep", "--max", "0", "--quiet"]):
        assert SAID in project.retest(*command).words
    assert project.retest("sweep", "--max", "0", "--quiet").words == ""
    assert "retest import" in project.retest("sweep").words
    assert lost(project) is None
    lose(project)
    assert SAID in project.retest("sweep", "--quiet").words


def test_a_run_by_name_does_not_cover_it_up_and_an_import_mends_it(project):
    records = project.retest("export").out
    project.git("clean", "-xfd")
    project.retest("run", "shim")
    assert SAID in project.retest("report", "--format", "markdown").words
    project.retest("import", "-", stdin=records)
    assert lost(project) is None


def test_a_folder_without_git_misses_it_too(project):
    shutil.rmtree(project.root / ".git")
    project.retest("sweep")
    shutil.rmtree(project.root / ".retest")
    assert lost(project)


def test_a_clone_a_runner_and_a_new_project_at_the_same_path_lost_nothing(project):
    assert lost(clone(project)) is None
    project.git("clean", "-xfd")
    assert lost(project, env={"CI": "true"}) is None
    shutil.rmtree(project.root)
    Repo(project.root).commit(RULES)
    assert lost(project) is None
    assert SAID not in project.retest("sweep").words
    project.git("clean", "-xfd")
    assert lost(project)


def test_a_witness_that_is_damaged_or_cannot_be_kept_stops_nothing(project, home):
    (witness,) = home.glob(".local/share/retest/ledgers/*")
    witness.write_text("[")
    assert project.retest("sweep").code == 1
    shutil.rmtree(witness.parent)
    witness.parent.write_text("")
    assert project.retest("sweep").code == 1
