from pathlib import Path
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from retest.model.errors import RetestError
from retest.operations.fleet.members import LARGEST_LIST, read_members


def members_of(folder, content):
    (folder / "list").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_members(folder / "list")


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("https://host.example/a/b.git", "https://host.example/a/b.git"),
        ("https://me:sesame@host.example/b", "https://host.example/b"),
        ("https://sesame@host.example/b", "https://host.example/b"),
        ("HTTPS://me:sesame@x@host.example:8443/b", "https://host.example:8443/b"),
        ("https://me:sesame/x@host.example/b", "https://host.example/b"),
        ("https://me:12/sesame@host.example/b", "https://host.example/b"),
        ("https://me:sesame#x?y@host.example/b", "https://host.example/b"),
        ("https://host.example/b?private_token=sesame", "https://host.example/b"),
        ("https://host.example:8443/@scope/b", "https://host.example:8443/@scope/b"),
        ("https://me:sesame@host.example/@scope/b", "https://host.example/@scope/b"),
        ("ssh://git:sesame@host.example/b", "ssh://git@host.example/b"),
        ("git@host.example:a/b.git", "git@host.example:a/b.git"),
        ("me:sesame@host.example:a/b.git", "host.example:a/b.git"),
    ],
)
def test_a_url_is_known_without_its_credentials(tmp_path, line, shown):
    (member,) = members_of(tmp_path, line)
    assert (member.name, member.address, member.is_url) == (shown, shown, True)
    assert "sesame" not in repr(member) + member.key


@given(st.text(st.characters(codec="utf-8", exclude_categories=["C"]), min_size=1, max_size=30))
def test_any_escaped_password_reaches_git_and_not_the_name(tmp_path_factory, password):
    line = f"https://me:{quote(password, safe='')}@host.example/b"
    (member,) = members_of(tmp_path_factory.mktemp("list"), line)
    assert (member.name, member.login.password) == ("https://host.example/b", password)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_list_as_people_save_it_reads_like_a_clean_one(tmp_path, encoding):
    text = '# ours\r\n\r\n  café  # the shop\r\n"two words"\t\r\nc#\r\ncafé/\r\n'
    members = members_of(tmp_path, text.encode(encoding))
    assert [Path(each.address) for each in members] == [
        tmp_path / name for name in ("café", "two words", "c#")
    ]


def test_a_new_token_or_spelling_is_the_same_repository(tmp_path):
    lines = "https://a:1@host.example/b.git\nhttps://a:2@host.example/b/\nhttps://host.example/c/b"
    assert [each.name for each in members_of(tmp_path, lines)] == [
        "https://host.example/b.git",
        "https://host.example/c/b",
    ]


def test_folders_of_one_project_are_swept_once(repo):
    repo.write({"a/x": "", "b/x": "", "own/retest.toml": ""})
    assert [each.name for each in members_of(repo.root, "a\nb\nown/")] == ["a", "own"]


def test_a_folder_is_looked_for_beside_the_list_and_then_from_here(tmp_path, monkeypatch):
    for folder in ("lists/both", "both", "here", "lists/a:b"):
        (tmp_path / folder).mkdir(parents=True)
    monkeypatch.chdir(tmp_path)
    found = [each.address for each in members_of(tmp_path / "lists", "both\nhere\na:b")]
    assert found == [str(tmp_path / name) for name in ("lists/both", "here", "lists/a:b")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"# none\n", "names no repository"),
        (b"a\nb\0c and more\n", "list:2: this is no folder or git URL"),
        (b"- https://me:sesame@host.example/a", "list:1: this is no folder or git URL"),
        (b"https://host.example/a,https://sesame@host.example/b", "list:1: this is no folder"),
        (b"a\n" * LARGEST_LIST, "larger than 4 MiB"),
    ],
    ids=["empty", "binary", "bullet", "two", "huge"],
)
def test_a_bad_list_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(RetestError, match=cause) as refusal:
        members_of(tmp_path, content)
    assert "sesame" not in str(refusal.value)
