"""A project's personal memory: offered once, trusted once, and the same from either side."""

import copy
import json
import shutil

import pytest

from retest.instructions.claude_memory import memory_folder
from retest.operations.job import Location
from retest.operations.status import status
from retest.store.trust import Grant, Trust, file_subject
from tests.hosts.test_hook import fire
from tests.hosts.test_hook_turns import Session, append

pytestmark = pytest.mark.slow

OVEN = "Always load `conf/oven.toml` before baking."
SUDO = "Never use sudo for installs."
CHECK = ("--holds-while", '{ exists = "conf/oven.toml" }')
INDEX = "- [Oven](oven.md): read this before baking\n"


def at(repo, folder):
    """The same helpers, for another folder."""
    other = copy.copy(repo)
    other.root = folder
    return other


@pytest.fixture
def notes(repo):
    repo.commit({"AGENTS.md": "- Never force-push.\n", "conf/oven.toml": "", "conf/till.toml": ""})
    header = "---\ntype: feedback\n---\n"
    files = {"MEMORY.md": INDEX, "oven.md": f"{header}{OVEN}\n", "unlisted.md": f"- {SUDO}\n"}
    return at(repo, memory_folder(repo.root)).write(files)


@pytest.fixture
def trusted(repo, notes):
    assert repo.retest("trust", notes.root).code == 0
    return notes


@pytest.fixture
def worktree(repo, notes):
    repo.git("worktree", "add", "--quiet", str(repo.root.with_name("second")))
    return at(repo, repo.root.with_name("second"))


def rules(place):
    """All that is said of each rule and claim, by its id."""
    reply = place.retest("status", "--all", "--json")
    assert reply.code == 0, reply.words
    return {each["id"]: each for each in (*reply.json["directives"], *reply.json["claims"])}


def id_of(place, words):
    (id,) = (id for id, each in rules(place).items() if each["rule"] == words)
    return id


def agreed(notes, *projects):
    """The notes' rules, once it is shown that every side says the same of them."""
    own = rules(notes)
    for project in projects:
        listed = rules(project)
        assert {id: each for id, each in listed.items() if "force" not in id} == own
        assert project.git("status", "--porcelain") == ""
    return own


def offers(place, **how):
    return place.retest("status", "--json", **how).json["notes"]


def test_there_is_one_offer_and_nothing_is_read_before_trust(repo, notes, home):
    notes.write({f"note-{n}.md": f"- Never use tool {n}.\n" for n in range(30)})
    at(repo, home).write({".claude/CLAUDE.md": "- Never use tabs.\n", ".codex/AGENTS.md": ""})
    (offer,) = offers(repo)
    assert offer.endswith(f"`retest trust {notes.root} {home}/.claude/CLAUDE.md`.")
    assert offer[offer.index("`") :] in repo.retest("status").out  # on one line, to be pasted
    assert len(rules(repo)) == 1
    assert not (notes.root / ".retest").exists()

    assert repo.retest("trust", notes.root, home / ".claude/CLAUDE.md").code == 0
    assert (offers(repo), len(rules(repo))) == ([], 34)
    assert [each["trusted"] for each in repo.retest("trust", "--json").json["requests"]] == [
        True
    ] * 2


def test_it_is_not_offered_in_ci_or_to_an_agent_or_once_excluded(repo, notes):
    assert offers(repo, env={"CI": "true"}) == []
    assert repo.retest("trust", "--all", "--json", env={"CI": "true"}).json["requests"] == []
    assert status(Location(repo.root, for_agent=True)).unread.notes == []
    assert (
        len(repo.statuses())
        == len(repo.retest("status", "--json", env={"RETEST_TRUST": "all"}).json["directives"])
        == 1
    )
    assert offers(repo.write({"retest.local.toml": '[retest]\nexclude = ["~/.claude"]\n'})) == []


def test_a_folder_of_which_one_note_is_trusted_gets_one_warning(repo, notes):
    repo.write({"retest.local.toml": f'[retest]\nsources = ["{notes.root}"]\n'})
    repo.retest("trust", notes.root / "MEMORY.md")
    (warning,) = offers(repo)
    assert warning.endswith(f"run `retest trust {notes.root}`.")


@pytest.mark.parametrize("place", [".cursor/rules/a.mdc", ".gemini/GEMINI.md", ".codex/AGENTS.md"])
def test_a_user_level_file_is_found_and_its_entry_stays_out_of_git(repo, home, place):
    repo.commit({"conf/oven.toml": ""})
    at(repo, home).write({place: f"- {SUDO}\n"})
    assert repo.retest("trust", home / place.partition("/")[0]).code == 0
    assert repo.retest("add", id_of(repo, SUDO), *CHECK).code == 0
    assert repo.retest("confirm", id_of(repo, SUDO), "--note", "So it is.").code == 0
    assert repo.git("status", "--porcelain") == ""


def test_trust_says_what_is_so_of_a_note_and_of_a_mistyped_folder(repo, trusted):
    (note,) = repo.retest("trust", "--revoke", trusted.root / "oven.md", "--json").json["requests"]
    assert note["trusted"]  # as its folder still is
    reply = repo.retest("trust", f"{trusted.root}s")
    assert (reply.code, "no such file or folder" in reply.words) == (2, True)


