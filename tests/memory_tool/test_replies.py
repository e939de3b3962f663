"""What the model is told of its notes, and what it is refused."""

import threading

import pytest

from retest.hosts.memory import limits, remarks
from tests.memory_tool.support import APART, files_in, refusal


def test_a_false_claim_comes_back_with_the_write_and_a_true_one_does_not(folder, home):
    (home / "tools").mkdir()
    (home / "tools/build.sh").touch()
    created = folder.create("a.md", "The build script is `~/tools/build.sh`.\n")
    assert created == "File created successfully at: /memories/a.md"
    edited = folder.replace("a.md", "build.sh", "make.sh")
    assert "False, at line 1" in edited.partition(APART)[2]
    assert "~/tools/make.sh" in folder.create("b.txt", "\nThe script is `~/tools/make.sh`.\n")


def test_a_view_tests_afresh_leaves_the_lines_alone_and_stores_what_it_saw(folder, home):
    (script := home / "build.sh").touch()
    folder.create("a.md", "# Builds\n\nThe build script is `~/build.sh`.\n")
    sound = folder.call("view", "a.md")
    script.unlink()
    lines, _, told = folder.call("view", "a.md").partition(APART)
    assert lines == sound
    assert "False, at line 3" in told
    assert len(folder.for_review()) == 1
    folder.decide("confirm", "Builds")
    assert "A person has chosen to keep it" in folder.call("view", "a.md")
    script.touch()
    assert folder.call("view", "a.md") == sound


def test_a_shelf_life_and_a_headers_check_lapse(folder):
    assert "Expired" in folder.create("a.md", "The freeze lasts until 2020-01-31.\n")
    folder.create("why.md", "Because.")
    header = "---\nretest:\n  holds_while: {exists: why.md}\n---\n"
    assert APART not in folder.create("b.md", f"{header}Never use the old client.\n")
    folder.call("delete", "why.md")
    assert "Lapsed" in folder.call("view", "b.md")


def test_what_was_not_tested_is_said(folder):
    runs = "---\nretest:\n  holds_while: 'true'\n---\nNever do it.\n"
    assert "Not tested now: its check runs a command" in folder.create("a.md", runs)
    faulty = "---\nretest:\n  holds_whale: 1\n---\nNever do it.\n"
    assert "Not tested: b.md" in folder.create("b.md", faulty)
    (folder.root / "retest.toml").write_text("[directive.c\n")
    assert "until the user mends this: retest.toml" in folder.create("c.md", "Never do that.")


def test_the_reply_does_not_wait_for_a_test_that_goes_on_too_long(folder, monkeypatch):
    monkeypatch.setattr(remarks, "LONGEST_WAIT", 0)
    monkeypatch.setattr(remarks, "_tested", lambda *_: answered.wait())
    answered = threading.Event()
    told = folder.create("a.md", "One.")
    answered.set()
    assert "Not tested: that takes over" in told
    assert files_in(folder.root) == {"a.md": b"One."}


def test_a_reply_has_only_so_many_remarks(folder):
    told = folder.create("a.md", "".join(f"- It is in `~/gone/{n}.sh`.\n" for n in range(23)))
    assert told.count("False") == 20
    assert told.endswith("And 3 more.")


def test_links_between_notes_are_checked_and_paths_of_unknown_projects_are_not(folder):
    folder.create("one.md", "---\nname: First Things\n---\nOne.\n")
    text = "See [[first-things]], [[one]] and [it](one.md). The parser is in `src/parse.py`.\n"
    assert APART not in folder.create("two.md", text)
    assert "no memory is named gone" in folder.create("three.md", "Unlike [[gone]].\n")
    assert "gone.md" in folder.create("MEMORY.md", "- [Gone](gone.md): when it matters\n")


def test_an_index_line_over_the_budget_is_refused(folder):
    folder.create("a.md", "One.")
    line = "- [A](a.md): {}\n".format
    folder.create("MEMORY.md", line("x" * 137))
    before = files_in(folder.root)
    told = refusal(folder.call, "insert", "MEMORY.md", insert_line=1, insert_text=line("x" * 138))
    assert "line 2 of the index would have 151 characters, over the budget of 150" in told
    assert "Put the detail in a note" in told
    assert files_in(folder.root) == before
    for no_item in (f"[A](a.md): {'x' * 140}", f"| A |\n|-|\n| [A](a.md): {'x' * 140} |"):
        assert "over the budget" in refusal(folder.create, "other/MEMORY.md", no_item)
    folder.create("draft.md", line("x" * 138))
    assert "over the budget" in refusal(folder.rename, "draft.md", "sub/MEMORY.md")
    (folder.root / "retest.toml").write_text("[audit]\nindex_line = 200\n")
    folder.rename("draft.md", "sub/MEMORY.md")


