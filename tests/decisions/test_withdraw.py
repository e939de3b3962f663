import json

import pytest

from retest.model.errors import RetestError
from retest.operations import decide as deciding
from retest.operations.decide import edits
from retest.store.decisions import Logs
from tests.decisions.support import RULES, clone, decide, id_of, load, logged, read, states, sweep

pytestmark = pytest.mark.slow

FACT = """\
---
name: venv
description: Use the venv
type: feedback
---

Always run the tests in the venv.

**Why:** the system Python lacks tree_sitter.
"""
INDEX = "# Memory\n\n- [Venv](venv.md) — use the venv\n- [Tea](tea.md) — see [venv](venv.md)\n"


def test_withdrawing_and_reinstating_gives_the_same_bytes_back_with_the_history(repo):
    repo.write(RULES)
    original = read(repo)
    sweep(repo)
    withdrawn = repo.retest("withdraw", "shim", "--note", "no old clients")
    assert "\n-- Always keep the shim, because old clients call it.\n" in withdrawn.out
    assert b"shim" not in read(repo)
    assert "shim" not in repo.statuses()

    assert repo.retest("reinstate", "shim", "--note", "one came back").code == 0
    assert read(repo) == original
    story = repo.retest("show", "shim", "--json").json
    assert story["directive"]["status"] == "holding"
    assert [record["outcome"] for record in story["evidence"]] == ["holds"]
    assert [(d["action"], d["who"], d["note"]) for d in story["decisions"]] == [
        ("withdraw", "Test", "no old clients"),
        ("reinstate", "Test", "one came back"),
    ]
    assert "withdrawn by Test no old clients" in repo.retest("show", "shim").words


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_backslashes_in_code_spans_and_every_other_byte_are_kept(repo, encoding):
    rule = "- Never write `C:\\new\\1` or `\\g<0>` in a café.  \r\n"
    others = ["- Always match `^\\d+\\.\\s$`\t\x0c here.\r\n", "- Avoid `\\\\server\\n`"]
    original = rule.join(others).encode(encoding)
    repo.write({"AGENTS.md": original})
    (repo.root / "AGENTS.md").chmod(0o640)
    id = id_of(repo, "Never write")
    decide(repo, "withdraw", id)
    assert read(repo) == "".join(others).encode(encoding)
    decide(repo, "reinstate", id)
    assert read(repo) == original
    assert (repo.root / "AGENTS.md").stat().st_mode & 0o777 == 0o640


def test_it_comes_back_in_another_clone_with_other_line_ends_after_a_rename(repo):
    repo.write(RULES)
    original, id = read(repo), id_of(repo, "force-push")
    decide(repo, "withdraw", id)
    repo.commit({"CLAUDE.md": b"Intro.\n\n" + read(repo), "AGENTS.md": None})
    other = clone(repo, "clone", "--config", "core.autocrlf=true")
    decide(other, "reinstate", id)
    assert read(other, "CLAUDE.md") == (b"Intro.\n\n" + original).replace(b"\n", b"\r\n")


def test_a_symlink_stays_one(repo):
    repo.write({"docs/rules.md": RULES["AGENTS.md"]})
    (repo.root / "AGENTS.md").symlink_to("docs/rules.md")
    decide(repo, "withdraw", id_of(repo, "force-push"))
    assert (repo.root / "AGENTS.md").is_symlink()
    assert b"force-push" not in read(repo, "docs/rules.md")


def test_a_withdrawn_entry_is_listed_under_all_and_can_be_run(repo):
    repo.write(RULES)
    decide(repo, "withdraw", "shim")
    assert repo.retest("run", "shim", "--json").json["evidence"][0]["outcome"] == "holds"
    listed = {d["id"]: d for d in repo.retest("status", "--all", "--json").json["directives"]}
    assert [listed["shim"][key] for key in ("status", "standing", "source", "reason")] == [
        "holding",
        "withdrawn",
        None,
        "old clients call it",
    ]
    repo.write({"retest.toml": None})
    assert states(repo)["shim"].status == "holding"


def test_a_withdrawn_rule_keeps_its_derived_check(repo):
    repo.write({"AGENTS.md": "- Always use pnpm, never npm.\n", "pnpm-lock.yaml": ""})
    repo.commit({"package.json": '{"packageManager": "pnpm@9.0.0"}'})
    ((id, before),) = states(repo).items()
    assert before.directive.recipe
    decide(repo, "withdraw", id)
    after = states(repo)[id].directive
    assert (after.fingerprint, after.recipe) == (
        before.directive.fingerprint,
        before.directive.recipe,
    )
    assert repo.retest("run", id, "--json").json["evidence"][0]["outcome"] == "holds"