def test_later_notes_are_read_and_the_hook_asks_about_them(repo, trusted):
    turn = Session(repo).start()
    for name in ("late.md", "deep/er.txt"):
        append(trusted.root / name, f"Never edit {name} by hand.")
        assert turn.asked() == [f"{trusted.root}/{name}:1"]
        turn.start()
    assert len(agreed(trusted, repo)) == 4


def test_a_folder_may_be_trusted_before_its_first_note(repo):
    repo.commit()
    folder = memory_folder(repo.root)
    assert (offers(repo), repo.retest("trust", folder).code) == ([], 0)
    turn = Session(repo).start()
    append(folder / "first.md", SUDO)
    assert turn.asked() == [f"{folder}/first.md:1"]


def test_a_moved_folder_is_read_without_the_variable_that_moved_it(repo, tmp_path):
    repo.commit()
    env = {"CLAUDE_CONFIG_DIR": str(tmp_path / "work"), "CLAUDE_CODE_PROJECT_DIR_NAME": "shop"}
    notes = at(repo, tmp_path / "work/projects/shop/memory").write({"a.md": f"- {SUDO}\n"})
    assert repo.retest("trust", "--all", env=env).code == 0
    assert len(agreed(notes, repo)) == 1


@pytest.mark.parametrize("value", ["~", "/", 7, "/a\0b"])
def test_a_project_cannot_pass_off_anything_as_its_memory(repo, home, value):
    at(repo, home).write({"diary.md": f"- {SUDO}\n"})
    repo.commit({".claude/settings.json": json.dumps({"autoMemoryDirectory": value})})
    assert offers(repo) == []


def test_a_note_changes_no_id_of_the_projects(repo, notes):
    before = set(rules(repo))
    notes.write({"twin.md": "- Never force push!\n", "copy.md": "- Never force-push.\n"})
    repo.retest("trust", notes.root)
    assert set(rules(repo)) - set(rules(notes)) == before


def test_what_is_done_on_one_side_is_seen_on_every_side(repo, trusted, worktree):
    sides, oven, sudo = (trusted, repo, worktree), id_of(repo, OVEN), id_of(repo, SUDO)
    saved = {file: file.read_bytes() for file in trusted.root.glob("*.md")}
    assert worktree.retest("add", sudo, *CHECK).code == 0
    assert agreed(*sides)[sudo]["status"] == "holding"

    repo.commit({"conf/oven.toml": None})
    assert trusted.retest("sweep").code == 1
    found = agreed(*sides)
    assert found[sudo]["status"] == found[oven]["status"] == "needs-review"
    assert sudo in fire({"hook_event_name": "SessionStart", "cwd": str(repo.root)})[0]

    assert trusted.retest("confirm", sudo, "--note", "Still so.").code == 0
    assert agreed(*sides)[sudo]["status"] == "kept"
    assert repo.retest("amend", sudo, "--text", "Never use su.", "--note", "Wider.").code in (0, 1)
    assert agreed(*sides)[sudo]["rule"] == "Never use su."
    assert worktree.retest("withdraw", oven, "--note", "Gone.").code == 0
    assert agreed(*sides)[oven]["standing"] == "withdrawn"

    repo.git("worktree", "remove", "--force", str(worktree.root))
    for id in (oven, sudo):
        assert trusted.retest("reinstate", id, "--note", "Back.").code == 0
    assert {file: file.read_bytes() for file in trusted.root.glob("*.md")} == saved
    assert agreed(trusted, repo)[sudo]["rule"] == SUDO
    assert repo.retest("export").out == ""
    assert sudo in trusted.retest("export").out
    assert "sudo" not in repo.retest("report", "--format", "markdown").out


def test_an_entry_that_names_no_file_stays_out_of_git(repo, trusted):
    assert repo.retest("add", "sudo", "--rule", SUDO, *CHECK).code == 0
    assert trusted.retest("add", "new", "--rule", "Bake at dawn.", *CHECK).code == 0
    assert {"sudo", "new"} < agreed(trusted, repo).keys()


def test_a_sweep_from_the_folder_tests_and_misses_nothing_of_the_projects(repo, trusted):
    repo.retest("add", "bake", "--rule", "Bake at dawn.", *CHECK)
    repo.retest("add", id_of(repo, SUDO), *CHECK)
    swept = trusted.retest("sweep", "--json").json
    assert "bake" not in {each["directive"] for each in swept["evidence"]}
    assert swept["lost_checks"] == repo.retest("sweep", "--json").json["lost_checks"] == []


def test_without_its_project_a_note_neither_lapses_nor_mends(repo, trusted):
    oven, sudo = id_of(repo, OVEN), id_of(repo, SUDO)
    repo.retest("add", sudo, "--holds-while", '{ exists = "conf/till.toml" }')
    repo.commit({"conf/oven.toml": None})
    repo.retest("sweep")
    assert repo.retest("trust", "--revoke", trusted.root).code == 0
    assert (len(rules(repo)), repo.retest("status", "--json").json["lost_checks"]) == (1, [])
    trusted.retest("sweep")
    assert trusted.statuses() == {oven: "needs-review", sudo: "inconclusive"}
    repo.retest("trust", trusted.root)
    assert trusted.statuses() == {oven: "needs-review", sudo: "holding"}


