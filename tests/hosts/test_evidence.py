"""What the hook checks, and tells, as an agent starts, meets a guard or reads a memory."""

import json
import re
import subprocess
import sys

import pytest

from retest.hosts.hook.evidence import checking
from retest.hosts.hook.evidence.at_use import at_guard
from retest.operations.project import Project
from tests.hosts.test_hook import claude, fire
from tests.support import RETEST, Repo

pytestmark = pytest.mark.slow

RULE = "Never push by hand; use `make release`"
GUARDED = f"""\
[directive.push]
source = "AGENTS.md"
rule = "{RULE}"
kind = "checkable"
guard = {{ runs = "git push" }}
"""
ON_FILE = 'holds_while = { exists = "deploy.yml" }\n'
OTHER = '[directive.other]\nrule = "Always mind b"\nholds_while = { exists = "b.txt" }\n'
TRACED = (sys.executable, "-X", "importtime", RETEST)


@pytest.fixture
def project(repo):
    files = {"AGENTS.md": f"- {RULE}.\n", "Makefile": "release:\n", "deploy.yml": "", "b.txt": ""}
    repo.commit(files | {"retest.toml": GUARDED + ON_FILE + OTHER})
    return repo


def answer(repo, *arguments, **fields):
    """What the agent is told, and whether the hook read the project to say it."""
    out, imports = fire(claude(repo.root) | fields, *arguments, program=TRACED)
    said = json.loads(out)["hookSpecificOutput"] if out else {}
    text = said.get("permissionDecisionReason", "") + said.get("additionalContext", "")
    return text, "retest.operations.project" in imports


def start(repo, source="startup", *arguments, **fields):
    return answer(repo, *arguments, source=source, **fields)[0]


def run(repo, command):
    call = {"tool_name": "Bash", "tool_input": {"command": command}}
    return answer(repo, hook_event_name="PreToolUse", **call)


def named(text):
    return re.findall(r"^- (\w+)", text, re.MULTILINE)


def stored(repo):
    with Project(repo.root) as loaded:
        return [(each.directive, each.outcome, each.picked) for each in loaded.ledger.records()]


def test_a_resume_tells_only_what_is_new_and_a_compaction_tells_all_again(project):
    project.commit({"deploy.yml": None})
    assert named(start(project)) == ["push"]
    assert start(project, "resume") == ""
    project.commit({"b.txt": None})
    assert named(start(project, "resume")) == ["other"]
    for source in ("compact", "compact", "clear"):
        assert named(start(project, source)) == ["push", "other"]
    assert named(start(project, "resume", session_id="another")) == ["push", "other"]
    project.commit({"b.txt": ""})
    assert start(project, "resume") == "retest no longer has an open lapse for: other."


def test_each_subagent_is_told_once_whatever_its_parent_heard(project):
    project.commit({"b.txt": None})
    assert start(project)
    heard = [start(project, "", hook_event_name="SubagentStart", agent_id=id) for id in "aba"]
    assert list(map(named, heard)) == [["other"], ["other"], []]


def test_a_users_hook_and_a_projects_tell_once_between_them(project):
    project.commit({"b.txt": None})
    for source in ("startup", "compact"):
        both = [start(project, source, "codex", *flag) for flag in ([], ["--user"])]
        assert list(map(named, both)) == [["other"], []]


def test_a_false_description_is_told_at_the_start_and_a_notes_when_it_is_read(repo):
    said = "The parser is in `src/parser.py`.\n"
    repo.commit({"AGENTS.md": said, ".claude/memory/a.md": said, "src/parser.py": "", "src/b": ""})
    repo.commit({"src/parser.py": None})
    repo.retest("hook", "install", "codex")
    assert re.findall(r"(\S+):1, ", start(repo)) == ["AGENTS.md"]
    assert start(repo, "resume") == ""
    assert '/a.md:1, "src/parser.py"' in run(repo, "cat .claude/memory/a.md")[0]


def test_a_lapse_in_an_edited_tree_says_so_and_closes_with_the_edit(project):
    assert "when there were uncommitted changes" in start(project.write({"b.txt": None}))
    project.git("checkout", "b.txt")
    assert start(project) == ""
    assert set(project.statuses().values()) == {"holding"}