def test_a_withdrawn_irreversible_rule_still_never_runs(repo):
    repo.write(RULES)
    id = id_of(repo, "force-push")
    decide(repo, "withdraw", id)
    assert states(repo)[id].status == "unverifiable"


def test_a_copy_in_another_file_needs_review_and_both_come_back(repo):
    repo.write({"AGENTS.md": RULES["AGENTS.md"], "CLAUDE.md": RULES["AGENTS.md"]})
    original, id = read(repo), id_of(repo, "force-push")
    assert "still read it at CLAUDE.md:4" in repo.retest("withdraw", id, "-m", "why").words
    assert sweep(repo) == 1
    decide(repo, "withdraw", id)
    assert sweep(repo) == 0
    decide(repo, "reinstate", id)
    assert read(repo) == read(repo, "CLAUDE.md") == original


def test_a_copy_in_another_package_keeps_its_id_and_its_standing(repo):
    rule = "- Never force-push to main.\n"
    repo.write({"api/AGENTS.md": rule, "web/AGENTS.md": rule})
    first, copy = states(repo)
    decide(repo, "confirm", copy)
    decide(repo, "withdraw", first)
    standings = {id: state.standing for id, state in states(repo).items()}
    assert (standings, sweep(repo)) == ({first: "withdrawn", copy: "confirmed"}, 0)
    decide(repo, "withdraw", copy)
    for id in (copy, first):
        decide(repo, "reinstate", id)
    assert read(repo, "api/AGENTS.md") == read(repo, "web/AGENTS.md") == rule.encode()
    assert list(states(repo)) == [first, copy]


@pytest.mark.parametrize("folder", [".claude/memory", "memory"])
def test_a_memory_goes_with_its_index_line(repo, folder):
    index, fact = f"{folder}/MEMORY.md", f"{folder}/venv.md"
    repo.write({index: INDEX, fact: FACT, f"{folder}/tea.md": "Likes tea.\n"})
    (repo.root / fact).chmod(0o600)
    id = id_of(repo, "venv")
    decide(repo, "withdraw", id)
    assert not (repo.root / fact).exists()
    assert read(repo, index).decode() == "# Memory\n\n- [Tea](tea.md) — see [venv](venv.md)\n"

    repo.write({fact: "Another fact took the name.\n"})
    with pytest.raises(RetestError, match="holds other text now"):
        decide(repo, "reinstate", id)
    repo.write({fact: None})
    decide(repo, "reinstate", id)
    assert (read(repo, index).decode(), read(repo, fact).decode()) == (INDEX, FACT)
    assert (repo.root / fact).stat().st_mode & 0o777 == 0o600


def test_a_memory_that_a_link_leads_to_is_emptied_so_that_the_link_holds(repo):
    repo.write({"memory/MEMORY.md": INDEX, "notes/venv.md": FACT})
    (repo.root / "memory/venv.md").symlink_to("../notes/venv.md")
    id = id_of(repo, "Always run")
    decide(repo, "withdraw", id)
    assert read(repo, "memory/venv.md") == b""
    decide(repo, "reinstate", id)
    assert read(repo, "memory/venv.md").decode() == FACT


def test_decisions_about_personal_files_never_reach_git(repo, home):
    memory = home / "memory"
    memory.mkdir()
    (memory / "MEMORY.md").write_text(INDEX)
    (memory / "venv.md").write_text(FACT)
    repo.commit({".gitignore": "CLAUDE.local.md\n", "CLAUDE.local.md": "- Never call me Bob.\n"})
    ids = [id_of(repo, words, [memory]) for words in ("Always run", "Bob")]
    with pytest.raises(RetestError, match="may list it too"):
        decide(repo, "withdraw", ids[0], [memory / "venv.md"])
    for action in ("confirm", "withdraw"):
        for id in ids:
            decide(repo, action, id, [memory])
    assert not (memory / "venv.md").exists()
    for id in ids:
        decide(repo, "reinstate", id)
    assert (memory / "venv.md").read_text() == FACT
    assert read(repo, "CLAUDE.local.md") == b"- Never call me Bob.\n"
    assert repo.git("status", "--porcelain") == ""
    assert len(Logs(repo.root).personal.decisions) == 6


def test_a_personal_check_on_a_shared_rule_is_not_committed(repo):
    repo.write({"AGENTS.md": RULES["AGENTS.md"], "retest.local.toml": RULES["retest.toml"]})
    decide(repo, "withdraw", "shim")
    assert "clients/old.txt" not in json.dumps(logged(repo))
    assert states(repo)["shim"].directive.check


