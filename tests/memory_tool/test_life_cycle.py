import os
import shutil
from datetime import UTC, datetime

import pytest

from retest.instructions.claude_memory import memory_folder
from tests.memory_tool.support import Folder, files_in, refusal


def test_every_version_of_every_note_is_listed_with_its_path_and_standing(folder):
    folder.create("tea.md", "Sam likes green tea.\n")
    folder.create("work/rules.md", "- Never push to main.\n- Always run the linter.\n")
    folder.create("plan.xml", "<plan>ship it</plan>")
    folder.replace("tea.md", "green", "black")
    folder.call("delete", "plan.xml")
    folder.rename("work", "old/work")
    assert folder.standings() == [
        ("old/work/rules.md", "Never push to main. - Always run the linter.", "unconfirmed"),
        ("plan.xml", "<plan>ship it</plan>", "withdrawn"),
        ("tea.md", "Sam likes black tea.", "unconfirmed"),
        ("tea.md", "Sam likes green tea.", "superseded"),
    ]
    assert len(folder.retest("status", "--json").json["directives"]) == 2
    assert folder.for_review() == []


def test_show_gives_the_whole_earlier_text_and_says_that_the_model_made_each_record(folder):
    text = "Sam likes green tea.\n\n" + "More of the same. " * 40 + "\n\nThe very end.\n"
    folder.create("tea.md", text)
    folder.rename("tea.md", "drinks.md")
    folder.replace("drinks.md", "green", "black")
    shown = folder.retest("show", folder.id_of("green"), "--json").json
    assert shown["text"] == text
    assert shown["directive"]["by_agent"] == ["text"]
    records = [(each["action"], each["who"], each["by_model"]) for each in shown["decisions"]]
    assert records == [(each, "the model", True) for each in ("write", "rename", "supersede")]
    assert shown["decisions"][-1]["by"] == folder.id_of("black")
    words = folder.retest("show", folder.id_of("green")).words
    assert "The very end." in words
    assert "written by the model" in words


def test_as_of_lists_the_notes_of_that_time_where_they_then_were(folder):
    folder.create("tea.md", "Green.")
    folder.create("car.md", "Red.")
    then = datetime.now(UTC).isoformat()
    folder.rename("car.md", "van.md")
    folder.replace("tea.md", "Green", "Black")
    folder.create("later.md", "New.")
    expected = [("car.md", "Red.", "unconfirmed"), ("tea.md", "Green.", "unconfirmed")]
    assert folder.standings("--as-of", then) == expected


def test_reinstating_follows_a_rename_and_keeps_what_it_replaces(folder):
    folder.create("tea.md", "Green.\r\n")
    folder.replace("tea.md", "Green", "Black")
    folder.rename("tea.md", "a/drinks.md")
    assert folder.id_of("Black") in folder.decide("reinstate", "Green").words
    assert files_in(folder.root) == {"a": None, "a/drinks.md": b"Green.\r\n"}
    folder.decide("reinstate", "Black")
    folder.call("delete", "a")
    assert files_in(folder.root) == {}
    folder.decide("reinstate", "Black")
    assert files_in(folder.root) == {"a": None, "a/drinks.md": b"Black.\r\n"}


def test_a_person_withdraws_a_whole_note(folder):
    folder.create("a.md", "# Title\n\n- Never do this.\n- It is blue.\n")
    before = files_in(folder.root)
    folder.decide("withdraw", "Title")
    assert files_in(folder.root) == {}
    folder.decide("reinstate", "Title")
    assert files_in(folder.root) == before
    amended = folder.retest("amend", folder.id_of("Title"), "--text", "Other.", "--note", "why")
    assert (amended.code, files_in(folder.root)) == (2, before)
    assert "edit a.md" in amended.words


