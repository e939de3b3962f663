"""`retest replay`, on transcripts that are written here beside the real hook."""

import json
import os
import re
import shlex
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from retest.store import handover, hits, replays
from retest.system.places import user_data
from tests.hosts.sessions import ClaudeCode, Codex
from tests.reports.test_schedulers import as_cron
from tests.support import Repo

pytestmark = pytest.mark.slow
either_host = pytest.mark.parametrize("host", [ClaudeCode, Codex])

HOUR, DAY = 3600, 86400
ENTRIES = """
    [directive.no-force]
    rule = "Never force-push."
    kind = "irreversible"
    guard = { runs = "git push", with = ["-f"] }

    [directive.use-uv]
    rule = "Use uv, not pip."
    holds_while = { exists = "uv.lock" }
    guard = { runs = "pip install" }

    [directive.generated]
    rule = "Leave the models alone."
    guard = [{ edits = "models/**" }, { edits = "schema/*", then = "make models" }]

    [directive.modest]
    rule = "Say what you ran."
    guard = { says = "All done", without = "I ran" }
"""


@pytest.fixture
def project(repo):
    repo.commit({"retest.toml": ENTRIES, "uv.lock": "", "web/index.html": ""})
    return repo


def replayed(repo, *arguments, **options):
    """The exit code, each hit with whether it was logged, and why each other was set aside."""
    reply = repo.retest("replay", "--json", *arguments, **options)
    found = [(hit["directive"], hit["logged"]) for hit in reply.json["hits"]]
    return reply.code, found, [hit["set_aside"] for hit in reply.json["set_aside"]]


def tallies(repo):
    listed = repo.retest("replay", "--json").json["directives"]
    return {each["directive"]: (each["refused"], each["broken"], each["missed"]) for each in listed}


def backdate(path, seconds):
    os.utime(path, (time.time() - seconds,) * 2)


@either_host
def test_what_the_hook_refused_is_no_miss_and_what_passed_it_disarmed_is(project, host):
    session = host(project.root, is_armed=True).start().run("git push -f").edit("models/a.py")
    session.stop().start().say("All done.").edit("schema/a.sql").stop()
    logged = [("no-force", True), ("generated", True), ("modest", True), ("generated", True)]
    assert replayed(project) == (0, logged, [])

    session.is_armed = False
    session.start().run("cd web && git push -f").run('git commit -m "Never git push -f"').stop()
    assert replayed(project) == (1, [*logged, ("no-force", False)], [])
    reply = project.retest("replay", "--json").json
    assert (reply["hits"][-1]["session"], reply["counts"]["quotations"]) == (session.id, 1)
    assert tallies(project)["no-force"] == (1, 1, 1)
    assert "The hook missed 1 of 5 hits." in project.retest("replay").out


@either_host
def test_one_turns_refusal_does_not_vouch_for_another(project, host):
    session = host(project.root).start().stop("All done.")
    session.start().say("All done.").stop("I ran it.")
    session.is_armed = True
    session.start().stop("All done.")
    assert replayed(project, session.path) == (1, [("modest", False), ("modest", True)], [])


def test_a_refusal_that_a_script_caught_is_counted_from_the_log(project):
    Codex(project.root, is_armed=True).start().run("pip install x", catches=True).stop()
    assert (replayed(project), tallies(project)["use-uv"]) == ((0, [], []), (1, 0, 0))
    assert "Could not replay 1 script" in project.retest("replay").words


@either_host
def test_a_call_from_before_its_guard_is_set_aside_unless_its_transcript_is_named(project, host):
    path = host(project.root, ago=HOUR).start().run("git push -f").path
    assert replayed(project) == (0, [], ["before-guard"])
    assert "Set aside 1 unlogged hit from before the guard" in project.retest("replay").words
    assert (
        replayed(project, path) == replayed(project, path.parent) == (1, [("no-force", False)], [])
    )


def test_a_hook_that_never_ran_misses_all_since_the_guard_whatever_is_edited_later(project):
    backdate(project.root / "retest.toml", 2 * HOUR)
    ClaudeCode(project.root, ago=HOUR).start().run("git push -f").run("pip install x")
    assert replayed(project) == (1, [("no-force", False), ("use-uv", False)], [])
    project.write({"retest.toml": ENTRIES.replace('"pip install"', '"pip"')})
    assert replayed(project) == (1, [("no-force", False)], ["before-guard"])


def test_to_arm_the_hook_hides_no_earlier_miss(project):
    Codex(project.root).start().run("git push -f")
    ClaudeCode(project.root, is_armed=True).start().run("true")
    assert replayed(project) == (1, [("no-force", False)], [])


