import re
import shlex
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from retest.operations.project import Project
from retest.reports.actions import LARGEST_SUMMARY, publish
from retest.system.actions import inert, workflow_command
from tests.reports.rig import HOSTILE, hostile, lapsing, result


@pytest.fixture
def summary(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary.md"))
    return tmp_path / "summary.md"


def orders(printed):
    """What the runner would obey, as (name, properties, message)."""
    found = []
    for line in re.split("[\r\n]", printed):
        if order := re.match(r"\s*::(\S*?)(?: (.*?))?::(.*)", line) or re.search(
            r"##\[()()()", line
        ):
            pairs = (pair.split("=", 1) for pair in (order[2] or "").split(",") if "=" in pair)
            found.append((order[1], {k: unquote(v) for k, v in pairs}, unquote(order[3])))
    return found


def test_each_annotation_has_a_command_that_answers_it(repo, summary):
    summary.write_text("An earlier step wrote this.")
    reply = lapsing(repo, 2).retest("sweep")
    assert reply.code == 1
    assert summary.read_text().startswith("An earlier step wrote this.\n# 2 of 2 rules need review")
    places = sorted((name, where["file"], where["line"]) for name, where, _ in orders(reply.out))
    assert places == [("warning", "retest.toml", "1"), ("warning", "retest.toml", "4")]

    for (_, _, message), verb in zip(orders(reply.out), ("confirm", "withdraw"), strict=True):
        command = re.search(f"retest ({verb} .*)", message)
        assert command[0] in summary.read_text()
        assert repo.retest(*shlex.split(command[1])).code == 0
    again = repo.retest("sweep")
    assert (again.code, orders(again.out)) == (0, [])


def test_nothing_is_annotated_outside_actions(repo):
    assert not orders(lapsing(repo, 1).retest("sweep").out)


def test_json_stays_one_object_with_its_text_unchanged(repo, summary):
    reply = hostile(repo).retest("sweep", "--json", "--max", "0")
    assert reply.json["directives"][0]["rule"] == HOSTILE
    assert not orders(reply.out)
    ((name, _, message),) = orders(reply.err)
    assert (name, HOSTILE.replace("##[", "## [") in message) == ("warning", True)


def test_neither_rules_nor_their_output_can_give_the_runner_orders(repo, summary):
    entry = """
        [directive.a]
        rule = "::add-mask::rule\\n::error::rule"
        holds_while = "printf '::error::out\\\\n  ::error::out ##[error]out'; exit 1"
        on_host = true

        [directive.b]
        "x\\n::error::key ##[error]key" = 1
    """
    repo.write({"retest.toml": entry})
    reply = repo.retest("sweep", env={"RETEST_TRUST": "all"})
    assert "## [error]out" in reply.out
    titles = [where.get("title") for _, where, _ in orders(reply.out + reply.err)]
    assert titles == ["retest could not use this", "a: needs review", "b: inconclusive"]
    for command in (["status"], ["show", "a"], ["show", "##[error]"]):
        reply = repo.retest(*command)
        assert not orders(reply.out + reply.err)


@given(st.text(st.sampled_from([*":#[],%=0A \n\t", "\xa0"]), max_size=20))
def test_any_text_is_inert_and_any_annotation_is_one_order(text):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GITHUB_ACTIONS", "true")
        assert not orders(inert(text))
        line = workflow_command("warning", text, title=text)
        assert orders(line) == [("warning", {"title": text}, inert(text))]


def test_past_githubs_limits_the_rest_is_counted(repo, summary):
    summary.write_text("x" * (LARGEST_SUMMARY - 3000))
    with Project(lapsing(repo, 30).root) as project:
        project.ledger.merge(result(rule, "lapsed", 1) for rule in project.directives)
        annotations = orders(publish(project))
    assert len(annotations) == 10
    assert annotations[-1][2].startswith("21 more")
    assert summary.stat().st_size <= LARGEST_SUMMARY
    assert "Cut short" in summary.read_text()


def test_a_summary_that_cannot_be_written_leaves_the_exit_code_alone(repo, summary):
    summary.mkdir()
    reply = lapsing(repo, 1).retest("sweep")
    assert (reply.code, "summary could not be written" in reply.out) == (1, True)
