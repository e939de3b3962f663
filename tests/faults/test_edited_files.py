"""An edit changes a file's text, and nothing else about it."""

import errno
import os
import random
import subprocess
import sys

import pytest

from retest.instructions.cutting import cut_lines, restore
from retest.model.directive import Span
from retest.system import text
from tests.decisions.support import RULES, decide, id_of, read

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
MEMORY = {
    "memory/MEMORY.md": "- [Tabs](tabs.md) - indentation\n",
    "memory/tabs.md": "---\nname: tabs\ntype: feedback\n---\nAlways use tabs.\n",
}
EDITS = {
    "AGENTS.md": ("withdraw", "shim", "--note", "gone"),
    "retest.toml": ("add", "tabs", "--rule", "Always use tabs."),
    ".claude/settings.json": ("hook", "install", "claude-code"),
}


def edit(repo, name):
    before = read(repo, name)
    reply = repo.retest(*EDITS[name])
    assert read(repo, name) != before, reply.words


@pytest.fixture(params=EDITS)
def name(request, repo):
    repo.commit(RULES | {".claude/settings.json": "{}\n"})
    return request.param


@as_root
def test_the_owner_group_and_mode_stay(repo, name):
    os.chown(repo.root / name, 1234, 5678)
    (repo.root / name).chmod(0o640)
    edit(repo, name)
    after = (repo.root / name).stat()
    assert (after.st_uid, after.st_gid, after.st_mode & 0o777) == (1234, 5678, 0o640)


def test_a_hard_link_stays_one(repo, name):
    twin = repo.root.with_name("twin")
    twin.hardlink_to(repo.root / name)
    edit(repo, name)
    assert twin.samefile(repo.root / name)
    assert not list(repo.root.rglob("*.retest-*"))


def test_extended_attributes_stay_but_the_time_moves_on(repo, name):
    try:
        os.setxattr(repo.root / name, "user.label", b"kept")
    except (AttributeError, OSError):
        pytest.skip("this file system has no extended attributes")
    os.utime(repo.root / name, (0, 0))
    edit(repo, name)
    assert os.getxattr(repo.root / name, "user.label") == b"kept"
    assert (repo.root / name).stat().st_mtime > 0


def test_a_hard_linked_memory_is_emptied_under_both_names(repo):
    sources = [repo.write(MEMORY).root / "memory"]
    twin = repo.root.with_name("twin")
    twin.hardlink_to(repo.root / "memory/tabs.md")
    id = id_of(repo, "tabs", sources)
    decide(repo, "withdraw", id, sources)
    assert twin.read_text() == ""
    decide(repo, "reinstate", id, sources)
    assert twin.read_text() == MEMORY["memory/tabs.md"]


@as_root
def test_a_memory_that_root_puts_back_belongs_to_its_folders_owner(repo):
    sources = [repo.write(MEMORY).root / "memory"]
    os.chown(sources[0], 1234, 5678)
    id = id_of(repo, "tabs", sources)
    for action in ("withdraw", "reinstate"):
        decide(repo, action, id, sources)
    assert (repo.root / "memory/tabs.md").stat().st_uid == 1234


@pytest.fixture
def linked(tmp_path):
    file = tmp_path / "linked/a.md"
    file.parent.mkdir()
    file.write_bytes(b"old text")
    (tmp_path / "twin").hardlink_to(file)
    return file


def test_a_write_in_place_that_fails_is_undone(linked, monkeypatch):
    def fail_once(_):
        if linked.read_bytes() != b"old text":
            raise OSError(errno.ENOSPC, "full")

    monkeypatch.setattr(os, "fsync", fail_once)
    with pytest.raises(OSError, match="full"):
        text.write_atomically(linked, b"a longer text")
    assert [file.read_bytes() for file in linked.parent.iterdir()] == [b"old text"]


def test_a_crash_during_a_write_in_place_leaves_the_new_text_beside_the_file(linked):
    script = (
        "import os, pathlib, sys; from retest.system import text\n"
        "text._overwrite = lambda *_: os._exit(9)\n"
        "text.write_atomically(pathlib.Path(sys.argv[1]), b'new')"
    )
    assert subprocess.run([sys.executable, "-c", script, linked], check=False).returncode == 9
    assert [file.read_bytes() for file in linked.parent.glob("a.md.retest-*")] == [b"new"]


@pytest.mark.parametrize("seed", range(3))
def test_rules_come_back_in_order_after_many_withdrawals(seed):
    lines = [f"- Always keep rule {number}.\n".encode() for number in range(161)]
    data, cuts, chance = b"".join(lines), [], random.Random(seed)
    for line in chance.sample([line for n, line in enumerate(lines) if n % 8], 140):
        at = data.splitlines(keepends=True).index(line) + 1
        data, cut = cut_lines(data, Span("AGENTS.md", at, at), cuts)
        cuts.append(cut)
    for cut in chance.sample(cuts, len(cuts)):
        data = restore(data, cut)
    assert data == b"".join(lines)
