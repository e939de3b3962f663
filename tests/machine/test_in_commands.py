"""Claims about this machine, as `audit`, `sweep` and `status` show them."""

import os

import pytest

from retest.operations.project import Project
from retest.store.folder import mark_as_notes
from tests.support import Repo


def fact(text, kind="reference", summary="A thing to know"):
    return f"---\nname: a-note\ndescription: {summary}\ntype: {kind}\n---\n\n{text}\n"


@pytest.fixture
def notes(repo, home):
    repo.commit({"AGENTS.md": "- Keep functions short.\n"})
    (folder := home / "memory").mkdir()
    return folder


def flagged(reply, field):
    return {f["claim"]: f["result"] for f in reply.json[field] if f["result"] != "advice"}


def test_each_command_shows_a_stale_description_until_it_is_true(repo, home, notes):
    (notes / "data.md").write_text(fact("The fixtures live in `~/fixtures`."))
    (notes / "MEMORY.md").write_text("- [Data](data.md) — freeze runs through June 30, 2020\n")
    stale = {"~/fixtures": "false", "through June 30, 2020": "expired"}
    for command, field in (
        ("status", "false_claims"),
        ("audit", "findings"),
        ("sweep", "false_claims"),
    ):
        assert flagged(repo.retest(command, "--json", "--source", notes), field) == stale
        assert "nothing is at ~/fixtures" in repo.retest(command, "--source", notes).words
    (home / "fixtures").mkdir()
    assert list(flagged(repo.retest("audit", "--json", "--source", notes), "findings")) == [
        "through June 30, 2020"
    ]


def test_a_rule_on_a_false_claim_needs_review_on_this_machine_alone(repo, notes):
    (notes / "venv.md").write_text(fact("Always use `~/venvs/ml/bin/python`.", "feedback"))
    swept = repo.retest("sweep", "--json", "--source", notes)
    assert swept.code == 1
    assert [(e["outcome"], e["portable"]) for e in swept.json["evidence"]] == [("lapsed", False)]
    status = repo.retest("status", "--json", "--source", notes).json
    assert "needs-review" in [each["status"] for each in status["directives"]]
    assert status["false_claims"] == []  # the rule shows it


def test_one_lapse_is_told_once_and_its_note_is_named_from_home(repo, notes):
    (notes / "git.md").write_text(fact("Never use `git`. There is no `git` here.", "feedback"))
    swept = repo.retest("sweep", "--source", notes).words
    assert swept.count("is on PATH") == 1
    assert "This sweep: 1 lapsed." in swept
    for command in ("status", "audit"):
        assert " ~/memory/git.md:7" in repo.retest(command, "--source", notes).words
        assert f'"{notes}/git.md"' in repo.retest(command, "--json", "--source", notes).out


def test_when_says_that_it_cannot_date_a_notes_claim(repo, notes):
    (notes / "venv.md").write_text(fact("Always use `~/venvs/ml/bin/python`.", "feedback"))
    (id,) = (id for id in repo.statuses("--source", notes) if "venv" in id)
    reply = repo.retest("when", id, "--source", notes)
    assert "can't date a claim in a personal note" in reply.words


def test_cron_neither_raises_nor_closes_a_lapse(repo, notes, home):
    (tool := home / ".local/bin/frobctl").parent.mkdir(parents=True)
    tool.touch(0o755)
    (notes / "a.md").write_text(fact("Always use `frobctl`. `frobctl` is on PATH.", "feedback"))
    (notes / "b.md").write_text(fact("Never use `frobctl`. It is not installed here.", "feedback"))
    seen = []
    for path in (f"{tool.parent}:{os.environ['PATH']}", "/usr/bin:/bin") * 2:
        repo.retest("sweep", "--source", notes, env={"PATH": path})
        seen.append(repo.statuses("--source", notes))
    assert list(seen[0].values()).count("needs-review") == 1
    assert seen == [seen[0]] * 4


def test_no_answer_about_the_machine_comes_from_the_cache(home, tmp_path):
    folder = Repo(tmp_path / "notes").write({"data.md": fact("The fixtures are in `~/fixtures`.")})
    mark_as_notes(folder.root)
    for _ in range(2):
        assert folder.retest("audit").code == 1
        (home / "fixtures").mkdir()
        assert folder.retest("audit").code == 0
        (home / "fixtures").rmdir()


