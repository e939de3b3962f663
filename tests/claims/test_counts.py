import pytest

from tests.claims.support import failing, findings, results

COMMANDS = dict.fromkeys([f".claude/commands/{name}.md" for name in ("a", "b", "README")], "")


@pytest.mark.parametrize(
    "text",
    [
        "`.claude/commands/` holds 2 commands.",
        "- **`.claude/commands`** — two commands",
        "Prompts are in `.claude/commands/` (2 commands).",
        "```\n.claude/\n└── commands/  # 2 commands\n```",
    ],
)
def test_a_plain_count_needs_no_history(repo, text):
    assert set(results(repo.write(COMMANDS).root, text).values()) == {"true"}
    repo.write({".claude/commands/c.md": ""})
    (found,) = [each for each in findings(repo.root, text) if each.fails]
    assert found.kind == "count"
    assert found.detail.startswith(".claude/commands/ holds 3: a.md, b.md")


@pytest.mark.parametrize(
    "text",
    [
        "`.claude/commands/` holds about 9 commands.",
        "`.claude/commands/` holds 9+ commands.",
        "`.claude/commands/` has 9 commands for releases.",
        "`.claude/commands/` has 9 rules.",
        "Before the migration, `.claude/commands/` (9 commands) was larger.",
        "There are 9 commands.",
    ],
)
def test_a_loose_count_is_no_claim(repo, text):
    assert "count" not in {each.kind for each in findings(repo.write(COMMANDS).root, text)}


@pytest.mark.parametrize(("number", "flagged"), [(2, True), (7, False)])
@pytest.mark.parametrize(
    "text",
    ["`src/routes/` has {} routes.", "`src/routes/` ({} files)", "{} routes in `src/routes`"],
)
def test_any_other_count_must_once_have_been_right(repo, text, number, flagged):
    text = text.format(number)
    repo.commit({"AGENTS.md": text, "src/routes/a.py": "", "src/routes/b.py": ""})
    repo.commit({"src/routes/c.py": ""})
    assert bool(failing(repo.root, text)) == flagged