def test_a_log_that_was_lost_makes_no_miss_of_what_was_refused(project):
    session = ClaudeCode(project.root, is_armed=True).start().run("git push -f")
    shutil.rmtree(user_data() / "hits")
    project.write({"AGENTS.md": "Keep names short."})
    session.start()
    assert replayed(project) == (0, [], ["before-log"])


def test_a_guard_in_memory_that_the_hook_could_not_read_makes_no_miss(project, tmp_path):
    note = tmp_path / "memory/no-yarn.md"
    note.parent.mkdir()
    note.write_text("---\ntype: feedback\nretest:\n  guard: {runs: yarn}\n---\nNever use yarn.\n")
    for file in (note, project.root / "retest.toml"):
        backdate(file, 2 * HOUR)
    ClaudeCode(project.root, ago=HOUR).start().run("yarn")
    assert replayed(project, "--source", note.parent) == (0, [], [])
    assert project.retest("trust", note.parent).code == 0
    assert replayed(project) == (0, [], ["before-guard"])


def test_a_call_made_while_its_rule_was_withdrawn_is_no_miss(project):
    session = ClaudeCode(project.root).start()
    assert project.retest("withdraw", "use-uv", "--note", "Not now.").code == 0
    session.run("pip install x")
    assert replayed(project) == (0, [], [])
    assert project.retest("reinstate", "use-uv", "--note", "After all.").code == 0
    assert replayed(project) == (0, [], ["before-guard"])


def test_a_quiet_replay_tells_of_each_miss_once(project):
    session = Codex(project.root).start().run("git push -f")
    first, second = project.retest("replay", "--quiet"), project.retest("replay", "--quiet")
    assert (first.code, "no-force" in first.out, second.code, second.out) == (1, True, 0, "")
    session.run("git push -f")
    assert replayed(project, "--quiet") == (1, [("no-force", False)], ["already-told"])
    assert replayed(project)[1] == [("no-force", False)] * 2
    session.write({"type": "event_msg", "payload": "in a new format"})
    first, second = project.retest("replay", "--quiet"), project.retest("replay", "--quiet")
    assert ("could not be read" in first.words, second.words) == (True, "")


def test_the_nights_run_replays_first(project, tmp_path):
    Codex(project.root, home=tmp_path / "codex").start().run("pip install x")
    variables = {"CODEX_HOME": str(tmp_path / "codex"), "XDG_DATA_HOME": str(tmp_path / "data")}
    variables |= {"CLAUDE_CONFIG_DIR": str(tmp_path / "c"), "XDG_CACHE_HOME": str(tmp_path / "x")}
    crontab = project.retest("schedule", "cron", "--replay", env=variables).out
    assert "retest schedule cron --replay) | crontab -" in crontab
    first, second = as_cron(crontab), as_cron(crontab)
    assert re.search(r"(?s)Missed by the hook.*use-uv: untested -> holding", first.stdout)
    assert (second.stdout, second.stderr) == ("", "")

    Codex(project.root).start().run("git push -f")
    project.write({"retest.toml": ENTRIES.replace('"uv.lock"', '"web"')})
    units = project.retest("schedule", "systemd", "--replay").out
    command = shlex.split(re.search("ExecStart=(.*)", units)[1].replace("$$", "$"))
    first, second = (subprocess.run(command, capture_output=True, text=True) for _ in range(2))
    assert re.search(r"(?s)Missed by the hook.*use-uv: untested -> holding", first.stdout)
    assert (first.returncode, second.returncode) == (1, 0)
    assert project.retest("schedule", "github", "--replay").code == 2


def test_transcripts_are_found_by_where_their_sessions_began(project, tmp_path):
    project.git("worktree", "add", "--quiet", "--detach", str(tmp_path / "other tree"))
    ours = [project.root, project.root / "web", tmp_path / "other tree/web"]
    others = [Repo(Path(f"{project.root}-two")).root, Repo(project.root / "vendor/lib").root]
    homes = {ClaudeCode: tmp_path / "claude", Codex: tmp_path / "codex"}
    for host, home in homes.items():
        for folder in (*ours, *others):
            host(folder, home=home).start().run("git push -f")
        backdate(host(project.root, home=home).start().path, 40 * DAY)
    assert "no transcript from the last 30 days" in project.retest("replay").words
    variables = {"CLAUDE_CONFIG_DIR": str(homes[ClaudeCode]), "CODEX_HOME": str(homes[Codex])}
    assert replayed(project, env=variables) == (1, [("no-force", False)] * 6, [])
    assert project.retest("replay", "--json", env=variables).json["counts"]["old_transcripts"] == 2
    assert (
        project.retest("replay", "--json", homes[Codex]).json["counts"]["foreign_transcripts"] == 2
    )