@pytest.mark.parametrize(
    ("check", "before", "after"),
    [
        ('{ file = "a/b/c.txt", matches = "x" }', {"a/b/c.txt": "x"}, {"a/b/c.txt": "y"}),
        ('{ file = "out/d/e", matches = "x" }', {"out/d/e": "x"}, {"out/d/e": "y"}),
        ('{ exists = "out/d/empty" }', {"out/d/empty": ""}, {"out/d/empty": None}),
        ('{ missing = "out/**/*.o" }', {"out/d/e/f": "x"}, {"out/d/e/g.o": ""}),
        ('{ missing = "**/*.o" }', {"a/b/.log": "x"}, {"a/b/c.o": ""}),
        ('{ installed = "mine" }', {}, {"../bin/mine": None}),
    ],
    ids=["tracked", "ignored", "empty", "under ignored", "beside ignored", "program"],
)
def test_a_start_is_spared_its_checks_only_while_what_they_look_at_stays(
    repo, monkeypatch, check, before, after
):
    entry = f'[directive.it]\nrule = "Always mind it"\nholds_while = {check}\n'
    repo.write({"../bin/mine": "#!/bin/sh\n"}).root.joinpath("../bin/mine").chmod(0o755)
    monkeypatch.setenv("PATH", str(repo.root.parent / "bin"), prepend=":")
    repo.commit({"retest.toml": entry, ".gitignore": "out/\n.log\n", **before})
    assert [answer(repo) for _ in range(3)][::2] == [("", True), ("", False)]
    assert named(start(repo.write(after))) == ["it"]
    assert [outcome for _, outcome, _ in stored(repo)] == ["holds", "lapsed"]


def test_a_guard_checks_its_own_rule_without_reading_the_project_until_it_changes(project):
    assert "was run just now, and holds" in run(project, "git push")[0]
    project.commit({"code.py": "x = 1\n"})
    run(project, "ls")  # the guards themselves are read again
    text, read_it_all = run(project, "git push")
    assert ("was run just now, and holds" in text, read_it_all) == (True, False)
    project.commit({"deploy.yml": None})
    for _ in range(2):
        assert re.search("condition has tested false .* awaits review", run(project, "git push")[0])
    assert stored(project) == [("push", each, "its guard fired") for each in ("holds", "lapsed")]


def test_a_guard_sees_that_a_claim_in_its_rule_has_become_false(project):
    start(project)
    project.commit({"Makefile": "ship:\n"})
    assert "Something that it states has tested false" in run(project, "git push")[0]


def test_a_guard_runs_no_command_and_moves_its_rule_up(project):
    project.commit({"retest.toml": OTHER + GUARDED + 'holds_while = "test -e deploy.yml"\n'})
    start(project)
    assert "not tested just now, since its check runs a command" in run(project, "git push")[0]
    first = project.retest("sweep", "--dry-run", "--json").json["picks"][0]
    assert (first["directive"], first["why"][:26]) == ("push", "moved up: its guard fired,")
    assert project.statuses()["push"] == "untested"


def test_out_of_time_a_guard_does_not_say_that_its_rule_holds(project, monkeypatch):
    project.retest("sweep")
    monkeypatch.setattr(checking, "SECONDS_AT_A_TOOL", 0)
    said = at_guard(str(project.root), ["push"])["push"]
    assert said.startswith("It was not tested just now, since its check did not fit the time.")


def test_a_read_tells_of_that_file_alone_and_again_after_a_compaction(project):
    project.commit({"Makefile": "ship:\n", "b.txt": None})
    assert named(run(project, "sed -n 1,9p AGENTS.md")[0]) == ["push"]
    assert [id for id, _, _ in stored(project)] == ["push", "push"]
    assert run(project, "cat AGENTS.md")[0] == ""
    start(project, "compact")
    assert named(run(project, "cat AGENTS.md")[0]) == ["push"]


def test_a_read_of_a_sound_file_costs_no_reading_while_nothing_has_changed(project):
    start(project), start(project), run(project, "ls")
    assert run(project, "cat AGENTS.md") == ("", False)


def test_nothing_is_made_in_a_project_that_has_never_used_retest(repo):
    repo.commit({"AGENTS.md": f"- {RULE}.\n", "Makefile": "ship:\n"})
    assert (start(repo), run(repo, "cat AGENTS.md")[0]) == ("", "")
    assert repo.git("status", "--porcelain", "--ignored") == ""


def test_a_clone_that_has_only_the_teams_hook_is_checked_until_that_is_uninstalled(repo, tmp_path):
    repo.commit({"AGENTS.md": f"- {RULE}.\n", "Makefile": "ship:\n"})
    repo.retest("hook", "install", "codex")
    repo.commit()
    clone = Repo(tmp_path / "clone")
    clone.git("pull", "--quiet", str(repo.root), "main")
    assert "has tested false" in start(clone)
    repo.retest("hook", "uninstall", "codex")
    assert start(repo) == ""


def test_neither_a_self_test_nor_another_command_stores_a_result(project):
    for command in (["hook", "install", "codex"], ["hook", "check"], ["sweep", "--max", "0"]):
        subprocess.run([RETEST, *command], cwd=project.root, capture_output=True)
    assert stored(project) == []
