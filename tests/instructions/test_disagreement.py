"""Advice on rules that contradict each other, and on copies that have diverged."""

import pytest

from retest.derive.advice import advise, near_copies
from retest.model.config import AuditSettings
from retest.model.directive import Span
from retest.repo.files import WorkTree
from tests.instructions.support import read


def told(repo):
    findings = advise(read(repo), WorkTree(repo.root), AuditSettings())
    return [each for each in findings if each.kind in ("conflict", "diverged")]


def kinds(repo, one, other, paths=("AGENTS.md", "CLAUDE.md")):
    repo.write({paths[0]: f"- {one}\n", paths[1]: f"- {other}\n"})
    return [each.kind for each in told(repo)]


OPPOSED = [
    ("Line length is 88.", "Keep lines under 100 characters."),
    ("Max line length: 88", "Use a line length of 100."),
    ("Indent with 4 spaces.", "Use 2 spaces for indentation."),
    ("Use tabs for indentation.", "Indent with 2 spaces."),
    ("Use single quotes.", "Always use double quotes."),
    ("Keep coverage above 80%.", "Test coverage must be at least 90%."),
    ("Use `unittest.mock`.", "Never use `unittest.mock`."),
    ("Always squash commits before merging.", "Don't squash commits before merging."),
    ("Use pnpm, not npm.", "Use npm, not pnpm."),
    ("Keep functions under 50 lines.", "Keep functions under 80 lines."),
]


@pytest.mark.parametrize(("one", "other"), OPPOSED)
def test_opposite_values_are_a_conflict(repo, one, other):
    assert kinds(repo, one, other) == ["conflict"]


def test_a_conflict_in_one_file_names_the_other_line(repo):
    repo.write({"AGENTS.md": "# Shop\n\n## Do\n\n- Use mocks.\n\n## Don't\n\n- Use mocks.\n"})
    (finding,) = told(repo)
    assert finding.line == 9
    assert finding.detail == 'it contradicts AGENTS.md:5, which says "Use mocks."'


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Run `make test` before every commit.", "Run `make check` before every commit."),
        ("Run `pytest` before you push a branch.", "Run `pytest -x` before you push a branch."),
        ("Never push to the main branch.", "Never push to the main branch unless asked."),
    ],
)
def test_copies_that_differ_in_substance(repo, one, other):
    assert kinds(repo, one, other) == ["diverged"]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Line length is 88.", "Keep lines under 88 characters."),
        ("Python line length is 88.", "Markdown line length is 120."),
        ("Use tabs.", "Never use spaces."),
        ("Never use npm.", "Never use yarn."),
        ("Never edit `api.py` by hand.", "Never edit `schema.py` by hand."),
        ("Write tests for every new public function.", "Write docs for every new public function."),
        ("Never push directly to main.", "Never push directly to the main branch."),
        ("Put new plans in `.codex/plans` first.", "Put new plans in `.claude/plans` first."),
        ("If it is red, stop. Commit it.", "If it is green, go on. Never commit it."),
    ],
)
def test_rules_that_agree(repo, one, other):
    assert kinds(repo, one, other) == []


@pytest.mark.parametrize(
    "paths",
    [
        ("AGENTS.md", "web/AGENTS.md"),
        ("CLAUDE.md", "CLAUDE.local.md"),
        (".claude/rules/python.md", ".claude/rules/rust.md"),
        (".claude/skills/a/SKILL.md", ".claude/skills/b/SKILL.md"),
        ("AGENTS.md", ".claude/commands/a.md"),
    ],
)
def test_files_for_different_work_may_differ(repo, paths):
    assert kinds(repo, *OPPOSED[0], paths) == []


@pytest.mark.parametrize(
    "text",
    [
        "## Python\n\n- Line length is 88.\n\n## Rust\n\n- Line length is 100.\n",
        "- In tests:\n  - Use mocks.\n- In benchmarks:\n  - Never use mocks.\n",
        "In tests:\n\n- Use mocks.\n\nIn benchmarks:\n\n- Never use mocks.\n",
        "- Always support Python 3.12.\n- Always support Python 3.13.\n",
    ],
)
def test_one_file_may_differ_by_topic_or_list_options(repo, text):
    assert told(repo.write({"AGENTS.md": text})) == []


def test_a_paragraph_above_a_list_need_not_narrow_it(repo):
    repo.write({"AGENTS.md": "- Use mocks.\n", "CLAUDE.md": "@AGENTS.md\n\n- Never use mocks.\n"})
    assert [each.kind for each in told(repo)] == ["conflict"]


def test_two_hosts_copies_of_a_skill_are_compared(repo):
    paths = (".agents/skills/a/SKILL.md", ".claude/skills/a/SKILL.md")
    assert kinds(repo, *OPPOSED[0], paths) == ["conflict"]


@pytest.mark.parametrize("is_committed", [True, False])
def test_git_tells_an_edit_from_a_paraphrase(repo, is_committed):
    rule = "- Ask the platform team before adding a new queue.\n"
    repo.commit({"AGENTS.md": rule, "CLAUDE.md": rule})
    edit = {"AGENTS.md": rule.replace("platform", "billing")}
    (repo.commit if is_committed else repo.write)(edit)
    (finding,) = told(repo)
    assert (finding.kind, finding.path) == ("diverged", "CLAUDE.md")
    assert "AGENTS.md:1" in finding.detail
    assert "billing" in finding.detail


def test_a_copied_file_with_many_edits_is_one_finding(repo):
    def rules(edited):
        verbs = ["Review" if n < edited else "Check" for n in range(12)]
        return "".join(f"- {verb} table t{n} against v{n}.\n" for n, verb in enumerate(verbs))

    (finding,) = told(repo.write({"AGENTS.md": rules(0), "CLAUDE.md": rules(4)}))
    assert finding.detail == "4 rules here differ from their copies in AGENTS.md: lines 1, 2, 3, 4"


def test_the_comparisons_grow_with_the_rules_and_not_with_their_pairs(monkeypatch):
    compared = []
    monkeypatch.setattr(near_copies, "_are_near", lambda *pair: compared.append(pair))
    words = [("run", "every", "test", f"a{n // 2}", f"b{n}") for n in range(4000)]
    rules = [
        near_copies.Rule(Span(f"{n % 2}.md", n, n), "", each, frozenset())
        for n, each in enumerate(words)
    ]
    assert list(near_copies.near_copies(rules)) == []
    assert len(compared) == 2000
