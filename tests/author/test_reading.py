"""The tools with which the agent reads the project."""

import pytest
from mcp.server.mcpserver.exceptions import ToolError

from retest.hosts.server.reading import ReadingTools


@pytest.fixture
def tools(repo, home):
    (home / "id").write_text("TOKEN=planted-outside\n")
    repo.write({".env": "TOKEN=planted-inside\n", "src/a.py": "x = 1\nTOKEN = env()\n"})
    repo.write({"big.txt": "line\n" * 1000, "logo.png": b"TOKEN\0"})
    (repo.root / "link").symlink_to(home / "id")
    return ReadingTools(repo.root)


def test_files_are_read_listed_and_searched(tools):
    assert tools.read_file("src/a.py", start=2) == "2 | TOKEN = env()"
    assert tools.list_files("s*") == "src/"
    assert tools.search("x = ", "src") == "src/a.py:1: x = 1"


def test_nothing_that_a_sandbox_hides_can_be_read_or_found(tools, home):
    assert tools.search("TOKEN") == "src/a.py:2: TOKEN = env()"
    assert tools.search("planted", ".env") == "(no line matches)"
    for path in (".env", "link", str(home / "id"), "~/id", "src/../.env"):
        with pytest.raises(ToolError) as refusal:
            tools.read_file(path)
        assert "planted" not in str(refusal.value)
    with pytest.raises(ToolError):
        tools.search("planted", f"{home}/*")


def test_a_long_answer_says_that_there_is_more(tools):
    assert tools.read_file("big.txt").endswith("400 | line\n(it has 1,000 lines)")
    assert tools.search("line", "big.txt").endswith("big.txt: (and 921 more, from line 80)")


def test_a_search_shares_its_room_among_the_files(tools, repo):
    repo.write({"few.txt": "line\n" * 20})
    assert "few.txt:20: line" in tools.search("line")
    repo.write({f"many/{n}.txt": "line\n" for n in range(100)})
    assert tools.search("line").endswith("(there are more; narrow the search)")


def test_a_glob_that_ends_in_a_slash_lists_folders(tools):
    assert tools.list_files("*/") == "src/"


@pytest.mark.parametrize(("path", "cause"), [("gone.py", "no file"), ("logo.png", "not text")])
def test_a_missing_file_is_told_from_a_binary_one(tools, path, cause):
    with pytest.raises(ToolError, match=cause):
        tools.read_file(path)


def test_a_bad_pattern_is_explained(tools):
    with pytest.raises(ToolError, match="not a usable regular expression"):
        tools.search("f(")