def test_a_worktree_has_its_own_log_and_guards_even_once_it_is_gone(project):
    tree = project.root / ".claude/worktrees/fix"
    project.git("worktree", "add", "--quiet", str(tree))
    (tree / "retest.toml").write_text(ENTRIES.replace("pip install", "pipx"))
    ClaudeCode(tree, is_armed=True).start().edit("models/a.py").run("pip install x").stop()
    assert replayed(project) == (0, [("generated", True)], ["before-guard"])
    project.git("worktree", "remove", "--force", str(tree))
    assert replayed(project) == (0, [("generated", True)], ["before-guard"])


def test_an_agent_is_guarded_wherever_it_goes_in_a_turn_but_not_in_one_begun_elsewhere(
    project, tmp_path
):
    session = ClaudeCode(project.root).start()
    session.folder = str(Repo(tmp_path / "elsewhere").root)
    session.run("git push -f").stop().start().run("git push -f")
    assert replayed(project) == (1, [("no-force", False)], ["other-project"])
    session.run("pip install x")
    assert (tallies(project)["use-uv"], handover.read(project.root).moved) == ((0, 0, 0), {})


def test_a_subagent_is_replayed_with_its_parent_and_may_settle_its_debt(project):
    parent = ClaudeCode(project.root).start().edit("schema/a.sql")
    parent.subagent().run("make models").run("git push -f").stop()
    parent.stop().start().subagent().edit("schema/b.sql").run("true")
    parent.stop()
    assert replayed(project, parent.path) == (1, [("no-force", False), ("generated", False)], [])


def test_a_subagent_owes_nothing_that_its_parent_or_another_has_taken_over(project):
    parent = ClaudeCode(project.root, is_armed=True).start()
    first, second = (parent.subagent().edit("schema/a.sql") for _ in range(2))
    first.stop()
    parent.stop()
    second.stop()
    assert replayed(project) == (0, [("generated", True)], [])


def test_a_command_that_another_hook_refused_leaves_no_debt_as_a_miss(project):
    session = ClaudeCode(project.root, is_armed=True).start().edit("schema/a.sql")
    session.call("Bash", {"command": "make models"}, "PreToolUse:Bash hook error: no").stop()
    assert replayed(project) == (0, [], [])


def test_a_debt_is_not_called_unpaid_while_its_command_may_be_running(project):
    session = Codex(project.root).start().edit("schema/a.sql")
    session.script("tools.exec_command({cmd: 'make models'})").stop()
    assert replayed(project, session.path) == (0, [], ["cannot-tell"])


def test_a_call_that_no_hook_is_shown_is_set_aside(project):
    session = ClaudeCode(project.root).start()
    session.call("Edit", {"file_path": "models/a.py"}, "<tool_use_error>Read it first.")
    assert replayed(project, session.path) == (0, [], ["invalid-call"])


def test_a_fault_of_the_hook_is_a_miss_that_says_so(project):
    path = ClaudeCode(project.root).start().run("git push -f").path
    (hit,) = project.retest("replay", "--json").json["hits"]
    ids = {"session": hit["session"], "call": hit["call"], "event": "PreToolUse"}
    hits.append(project.root, [hits.Hit(time=time.time(), done=hits.Done.FAULT, **ids)])
    for reply in (project.retest("replay"), project.retest("replay", path)):
        assert (reply.code, "the hook logged a fault" in reply.words) == (1, True)


def test_lines_that_repeat_and_a_forks_copies_count_once(project):
    path = ClaudeCode(project.root).start().run("git push -f").stop("All done.").path
    entries = [json.loads(line) for line in path.read_text().splitlines()]
    copied = {"sessionId": "fork", "requestSessionId": path.stem}
    forked = [each | (copied if each["type"] == "assistant" else {}) for each in entries]
    path.with_stem("fork").write_text("".join(f"{json.dumps(each)}\n" for each in forked))
    path.write_text("".join(f"{json.dumps(each)}\n" for each in [*entries[:3], *entries[1:]]))
    for _ in ("with its parent", "alone"):
        assert replayed(project) == (1, [("no-force", False), ("modest", False)], [])
        assert project.retest("replay", "--json").json["cost"]["model_calls"] == 2
        path.unlink(missing_ok=True)


