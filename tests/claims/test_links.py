import pytest

from tests.claims.support import findings, results


@pytest.fixture
def root(repo):
    files = {"docs/guide.md": "# Setup", "docs/two words.md": "", "web/notes.md": ""}
    return repo.write(files).root


@pytest.mark.parametrize(
    ("text", "kind", "result"),
    [
        ("[a](notes.md)", "link", "true"),
        ("[a](../docs/guide.md#setup)", "anchor", "true"),
        ("[a](/docs/two%20words.md 'title')", "link", "true"),
        ("[`gone.md`](docs/guide.md)", "link", "true"),
        ("[a](mdc:docs/guide.md)", "link", "true"),
        ("[a](gone.md)", "link", "false"),
        ("![a](<img/a b.png>)", "link", "false"),
        ("[a]: docs/gone.md", "link", "false"),
        ("[a](../../elsewhere/README.md)", "link", "unknown"),
        ("[a](/pricing/teams)", "link", "unknown"),
        ("Link like [a](other.md).", "link", "unknown"),
        ("@notes.md", "import", "true"),
        ("@../docs/two\\ words.md", "import", "true"),
        ("Follow @docs/gone.md.", "import", "false"),
        ("#[[file:docs/gone.md]]", "import", "false"),
        ("@~/.claude/mine.md", "import", "unknown"),
    ],
)
def test_links_and_imports(root, text, kind, result):
    assert [(f.kind, f.result) for f in findings(root, text, "web/AGENTS.md")] == [(kind, result)]


@pytest.mark.parametrize(
    "text",
    [
        "[a](https://example.com/gone.md) [b](#top) [c](mailto:a@example.com) [d](url)",
        "Write `[a](gone.md)` or `@gone.md`.",
        "Ask @ann or @acme/reviewers; install @types/node@latest and @scope/chart.js.",
        "Declare each under [[bin]].",
    ],
)
def test_what_is_no_link_to_a_file(root, text):
    assert findings(root, text) == []


def test_memories_link_by_file_name_or_by_name(repo):
    others = [("memory/user_role.md", "Hi."), ("memory/b.md", "---\nname: Deploy steps\n---\nHi.")]
    root = repo.write(dict(others)).root
    text = "[[user-role]], [[deploy-steps|how]] and [[old-plan]]"
    assert results(root, text, "memory/a.md", others=others) == {
        "[[user-role]]": "true",
        "[[deploy-steps|how]]": "true",
        "[[old-plan]]": "false",
    }


def test_memory_outside_the_project_is_checked_only_within_its_folder(root, tmp_path):
    (tmp_path / "memory").mkdir()
    (tmp_path / "memory/kept.md").touch()
    found = findings(root, "[a](kept.md) [b](lost.md) [c](../x.md)", f"{tmp_path}/memory/MEMORY.md")
    assert [finding.result for finding in found] == ["true", "false", "unknown"]
    assert not any(finding.portable for finding in found)


def test_a_link_may_be_written_with_backslashes(repo):
    repo.write({"AGENTS.md": r"See [the guide](docs\guide.md).", "docs/guide.md": ""})
    assert repo.retest("audit").code == 0


def test_a_link_does_not_start_at_a_folder_between_its_own_and_the_root(root):
    (found,) = findings(root, "[a](notes.md)", "web/cart/AGENTS.md")
    assert found.fails
    assert found.detail.startswith("no notes.md under web/cart/")