CHANGES = {
    "edit": lambda folder: folder.replace("d/tea.md", "Green", "Black"),
    "insert": lambda folder: folder.call("insert", "d/tea.md", insert_line=0, insert_text="Not"),
    "delete": lambda folder: folder.call("delete", "d"),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("answer", ["withdraw", "reinstate"])
def test_changing_a_confirmed_note_needs_review(folder, change, answer):
    folder.create("tea.md", "Green.")
    id = folder.id_of("Green")
    folder.decide("confirm", "Green")
    folder.rename("tea.md", "d/tea.md")
    assert folder.standings() == [("d/tea.md", "Green.", "confirmed")]
    assert "awaits their review" in CHANGES[change](folder)
    assert folder.for_review() == ["Green."]
    assert folder.retest("sweep").code == 1
    assert "the model has since" in folder.retest("status").words
    assert "needs review" in folder.retest("show", id).words
    assert folder.retest(answer, id, "--note", "looked at it").code == 0
    assert folder.for_review() == []
    assert folder.retest("sweep").code == 0
    assert (files_in(folder.root).get("d/tea.md") == b"Green.") == (answer == "reinstate")


def test_the_model_cannot_end_a_review_but_confirming_its_text_does(folder):
    folder.create("tea.md", "Green.")
    folder.decide("confirm", "Green")
    folder.replace("tea.md", "Green", "Black")
    folder.replace("tea.md", "Black", "Green")
    assert "confirmed" not in [standing for *_, standing in folder.standings()]
    folder.replace("tea.md", "Green", "White")
    assert folder.for_review() == ["Green."]
    folder.decide("confirm", "White")
    assert folder.for_review() == []


def test_an_edit_that_ends_a_persons_check_needs_review(folder):
    folder.create("a.md", "Never use the old client, since b.md explains why.\n")
    folder.create("b.md", "It is slow.\n")
    id = folder.id_of("old client")
    added = folder.retest("add", id, "--holds-while", '{ exists = "b.md" }')
    assert added.code == 0, added
    folder.call("delete", "b.md")
    folder.rename("a.md", "c.md")
    assert "Lapsed" in folder.call("view", "c.md")
    folder.create("b.md", "It is slower.\n")
    assert "Lapsed" not in folder.call("view", "c.md")
    assert "awaits their review" in folder.replace("c.md", "Never", "Always")
    assert len(folder.for_review()) == 1


def test_what_is_done_by_hand_is_kept_and_not_laid_to_the_model(folder):
    folder.create("a.md", "One.")
    folder.create("b.md", "Two.")
    folder.create("c.md", "Three.")
    folder.decide("confirm", "Two")
    (folder.root / "a.md").write_text("Uno.")
    (folder.root / "b.md").rename(folder.root / "e.md")
    (folder.root / "c.md").unlink()
    before = folder.listed()
    assert folder.standings() == [
        ("a.md", "One.", "superseded"),
        ("a.md", "Uno.", "unconfirmed"),
        ("c.md", "Three.", "withdrawn"),
        ("e.md", "Two.", "confirmed"),
    ]
    folder.call("view", "")
    assert folder.listed() == before
    folder.call("delete", "a.md")
    folder.decide("reinstate", "Uno")
    folder.decide("reinstate", "Three")
    assert files_in(folder.root) == {"a.md": b"Uno.", "c.md": b"Three.", "e.md": b"Two."}
    first = folder.retest("show", folder.id_of("Uno"), "--json").json["decisions"][0]
    assert (first["who"], first["by_model"]) == ("someone else", False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_is_edited_as_it_was_saved(folder, encoding):
    (folder.root / "a.md").write_bytes("café\r\nau lait\r\n".encode(encoding))
    assert folder.call("view", "a.md").endswith("     1\tcafé\n     2\tau lait\n     3\t")
    folder.replace("a.md", "é\nau", "é\nsans")
    folder.call("insert", "a.md", insert_line=0, insert_text="un")
    assert (folder.root / "a.md").read_bytes() == "un\r\ncafé\r\nsans lait\r\n".encode(encoding)


@pytest.mark.parametrize(
    ("saved", "edited"),
    [(b"a\r\nb\r\nc\n", b"a\r\nB\r\nc\r\n"), (b"a\rb\rc\r", b"a\nB\nc\n")],
)
def test_mixed_and_old_line_ends_read_as_plain_ones(folder, saved, edited):
    (folder.root / "a.md").write_bytes(saved)
    assert folder.call("view", "a.md").endswith("     1\ta\n     2\tb\n     3\tc\n     4\t")
    folder.replace("a.md", "a\nb", "a\nB")
    assert (folder.root / "a.md").read_bytes() == edited


@pytest.mark.parametrize("ignored", [False, True])
def test_a_folder_in_a_repository_is_its_own_project_and_can_be_moved(repo, tmp_path, ignored):
    repo.commit({"AGENTS.md": "Never edit the lock file.", ".gitignore": "state/" * ignored})
    folder = Folder(repo.root / "state")
    folder.create("a.md", "One.")
    folder.decide("confirm", "One")
    folder.replace("a.md", "One", "Two")
    expected = [("a.md", "One.", "superseded"), ("a.md", "Two.", "unconfirmed")]
    assert folder.standings() == expected
    assert not (repo.root / ".retest").exists()
    moved = Folder(shutil.move(folder.root, tmp_path / "moved"))
    assert moved.standings() == expected
    assert moved.for_review() == ["One."]


def test_a_clone_has_the_history_once_the_tool_has_opened_it(repo, tmp_path):
    folder = Folder(repo.root)
    folder.create("a.md", "One.")
    folder.replace("a.md", "One", "Two")
    id = folder.id_of("One")
    repo.commit({})
    repo.git("clone", ".", str(clone := tmp_path / "clone"))
    assert "open it once with" in repo.retest("-C", clone, "status").words
    assert "memory tool's" in repo.retest("-C", clone, "reinstate", id, "--note", "why").words
    Folder(clone).decide("reinstate", "One")
    assert (clone / "a.md").read_text() == "One."


def test_the_history_is_still_seen_when_a_project_trusts_the_folder_as_its_memory(repo):
    repo.commit({"AGENTS.md": "Never edit the lock file."})
    folder = Folder(memory_folder(repo.root))
    folder.create("a.md", "One.")
    folder.call("delete", "a.md")
    assert repo.retest("trust", folder.root).code == 0
    folder.decide("reinstate", "One")
    assert folder.standings() == [("a.md", "One.", "unconfirmed")]


def test_a_damaged_version_is_not_put_back(folder):
    folder.create("a.md", "One.")
    folder.call("delete", "a.md")
    (stored,) = (folder.root / ".retest/versions").iterdir()
    stored.write_text("Other.")
    reply = folder.retest("reinstate", folder.id_of("One"), "--note", "why")
    assert "has been changed since it was stored" in reply.words
    assert files_in(folder.root) == {}


def test_clearing_withdraws_and_the_methods_can_be_called_by_name(folder):
    from anthropic.types.beta import BetaMemoryTool20250818CreateCommand as Create

    folder.tool.execute(Create(command="create", path="/memories/d/a.md", file_text="One."))
    assert "already exists" in refusal(folder.create, "d/a.md", "Two.")
    folder.tool.clear_all_memory()
    assert os.listdir(folder.root) == [".retest"]
    assert folder.standings() == [("d/a.md", "One.", "withdrawn")]


def test_the_other_commands_work_on_such_a_folder(folder, tmp_path):
    folder.create("a.md", "See [the list](gone.md).")
    folder.create("b.md", "Green.")
    folder.decide("confirm", "Green")
    folder.call("delete", "b.md")
    for ending in ("html", "md", "sarif", "json"):
        assert folder.retest("report", "-o", tmp_path / f"report.{ending}").code == 0
        assert "the model has since deleted" in (tmp_path / f"report.{ending}").read_text()
    for command in ("audit", "census", "suggest", "sweep", "trust", "author --dry-run"):
        assert folder.retest(*command.split()).code in (0, 1), command