@pytest.mark.parametrize(("lines", "width"), [(200, 10), (25 * 1024 // 140, 139)])
def test_a_full_index_takes_no_more_but_can_be_cut_down(folder, lines, width):
    rows = [f"- {number} ".ljust(width, "x") + "\n" for number in range(lines + 2)]
    folder.create("MEMORY.md", "".join(rows[:lines]))
    told = refusal(folder.call, "insert", "MEMORY.md", insert_line=0, insert_text=rows[-1])
    assert "200 lines or 25 KB" in told
    (folder.root / "MEMORY.md").write_text("".join(rows) + f"- {'y' * 200}\n")
    folder.replace("MEMORY.md", rows[0], "")


def test_sizes_are_capped_and_the_model_can_always_make_room(folder, monkeypatch):
    assert "split it" in refusal(folder.create, "a.md", "x" * (limits.LARGEST_NOTE + 1))
    assert "nested" in refusal(folder.create, "a.md", "- " * 50 + "deep")
    folder.create("a.md", "12345678")
    for limit, value, said in (
        ("LARGEST_MEMORY", 10, "together"),
        ("MOST_NOTES", 1, "files and folders"),
        ("LARGEST_HISTORY", 7, "history is full"),
        ("FULLEST_LOG", 10, "history is full"),
    ):
        with monkeypatch.context() as patched:
            patched.setattr(limits, limit, value)
            assert said in refusal(folder.create, "b.md", "123")
    monkeypatch.setattr(limits, "LARGEST_MEMORY", 1)
    folder.replace("a.md", "8", "")
    monkeypatch.setattr(limits, "FULLEST_LOG", 1)
    folder.call("delete", "a.md")


def test_the_folders_that_a_write_or_a_rename_makes_are_counted(folder, monkeypatch):
    monkeypatch.setattr(limits, "MOST_NOTES", 3)
    folder.create("d/a.md", "One.")
    assert "files and folders" in refusal(folder.create, "e/b.md", "Two.")
    assert "files and folders" in refusal(folder.rename, "d/a.md", "e/f/a.md")
    folder.rename("d/a.md", "e/a.md")
    monkeypatch.setattr(limits, "MOST_NOTES", 1)
    folder.rename("e", "f")


@pytest.mark.parametrize(
    "sent",
    [
        None,
        {},
        {"command": "erase", "path": "/memories/a.md"},
        {"command": "view"},
        {"command": "view", "path": 7},
        {"command": "view", "path": "/memories/a.md", "view_range": [1]},
        {"command": "view", "path": "/memories/a.md", "view_range": [9, 10]},
        {"command": "view", "path": "/memories/a.md", "view_range": [2, 1]},
        {"command": "create", "path": "/memories/b.md"},
        {"command": "create", "path": "/memories/b.md", "file_text": "a\0b"},
        {"command": "create", "path": "/memories/b.md", "file_text": "\ud800"},
        {"command": "create", "path": "/memories/\ud800.md", "file_text": ""},
        {"command": "insert", "path": "/memories/a.md", "insert_line": "1", "insert_text": ""},
        {"command": "str_replace", "path": "/memories/a.md", "old_str": ""},
    ],
    ids=ascii,
)
def test_a_bad_command_is_refused_in_words(folder, sent):
    folder.create("a.md", "One.\nTwo.")
    assert refusal(folder.tool.call, sent).encode()
    assert files_in(folder.root) == {"a.md": b"One.\nTwo."}


def test_a_note_of_the_largest_size_is_tested_though_it_is_one_word(folder):
    assert APART not in folder.create("a.md", "x" * limits.LARGEST_NOTE)


def test_no_new_str_means_none(folder):
    folder.create("a.md", "One. Two.")
    folder.call("str_replace", "a.md", old_str=" Two.")
    assert files_in(folder.root) == {"a.md": b"One."}
