"""retest looks for a repository's memory where the real Claude Code says that it keeps it."""

import json

import pytest

from retest.instructions.claude_memory import memory_folder, name_for
from tests.hosts.test_hook_in_hosts import COMMANDS, LINE, create, shell
from tests.support import Repo


def subfolder(repo, rig, top):
    return Repo(top / "my_shop.é😀").write({"web/a.txt": ""}).root / "web", {}


def long_name(repo, rig, top):
    return Repo(top / ("x" * 120) / ("é😀y" * 30)).root, {}


def no_repository(repo, rig, top):
    (top / "plain").mkdir()
    return top / "plain", {}


def worktree(repo, rig, top):
    repo.git("worktree", "add", "--quiet", str(top / "second"))
    return top / "second", {}


def worktree_of_a_bare_repository(repo, rig, top):
    repo.git("clone", "--quiet", "--bare", ".", str(top / "bare.git"))
    repo.git("-C", str(top / "bare.git"), "worktree", "add", "--quiet", str(top / "second"))
    return top / "second", {}


def submodule(repo, rig, top):
    outer = Repo(top / "outer")
    outer.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(repo.root), "inner")
    return outer.root / "inner", {}


def other_configuration(repo, rig, top):
    rig.claude_settings.parent.rename(top / "settings")
    return repo.root, {"CLAUDE_CONFIG_DIR": str(top / "settings")}


def chosen_name(repo, rig, top):
    folder, env = other_configuration(repo, rig, top)
    return folder, env | {"CLAUDE_CODE_PROJECT_DIR_NAME": "work"}


def name_that_is_ignored(repo, rig, top):
    return repo.root, {"CLAUDE_CODE_PROJECT_DIR_NAME": "work"}


def moved_by_the_user(repo, rig, top):
    settings = json.loads(rig.claude_settings.read_text()) | {"autoMemoryDirectory": "~/brain"}
    rig.claude_settings.write_text(json.dumps(settings))
    return repo.root, {}


def moved_by_the_project(repo, rig, top):
    repo.commit({".claude/settings.json": json.dumps({"autoMemoryDirectory": f"{top}/team"})})
    return moved_by_the_user(repo, rig, top)


def moved_in_the_main_worktree(repo, rig, top):
    moved_by_the_project(repo, rig, top)
    repo.write({".claude/settings.local.json": json.dumps({"autoMemoryDirectory": f"{top}/mine"})})
    return worktree(repo, rig, top)


def relative_path_that_is_ignored(repo, rig, top):
    repo.write({".claude/settings.local.json": json.dumps({"autoMemoryDirectory": "brain"})})
    return moved_by_the_user(repo, rig, top)


@pytest.mark.parametrize(
    "arrange",
    [
        subfolder,
        long_name,
        no_repository,
        worktree,
        worktree_of_a_bare_repository,
        submodule,
        other_configuration,
        chosen_name,
        name_that_is_ignored,
        moved_by_the_user,
        moved_by_the_project,
        moved_in_the_main_worktree,
        relative_path_that_is_ignored,
    ],
)
def test_the_model_is_told_of_the_same_folder(repo, rig, tmp_path, monkeypatch, arrange):
    repo.commit({"a.txt": ""})
    start, env = arrange(repo, rig, tmp_path)
    run = rig.run(["claude", "-p"], cwd=start, stdin="Go.", script=["Hello."], env=env)
    for name, value in (env | {"HOME": str(rig.home)}).items():
        monkeypatch.setenv(name, value)
    assert f"`{memory_folder(start)}/`" in run.requests[0].text


def test_a_note_that_the_model_writes_is_asked_about_and_its_check_stays_out_of_git(repo, rig):
    repo.commit({"oven.conf": ""})
    note = rig.home / ".claude/projects" / name_for(repo.root) / "memory/oven.md"
    for command in (["hook", "install", "claude-code"], ["trust", str(note.parent)]):
        assert rig.run(["retest", *command], cwd=repo.root).code == 0
    repo.commit()
    add = f"retest add conf --by-agent --source {note} --text '{LINE}'"
    script = [
        create("claude-code", note, LINE),
        "Noted.",
        shell("claude-code", f"""{add} --holds-while '{{ exists = "oven.conf" }}'"""),
        "It has a check.",
    ]
    run = rig.run(COMMANDS["claude-code"], cwd=repo.root, stdin="Go.", script=script)
    assert f"- {note}:1 " in run.requests[2].text
    listed = rig.run(["retest", "status", "--json"], cwd=note.parent).json["claims"]
    assert [(each["id"], each["status"]) for each in listed] == [("conf", "holding")]
    assert repo.git("status", "--porcelain") == ""
