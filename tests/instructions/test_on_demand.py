"""Skills, subagents and slash commands."""

import pytest

from retest.instructions.forms import Form, form_of, is_on_demand
from retest.operations.author.worklist import open_lines, spans_of
from retest.operations.project import Project
from retest.operations.project.lines import Lines
from tests.instructions.support import paths, read

RULE = "- Never edit the lock file by hand.\n"
SKILL = ".claude/skills/tidy/SKILL.md"

FORMS = {
    ".agent/workflows/ship.md": Form.COMMAND,
    ".agents/skills/tidy/SKILL.md": Form.SKILL,
    ".claude/agents/team/critic.md": Form.SUBAGENT,
    ".claude/commands/git/ship.md": Form.COMMAND,
    ".clinerules/workflows/ship.md": Form.COMMAND,
    ".cursor/skills/web/tidy/SKILL.md": Form.SKILL,
    ".github/agents/critic.agent.md": Form.SUBAGENT,
    ".github/prompts/ship.prompt.md": Form.COMMAND,
    ".github/skills/tidy/SKILL.md": Form.SKILL,
    ".opencode/agent/critic.md": Form.SUBAGENT,
    "web/.codex/skills/tidy/SKILL.md": Form.SKILL,
}
OTHERS = [
    ".claude/commands/README.md",
    ".claude/skills/tidy/evals/cases/one/SKILL.md",
    ".claude/skills/tidy/reference.md",
    ".github/workflows/notes.md",
    "docs/commands/ship.md",
    "site/.well-known/skills/tidy/SKILL.md",
    "skills/for-our-users/SKILL.md",
]


@pytest.mark.parametrize("ignored", ["", ".*/\n", "skills/\nagents/\ncommands/\n"])
def test_each_is_found_where_hosts_look_even_if_git_ignores_it(repo, ignored):
    repo.commit(dict.fromkeys([*FORMS, *OTHERS, "web/app.js"], RULE) | {".gitignore": ignored})
    assert {path: form_of(path) for path in paths(read(repo))} == FORMS


def test_what_counts_as_loaded_on_demand():
    assert all(map(is_on_demand, [*FORMS, "shared/tidy/SKILL.md", ".agents/skills/a/AGENTS.md"]))
    assert not any(map(is_on_demand, ["AGENTS.md", ".claude/rules/a.md", "skills/AGENTS.md"]))


def test_a_skill_that_is_linked_into_several_hosts_is_read_once(repo):
    repo.write({"shared/tidy/SKILL.md": RULE, ".claude/skills/.keep": "", ".agents/.keep": ""})
    (repo.root / ".claude/skills/tidy").symlink_to("../../shared/tidy")
    (repo.root / ".agents/skills").symlink_to("../shared")
    assert paths(read(repo)) == ["shared/tidy/SKILL.md"]


def test_the_arrival_of_a_skill_changes_no_id(repo):
    repo.write({"web/AGENTS.md": RULE, "CLAUDE.md": "@docs/a.md\n", "docs/a.md": RULE})
    before = {rule.id: rule.source for rule in read(repo).directives}
    repo.write({SKILL: RULE + "- Never edit the lock-file by hand.\n"})
    after = {rule.id: rule.source for rule in read(repo).directives}
    assert before.items() < after.items()
    assert len(after) == 4


def test_its_header_is_not_that_of_a_memory(repo):
    repo.write({SKILL: f"---\nname: tidy\ntype: reference\n---\n{RULE}- Always sign commits.\n"})
    assert len(read(repo).directives) == 2


def test_a_file_that_a_command_hands_over_holds_no_rules(repo):
    repo.write({".claude/commands/proofread.md": "Proofread @README.md\n", "README.md": RULE})
    assert paths(read(repo)) == [".claude/commands/proofread.md"]


@pytest.mark.parametrize(
    "sign",
    [
        {"skills-lock.json": '{"skills": {"tidy": {"sourceType": "github"}}}'},
        {".claude/skills/tidy/LICENSE.txt": "Terms"},
        {SKILL: f"---\nmetadata:\n  github-repo: https://example.com/a/b\n---\n{RULE}"},
    ],
)
def test_an_installed_skill_is_skipped_and_counted_unless_it_is_asked_for(repo, sign):
    found = read(repo.write({SKILL: RULE} | sign))
    assert [(each.path, each.why) for each in found.skipped] == [(SKILL, "vendored")]
    assert paths(found) == []
    assert paths(read(repo, sources=(SKILL,))) == [SKILL]


@pytest.mark.parametrize("lock", ['{"skills": {"tidy": {"sourceType": "local"}}}', "[1]", "{"])
def test_a_lock_file_that_names_no_other_origin_hides_nothing(repo, lock):
    assert paths(read(repo.write({SKILL: RULE, "skills-lock.json": lock}))) == [SKILL]


def test_one_that_is_not_text_gets_a_note_and_fails_nothing(repo):
    found = read(repo.write({SKILL: b"Do\0it" * 9}))
    assert (found.problems, found.notes) == ((), (f"{SKILL} was not read: it is not text.",))


def test_an_entry_keeps_its_place_when_a_skill_repeats_its_rule(repo):
    entry = '[directive.lock]\nrule = "Never edit the lock file by hand."\n'
    repo.commit({"AGENTS.md": RULE, SKILL: RULE, "retest.toml": entry})
    rules = repo.retest("status", "--json").json["directives"]
    assert [rule["source"]["path"] for rule in rules if rule["id"] == "lock"] == ["AGENTS.md"]
    assert len(rules) == 2


def test_author_asks_about_a_skill_last_and_not_about_its_steps(repo):
    skill = "1. Read the ticket.\n2. Never run `frob --all`, because it hangs.\n"
    repo.commit({"web/AGENTS.md": "Pages live here.\n", SKILL: skill})

    def asked(*places):
        with Project(repo.root) as project:
            lines = open_lines(Lines(project), spans_of(project, places), named=bool(places))
        return [str(line.span) for line in lines]

    assert asked() == ["web/AGENTS.md:1", f"{SKILL}:2"]
    assert asked(SKILL) == [f"{SKILL}:1", f"{SKILL}:2"]


def test_status_does_not_let_a_skills_rules_fill_the_screen(repo):
    def rules(program):
        return "".join(f"- Never run `{program} -{n}`, because it hangs.\n" for n in range(12))

    repo.commit({"AGENTS.md": rules("frob"), SKILL: rules("twiddle")})
    brief = repo.retest("status").out
    assert (brief.count("`frob"), brief.count("`twiddle")) == (12, 0)
    assert "and 12 more" in brief
    assert repo.retest("status", "--all").out.count("`twiddle") == 12