def test_what_the_project_stored_before_still_counts(repo, notes):
    """With `--source`, all of it is kept where every earlier release kept it."""
    source = ("--source", notes.root)
    sudo = ("--rule", SUDO, "--source", notes.root / "unlisted.md")
    assert repo.retest("add", "sudo", *sudo, *CHECK).code == 0
    (oven,) = (id for id in repo.statuses(*source) if "oven" in id)
    assert repo.retest("withdraw", oven, "--note", "Gone.", *source).code == 0
    assert "sudo" in (repo.root / "retest.local.toml").read_text()

    Trust(repo.root).update(file_subject(str(notes.root)), Grant(str(notes.root)))
    found = agreed(notes, repo)
    assert (found["sudo"]["status"], found[oven]["standing"]) == ("holding", "withdrawn")
    assert notes.retest("amend", "sudo", "--text", "Never use su.", "--note", "Wider.").code == 0
    assert notes.retest("reinstate", oven, "--note", "Back.").code == 0
    assert agreed(notes, repo)["sudo"]["rule"] == "Never use su."
    assert (notes.root / "MEMORY.md").read_text() == INDEX


def test_what_the_folder_stored_by_itself_still_counts(repo, notes):
    sudo = ("--rule", SUDO, "--source", "unlisted.md")
    assert notes.retest("add", "sudo", *sudo, "--holds-while", '{ installed = "git" }').code == 0
    oven = id_of(notes, OVEN)
    assert notes.retest("withdraw", oven, "--note", "Gone.").code == 0
    assert notes.retest("amend", "sudo", "--text", "Never use su.", "--note", "Wider.").code == 0
    entries = (notes.root / "retest.toml").read_text()

    repo.retest("trust", notes.root)
    found = agreed(notes, repo)
    assert (found["sudo"]["status"], found[oven]["standing"]) == ("holding", "withdrawn")
    for id in (oven, "sudo"):
        assert repo.retest("reinstate", id, "--note", "Back.").code == 0
    assert (notes.root / "MEMORY.md").read_text() == INDEX
    assert (notes.root / "retest.toml").read_text() == entries.replace("Never use su.", SUDO)


def test_the_folders_files_change_nothing_of_the_projects(repo, notes):
    oven = id_of(notes, OVEN)
    notes.retest("withdraw", oven, "--note", "Gone.")
    log = notes.root / ".retest/decisions.jsonl"
    log.write_text(log.read_text().replace('"oven.md"', '"../oven.md"'))
    notes.write({"retest.toml": '[directive.bake]\nrule = "Sleep in."\n'})
    repo.commit({"retest.toml": '[directive.bake]\nrule = "Bake at dawn."\n'})
    repo.retest("trust", notes.root)
    reply = repo.retest("status")
    assert reply.code == 2
    assert "it names a file outside its folder" in reply.words
    assert f"{notes.root}/retest.toml:1: the project has bake too" in reply.words
    assert "Sleep in" not in reply.words


def test_a_copy_of_a_worktree_does_not_share_its_grant(repo, trusted, worktree, tmp_path):
    shutil.copytree(worktree.root, tmp_path / "copy")
    assert (len(rules(worktree)), len(rules(at(repo, tmp_path / "copy")))) == (3, 1)


def test_any_other_folder_of_notes_is_read_once_it_is_trusted(repo, home):
    notes = at(repo, home / "assistant/memory").write({"a.md": f"- {SUDO}\n"})
    assert (offers(repo), repo.retest("trust", notes.root).code) == ([], 0)
    assert id_of(repo, SUDO)


def test_records_in_a_folder_that_the_host_has_left_are_not_dropped_in_silence(repo, trusted, home):
    repo.retest("add", id_of(repo, SUDO), *CHECK)
    at(repo, home).write({".claude/settings.json": '{"autoMemoryDirectory": "~/brain"}'})
    moved = at(repo, home / "brain").write({"a.md": "- Never use tabs.\n"})
    assert repo.retest("trust", "--all").code == 0
    (note,) = offers(repo)
    assert note.startswith(f"The checks and decisions in {trusted.root} are not used")
    assert rules(moved).items() < rules(repo).items()


def test_a_damaged_ledger_of_the_folders_is_named(repo, trusted):
    trusted.write({".retest/evidence.db": "This is no database, though it is long enough."})
    assert f"{trusted.root}/.retest/evidence.db is damaged" in repo.retest("status").words


def test_a_folder_that_was_moved_into_the_project_needs_no_trust(repo):
    settings = json.dumps({"autoMemoryDirectory": f"{repo.root}/brain"})
    repo.commit({".gitignore": "brain/\n", ".claude/settings.json": settings})
    repo.write({"brain/unlisted.md": f"- {SUDO}\n"})
    assert (offers(repo), len(rules(repo))) == ([], 1)