def test_a_lost_note_is_seen_through_the_cache(repo, notes):
    (notes / "MEMORY.md").write_text("- [Plan](plan.pdf) — the plan\n")
    (notes / "plan.pdf").touch()
    assert repo.retest("audit", "--source", notes).code == 0
    (notes / "plan.pdf").unlink()
    assert repo.retest("audit", "--source", notes).code == 1


def test_an_index_line_is_set_where_its_note_is(repo, notes):
    (notes / "MEMORY.md").write_text("- [Checkpoints](a.md) — kept in `~/ckpt`\n")
    for text, code in (("On the GPU server, they fill up.", 0), ("They fill up.", 1)):
        (notes / "a.md").write_text(fact(text))
        assert repo.retest("audit", "--source", notes).code == code


def test_a_rule_about_another_machine_gets_no_check_of_this_one(repo, notes):
    for place, status in (("there", "no-check"), ("here", "needs-review")):
        rule = f"Never use `git` from the bastion. `git` is not installed {place}."
        (notes / "a.md").write_text(fact(rule, "feedback"))
        repo.retest("sweep", "--source", notes)
        assert status in repo.statuses("--source", notes).values()


def test_a_shared_file_says_nothing_of_this_machine(repo):
    repo.commit({"AGENTS.md": "This is macOS. There is no git here. Keys are in `~/keys`.\n"})
    assert flagged(repo.retest("audit", "--json"), "findings") == {"~/keys": "unknown"}


def test_a_clone_cannot_pass_for_notes_to_ask_after_paths(repo, home):
    (home / "secret").touch()
    repo.write({".retest/notes": "", "note.md": fact("There is no `~/secret` here.")})
    repo.git("add", "--force", ".retest/notes")
    repo.commit()
    audit = repo.retest("audit", "--json")
    assert (audit.code, audit.json["counts"]["true"]) == (0, 0)
    assert "someone else's note" in audit.json["findings"][0]["detail"]


def test_a_user_level_file_has_no_base_for_relative_paths(repo, home):
    repo.commit({"src/retry_policy.py": "", "package.json": '{"scripts": {}}'})
    repo.commit({"src/retry_policy.py": None, "src/app.py": ""})
    (file := home / ".claude/CLAUDE.md").parent.mkdir()
    file.write_text(
        "- See `src/retry_policy.py`.\n- Run `npm run lint`.\n- Work on the `develop` branch.\n"
        "- My scripts are in `~/scripts`.\n"
    )
    found = flagged(repo.retest("audit", "--json", "--source", file), "findings")
    assert found == {"develop": "unknown", "~/scripts": "false"}


def test_a_change_is_not_blamed_for_this_machine(repo, notes):
    (notes / "data.md").write_text(fact("The fixtures live in `~/fixtures`."))
    assert repo.retest("audit", "--since", "HEAD", "--source", notes).code == 0


def test_with_no_sandbox_a_version_is_unknown_and_says_why(repo, notes):
    (notes / "git.md").write_text(fact("git here is 1.5."))
    audit = repo.retest("audit", "--json", "--source", notes, env={"RETEST_BACKEND": "none"})
    (found,) = (each for each in audit.json["findings"] if each["kind"] == "version")
    assert (audit.code, found["result"]) == (0, "unknown")
    assert "`git --version` was not run: there is no sandbox" in found["detail"]


def test_without_commands_a_version_is_left_unasked(repo, notes):
    (notes / "git.md").write_text(fact("git here is 1.5. There is no git."))
    with Project(repo.root, [notes]) as project:
        project.runs_commands = False
        found = {each.kind: (each.result, each.unasked) for each in project.findings}
    assert found == {"version": ("unknown", True), "absence": ("false", False)}


@pytest.mark.sandbox
def test_a_version_is_asked_in_the_sandbox_and_status_remembers_it(repo, notes, home, tmp_path):
    (tool := tmp_path / "tools/bin/jq").parent.mkdir(parents=True)
    tool.write_text(f"#!/bin/sh\ntouch {home}/escaped 2>/dev/null\necho jq-1.7.1\n")
    tool.chmod(0o755)
    env = {"PATH": f"{tool.parent}:{os.environ['PATH']}"}
    (notes / "jq.md").write_text(fact("jq here is 1.5."))

    def false_claims(command):
        return repo.retest(command, "--json", "--source", notes, env=env).json["false_claims"]

    assert false_claims("status") == []
    assert false_claims("sweep")[0]["detail"] == "`jq --version` prints 1.7.1, which is not 1.5"
    assert false_claims("status")[0]["detail"] == "the last sweep found it false"
    assert not (home / "escaped").exists()