def test_a_command_that_succeeded_is_a_draft_and_a_reason_to_hurry_but_no_evidence(project):
    secrets = ["ghp_" + "a1B2" * 9, "opensesame", "letmein", "hunter2"]
    command = "PW_KEY={3} pip install -i https://me:{2}@x.invalid --password {1} it's{0}"
    command = command.replace("it's", '"it\'s" ').format(*secrets)
    session = ClaudeCode(project.root).start().run(command).run("pip install no", fails=True)
    session.run("pip install y && git push -f").run("git push -f").stop("A private remark.")
    reply = project.retest("replay")
    (draft,) = project.retest("replay", "--json").json["drafts"]
    assert draft["directive"] == "use-uv"
    assert draft["violate"] == re.sub("|".join(secrets), "[masked]", command)
    assert (reply.out.count("--violate"), reply.out.count("[masked]")) == (1, 4)

    moved = handover.read(project.root).moved
    assert (list(moved), project.statuses()["use-uv"]) == (["use-uv"], "untested")
    assert "an agent broke it" in project.retest("sweep", "--dry-run").words
    project.retest("sweep")
    project.retest("replay")
    assert handover.read(project.root).moved in ({}, moved)
    assert "an agent broke it" not in project.retest("sweep", "--dry-run").words

    project.retest("replay", "--quiet")
    kept = [*user_data().rglob("*"), *(project.root / ".retest").rglob("*")]
    stored = b"".join(path.read_bytes() for path in kept if path.is_file())
    assert not re.search(rb"x\.invalid|private remark|opensesame", stored)


def test_cost_is_the_loaded_text_over_the_real_model_calls(repo):
    note = "---\ntype: project\n---\nThe oven is hot.\n"
    notes = {f".claude/memory/{name}.md": note for name in ("read", "spoken-of", "written")}
    repo.commit({"AGENTS.md": "word " * 80, "web/AGENTS.md": "Not at the root.", **notes})
    notice = "# Notice\nThe rule about ovens has lapsed."
    claude = ClaudeCode(repo.root).start().tell(notice).run("cat .claude/memory/read.md")
    claude.edit(".claude/memory/written.md").tell(notice)
    claude.write({"type": "system", "subtype": "compact_boundary"})
    claude.tell(notice).stop()
    Codex(repo.root).start().tell(notice).stop("See spoken-of.md.")
    cost = repo.retest("replay", "--json").json["cost"]
    assert [tuple(each.values()) for each in cost["hosts"]] == [
        ("claude-code", 3, 3000, 100, 300),
        ("codex", 1, 1000, 100, 100),
    ]
    assert (cost["repeated_lines"], cost["notes_never_named"]) == (1, [".claude/memory/written.md"])
    assert re.search("is an estimate.*is not evidence", repo.retest("replay").words)


def test_a_transcript_with_only_the_bare_fields_is_replayed(project, tmp_path):
    call = {"type": "tool_use", "name": "Write", "input": {"file_path": "models/a.py"}}
    path = tmp_path / "bare.jsonl"
    path.write_text(json.dumps({"type": "assistant", "message": {"content": [call]}}) + "\n{")
    reply = project.retest("replay", path, "--json")
    assert [(hit["directive"], hit["session"]) for hit in reply.json["hits"]] == [
        ("generated", "bare")
    ]
    assert (reply.code, reply.json["counts"]["unread_lines"]) == (1, 1)


@pytest.mark.parametrize(
    ("path", "cause"),
    [("gone", "is no file or folder"), ("web", "has no .jsonl file"), ("retest.toml", "no line")],
)
def test_a_path_that_is_no_transcript_is_named(project, path, cause):
    reply = project.retest("replay", path)
    assert (reply.code, cause in reply.words) == (2, True)


def test_what_an_earlier_release_left_is_read(project):
    project.retest("replay")
    (file,) = (user_data() / "replays").iterdir()
    shutil.copy(Path(__file__).parents[1] / "formats/fixtures/replay/replayed.json", file)
    stored = replays.read(project.root)
    assert (list(stored.since.values()), len(stored.told)) == ([1767225600.0], 1)
    file.write_text("{")
    assert project.retest("replay").code == 0


@pytest.mark.parametrize(("start", "times"), [("true; ", 30_000), ("true|", 6_000)])
def test_a_command_too_long_to_parse_is_counted(project, start, times):
    ClaudeCode(project.root).start().run(start * times + "git push -f")
    reply = project.retest("replay")
    assert (reply.code, "Gave up 1 time" in reply.words) == (0, True)