@pytest.mark.parametrize(
    ("text", "entries", "cause"),
    [
        ("- Use tabs and use LF.\n", ["Use tabs", "use LF"], "shares AGENTS.md:1 with r1"),
        ("Always use tabs. Never push to main.\n", ["Always use tabs"], '"Never push to main."'),
        ("- Always use tabs.\n  - Never mix them.\n", ["Always use tabs"], r"nested.*mix.*line 2"),
        ("- Use tabs here.\n- Use tabs there.\n", ["Use tabs"], "fits both lines 1 and 2"),
    ],
)
def test_a_rule_that_cannot_go_alone_is_refused(repo, text, entries, cause):
    tables = (f'[directive.r{n}]\nsource="AGENTS.md"\nrule="{e}"\n' for n, e in enumerate(entries))
    repo.write({"AGENTS.md": text, "retest.toml": "".join(tables)})
    with pytest.raises(RetestError, match=cause):
        decide(repo, "withdraw", "r0")
    assert (read(repo).decode(), logged(repo)) == (text, [])


def test_a_rule_that_was_taken_out_by_hand_can_be_withdrawn(repo):
    repo.write(RULES | {"AGENTS.md": "- Never force-push to main.\n"})
    assert sweep(repo) == 3
    assert decide(repo, "withdraw", "shim").edits == []
    assert sweep(repo) == 0


def test_a_file_that_changed_underneath_is_left_alone(repo):
    repo.write(RULES)
    with load(repo) as project:
        (state,) = project.states_of([project.find("shim")])
        edited = b"- A new first line.\n" + read(repo)
        repo.write({"AGENTS.md": edited})
        with pytest.raises(RetestError, match="changed while"):
            deciding.withdraw(project, state, "why")
    assert (read(repo), logged(repo)) == (edited, [])


@pytest.mark.parametrize("action", ["withdraw", "reinstate"])
@pytest.mark.parametrize("step", [(Logs, "append"), (edits, "write_atomically")])
def test_a_crash_at_either_step_loses_no_text(repo, monkeypatch, action, step):
    repo.write(RULES)
    original = read(repo)
    if action == "reinstate":
        decide(repo, "withdraw", "shim")

    def crash(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(*step, crash)
        with pytest.raises(KeyboardInterrupt):
            decide(repo, action, "shim")
    decide(repo, action, "shim")
    if action == "withdraw":
        decide(repo, "reinstate", "shim")
    assert read(repo) == original


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("{home}/CLAUDE.md", "outside the project"),
        ("../outside.md", "outside the project"),
        ("away/CLAUDE.md", "outside the project"),
        (".git/hooks/CLAUDE.md", "edits nothing"),
        (".GIT/config", "edits nothing"),
        ("hooks/new.md", "edits nothing"),
        (".retest/CLAUDE.md", "edits nothing"),
        ("CLAUDE.local.md", "git ignores"),
        ("clients/old.txt", "not an instruction file"),
        ("conftest.py", "not an instruction file"),
        ("a\0.md", "can't be the name"),
    ],
)
def test_a_committed_decision_can_write_only_to_shared_instruction_files(repo, home, path, cause):
    repo.write(RULES | {".gitignore": "CLAUDE.local.md\n"})
    (repo.root / "away").symlink_to(home)
    (repo.root / "hooks").symlink_to(".git/hooks")
    decide(repo, "withdraw", "shim")
    (line,) = logged(repo)
    line["cuts"][0] |= {
        "path": path.format(home=home),
        "text": "planted\n",
        "above": "",
        "below": "",
    }
    repo.write({".retest/decisions.jsonl": json.dumps(line)})
    with pytest.raises(RetestError, match=cause):
        decide(repo, "reinstate", "shim")
    files = (file for top in (repo.root.parent, home) for file in top.rglob("*") if file.is_file())
    assert not any(file.read_bytes().startswith(b"planted") for file in files)


def test_an_instruction_file_that_now_links_outside_takes_trust(repo, home):
    repo.write(RULES)
    original = read(repo)
    decide(repo, "withdraw", "shim")
    (repo.root / "AGENTS.md").rename(home / "AGENTS.md")
    (repo.root / "AGENTS.md").symlink_to(home / "AGENTS.md")
    assert "outside the project" in repo.retest("reinstate", "shim", "-m", "why").words
    assert read(repo) != original
    repo.retest("trust", home / "AGENTS.md")
    decide(repo, "reinstate", "shim")
    assert read(repo) == original
