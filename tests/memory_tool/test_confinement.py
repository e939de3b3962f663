"""The model reaches its notes and nothing else. Every target here is the test's own."""

import json
import os
import tempfile
from pathlib import Path

import pytest

from retest.instructions import note_files
from retest.memory import MemoryTool
from retest.model.errors import RetestError
from retest.system.root import is_kept_for_notes
from tests.memory_tool.support import Folder, files_in, refusal

PATHS = [
    "/memories/../outside/kept.md",
    "/memories/d/../../outside/kept.md",
    "/memories/..\\outside\\kept.md",
    "/memories/%2e%2e/outside/kept.md",
    "/memories/\uff0e\uff0e/outside/kept.md",
    "/memoriesX/a.md",
    "a.md",
    "/memories/.retest/decisions.jsonl",
    "/memories/.RETEST/decisions.jsonl",
    "/memories/\u200c.retest/decisions.jsonl",
    "/memories/RETEST~1/decisions.jsonl",
    "/memories/retest.toml",
    "/memories/./retest.toml/",
    "/memories/Retest.TOML",
    "/memories/retest.toml. ",
    "/memories/rete\u017ft.toml",
    "/memories/retest.toml::$DATA",
    "/memories/d/retest.local.toml",
    "/memories/.git/config",
    "/memories/d/.Git/config",
    "/memories/HEAD",
    "/memories/~/a.md",
    "/memories/.claude/settings.json",
    "/memories/a\0.md",
    "/memories/a\n.md",
    "/memories/" + "x" * 300,
    "/memories/" + "d/" * 10 + "a.md",
    "/memories/file-link.md",
    "/memories/dangling.md",
    "/memories/folder-link/kept.md",
    "/memories/folder-link/new.md",
    "/memories/inner-link/decisions.jsonl",
    "/memories/hard-link.md",
    "/memories/pipe",
]


def snapshot(top):
    paths = (path for path in top.rglob("*") if path.is_file() and not path.name.endswith(".lock"))
    return {path: path.read_bytes() for path in paths}


@pytest.fixture
def beset(folder, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "kept.md").write_text("planted")
    (folder.root / "retest.toml").write_text("# planted")
    folder.create("d/a.md", "One.")
    (folder.root / "file-link.md").symlink_to(outside / "kept.md")
    (folder.root / "dangling.md").symlink_to(outside / "new.md")
    (folder.root / "folder-link").symlink_to(outside)
    (folder.root / "inner-link").symlink_to(".retest")
    os.link(outside / "kept.md", folder.root / "hard-link.md")
    os.mkfifo(folder.root / "pipe")
    return folder


def test_no_command_takes_a_path_that_leads_elsewhere(beset, tmp_path):
    before = snapshot(tmp_path)
    for path in PATHS:
        for sent in (
            {"command": "view", "path": path},
            {"command": "create", "path": path, "file_text": "new"},
            {"command": "str_replace", "path": path, "old_str": "planted", "new_str": "new"},
            {"command": "insert", "path": path, "insert_line": 0, "insert_text": "new"},
            {"command": "delete", "path": path},
            {"command": "rename", "old_path": path, "new_path": "/memories/b.md"},
            {"command": "rename", "old_path": "/memories/d/a.md", "new_path": path},
            {"command": "rename", "old_path": "/memories/d", "new_path": path},
        ):
            assert "planted" not in refusal(beset.tool.call, sent), sent
    assert snapshot(tmp_path) == before
    assert beset.call("view", "").split("\n")[1:] == [
        "4B\t/memories/",
        "4B\t/memories/d/",
        "4B\t/memories/d/a.md",
    ]


def test_the_top_is_never_deleted_or_renamed(folder):
    folder.create("a.md", "One.")
    for top in ("", ".", "/"):
        assert "itself" in refusal(folder.call, "delete", top)
        assert "itself" in refusal(folder.rename, top, "b")


def test_only_the_notes_in_a_folder_are_moved_or_deleted(folder):
    folder.create("d/a.md", "One.")
    (folder.root / "d/.git").mkdir()
    others = {
        "d/.git/config": b"planted",
        "d/retest.toml": b"#",
        "d/picture.png": b"\x89\0\0\0\0\0",
    }
    for path, data in others.items():
        (folder.root / path).write_bytes(data)
    assert "/memories/d stays" in folder.rename("d", "e")
    assert "/memories/d stays" in folder.call("delete", "d")
    files = {path: data for path, data in files_in(folder.root).items() if data}
    assert files == others | {"e/a.md": b"One."}


def test_a_huge_file_is_not_read(folder):
    with (folder.root / "huge.md").open("wb") as sparse:
        sparse.truncate(2**40)
    assert "larger than 1 MiB" in refusal(folder.call, "view", "huge.md")


def test_a_folder_that_is_closed_to_the_user_is_left_alone():
    user = os.geteuid()
    with tempfile.TemporaryDirectory() as scratch:
        (root := Path(scratch)).chmod(0o755)
        (root / "a.md").write_text("One.")
        (root / "lost+found").mkdir(mode=0)
        os.seteuid(user or 65534)
        try:
            listing = note_files.list_notes(root)
        finally:
            os.seteuid(user)
    assert listing.notes == {"a.md": b"One."}
    assert listing.others == {"lost+found": "it can't be read (Permission denied)"}


def test_a_folder_that_is_too_large_for_a_memory_is_not_made_one(tmp_path, monkeypatch):
    monkeypatch.setattr(note_files, "MOST_ENTRIES", 1)
    for name in ("a.md", "b.md"):
        (tmp_path / name).touch()
    with pytest.raises(RetestError, match="too many for a memory"):
        MemoryTool(tmp_path)
    assert not is_kept_for_notes(str(tmp_path))


def test_a_record_cannot_make_reinstate_write_elsewhere(folder, tmp_path):
    folder.create("a.md", "One.")
    folder.call("delete", "a.md")
    log = folder.root / ".retest/decisions.jsonl"
    recorded = log.read_text()
    (folder.root / "link").symlink_to(tmp_path)
    for path in ("../new.md", str(tmp_path / "new.md"), "retest.toml", "link/new.md"):
        log.write_text(recorded.replace('"a.md"', json.dumps(path)))
        assert folder.retest("reinstate", folder.id_of("One"), "--note", "why").code == 2
    assert sorted(os.listdir(tmp_path)) == [folder.root.name]
    assert sorted(os.listdir(folder.root)) == [".retest", "link"]


@pytest.mark.parametrize("seen_from", ["the folder", "a project that reads it"])
def test_no_trust_reaches_a_check_in_a_notes_header(repo, tmp_path, seen_from):
    folder, mark = Folder(tmp_path / "notes"), tmp_path / "ran"
    (tmp_path / "outside.txt").write_text("planted")
    checks = {
        "a.md": f"on_host: true\n  holds_while: touch {mark}",
        "b.md": f"holds_while: {{file: {tmp_path}/outside.txt, matches: planted}}",
    }
    for path, check in checks.items():
        folder.create(path, f"---\nretest:\n  {check}\n---\nNever use {path[0]}lpha.\n")
    where = folder
    if seen_from != "the folder":
        where = repo
        repo.commit({"retest.toml": f'[retest]\nsources = ["{folder.root}"]\n'})
    swept = where.retest("sweep", "--json", env={"RETEST_TRUST": "all"}).json
    assert [each["outcome"] for each in swept["evidence"]] == ["inconclusive"] * 2
    assert "is never trusted" in " ".join(each["detail"] for each in swept["evidence"])
    assert not mark.exists()
