"""Which files are personal memory, and what their relative paths mean."""

import pytest

from retest.instructions.personal import has_known_base, is_personal
from retest.operations.project import Project
from retest.store.folder import mark_as_notes

NOTES = {"MEMORY.md": "- [a](a.md): on a\n", "a.md": "Never use sudo.\n"}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def seen(start, *sources):
    """For each file's name: whether it is personal, and whether its paths have a known base."""
    with Project.load(start, sources) as project:
        return {
            each.path.rpartition("/")[2]: (is_personal(each), has_known_base(each))
            for each in project.instructions.documents
        }


def test_committed_memory_is_not_personal(repo):
    repo.commit({f".claude/memory/{name}": text for name, text in NOTES.items()})
    assert seen(repo.root) == dict.fromkeys(NOTES, (False, True))


@pytest.mark.parametrize("place", [".claude/projects/-x/memory", "notes/memory", "brain"])
def test_a_notes_paths_have_a_base_only_beside_a_project(repo, home, place):
    notes = NOTES | {"unlisted.txt": "Never use su.\n"}
    folder = write(home / place, notes)
    assert seen(repo.root, folder) == dict.fromkeys(notes, (True, True))
    assert seen(folder) == dict.fromkeys(notes, (True, False))


def test_a_user_level_file_speaks_of_no_one_project(repo, home):
    write(home, {".claude/CLAUDE.md": "Never use sudo.\n", "team/style.md": "Never use tabs.\n"})
    assert seen(repo.root, home / ".claude/CLAUDE.md", home / "team") == {
        "CLAUDE.md": (True, False),
        "style.md": (False, True),
    }


def test_a_marked_folder_is_a_project_of_notes_even_inside_a_repository(repo):
    repo.commit({"AGENTS.md": "Never use tabs.\n", ".gitignore": "kept/\n"})
    folder = write(repo.root / "kept", {"a.md": "Never.\n", "b/c.txt": "No.\n", ".x/d.md": "No.\n"})
    mark_as_notes(folder)
    assert seen(folder / "b") == dict.fromkeys(["a.md", "c.txt"], (True, False))
    assert seen(repo.root) == {"AGENTS.md": (False, True)}


def test_a_project_with_an_index_and_code_is_no_folder_of_notes(tmp_path):
    write(tmp_path, NOTES | {"README.md": "Never mind.\n", "main.py": ""})
    assert seen(tmp_path) == dict.fromkeys(NOTES, (False, True))
