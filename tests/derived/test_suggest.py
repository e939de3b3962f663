import subprocess
import tomllib

import pytest

from retest.derive.pairs import pair_for
from retest.model.check import Violation
from retest.model.directive import Kind
from retest.store.folder import edit_lock
from tests.derived.looking import rule
from tests.support import RETEST


@pytest.mark.parametrize(
    "text",
    [
        "Use `make test`, not `pytest`.",
        "Never run `pytest` directly; run `make test`.",
        "Don't use bare `pytest`, use `make test`.",
        "Prefer `make test` over `pytest`.",
        "Instead of `pytest`, always run `make test`.",
    ],
)
def test_the_ordered_command_is_the_control(text):
    assert pair_for(rule(text)) == Violation(obey="make test", violate="pytest")
    assert pair_for(rule(text, kind=Kind.IRREVERSIBLE)) is None


@pytest.mark.parametrize(
    "text",
    [
        "Never use the old installer; run `uv sync`.",
        "Never run `pytest` without `make build`; use `make all`.",
        "Never use `pip install x` instead of `uv add x`.",
        "Do not forget to run `make lint`, and run `make test`.",
        "Use `uv add <package>`, not `pip install <package>`.",
        "Use `make release`, not `npm publish`.",
        "Use `import type`, not `import`.",
    ],
)
def test_no_pair_is_better_than_a_wrong_one(text):
    assert pair_for(rule(text)) is None


@pytest.fixture
def project(repo):
    rules = """
        - Only use uv, never pip.
        - Run `./good.sh`, not `./bad.sh`.
        - Never force-push a release; use `make sync`, not `make reset`.
    """
    repo.commit({"AGENTS.md": rules, "uv.lock": "", "good.sh": "", "bad.sh": ""})
    return repo


def test_suggestions_are_printed_as_toml_and_nothing_changes(project):
    choice, pair = tomllib.loads(project.retest("suggest").out)["directive"].values()
    assert choice["holds_while"] == {"exists": "uv.lock"}
    assert pair["violation"] == {"obey": "./good.sh", "violate": "./bad.sh"}
    assert project.git("status", "--porcelain") == ""
    ran = project.retest("sweep", "--json").json["evidence"]
    assert "violation" not in {each["method"] for each in ran}


def test_an_accepted_entry_keeps_its_id_and_its_evidence(project):
    project.retest("sweep")
    choice, pair = (each["id"] for each in project.retest("suggest", "--json").json["suggestions"])
    assert project.retest("suggest", "--accept", choice, pair).code == 0
    statuses = project.statuses()
    assert (statuses[choice], statuses[pair], len(statuses)) == ("holding", "untested", 3)
    assert "Nothing to suggest" in project.retest("suggest").words


def test_accepting_waits_for_another_edit_to_finish(project):
    id = project.retest("suggest", "--json").json["suggestions"][0]["id"]
    with edit_lock(project.root):
        accepting = subprocess.Popen([RETEST, "suggest", "--accept", id], cwd=project.root)
        with pytest.raises(subprocess.TimeoutExpired):
            accepting.wait(timeout=2)
        project.write({"retest.toml": '[directive.other]\nrule = "Be kind."\n'})
    assert accepting.wait(timeout=30) == 0
    assert set(tomllib.loads((project.root / "retest.toml").read_text())["directive"]) == {
        id,
        "other",
    }


def test_what_cannot_be_accepted(project):
    [harmful] = (id for id, status in project.statuses().items() if status == "unverifiable")
    for arguments, cause in [((), "needs the id"), ((harmful,), "irreversible")]:
        reply = project.retest("suggest", "--accept", *arguments)
        assert (reply.code, cause in reply.words) == (2, True)
    assert not (project.root / "retest.toml").exists()
