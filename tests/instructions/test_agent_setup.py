"""Claims in skills, and claims that name a skill, a subagent, a slash command or a hook."""

import json

import pytest

from retest.model.finding import Result
from tests.claims.support import failing, findings, results

SKILL = ".claude/skills/ship/SKILL.md"
SETTINGS = ".claude/settings.json"
TIDY = ".claude/skills/tidy-up/SKILL.md"


def scripts(*names):
    return json.dumps({"scripts": dict.fromkeys(names, "true")})


@pytest.mark.parametrize(
    "text", ["Run `npm run lint`.", "Use yarn to install.", "This repo has no tests."]
)
def test_what_a_skill_says_is_false_only_if_it_was_once_so_here(repo, text):
    now = {"package.json": scripts(), "pnpm-lock.yaml": "", "tests/test_a.py": ""}
    repo.commit(now | {SKILL: text})
    assert failing(repo.root, text)
    assert not failing(repo.root, text, SKILL)

    repo.commit(dict.fromkeys([*now, SKILL]))
    repo.commit({"package.json": scripts("lint"), "yarn.lock": "", SKILL: text})
    repo.commit(now | {"yarn.lock": None})
    assert failing(repo.root, text, SKILL)


def test_another_files_past_does_not_vouch_for_a_skill(repo):
    text = "Run `npm run lint`."
    repo.commit({"package.json": scripts("lint"), "AGENTS.md": text})
    repo.commit({"package.json": scripts(), "AGENTS.md": None, SKILL: text})
    assert results(repo.root, text, SKILL) == {"npm run lint": Result.UNKNOWN}


NAMED = [
    (TIDY, "Then use the `tidy-up` skill.", "tidy-up"),
    (TIDY, "Finish with the tidy-up skill.", "tidy-up"),
    (TIDY, "## Skills\n\n| Name | For |\n|---|---|\n| `tidy-up` | tickets |", "tidy-up"),
    (".agents/skills/tidy-up/SKILL.md", "Call $tidy-up last.", "$tidy-up"),
    (".claude/agents/critic.md", "Ask the **critic** subagent.", "critic"),
    (".github/agents/critic.agent.md", "Hand it to the agent `critic`.", "critic"),
    (".claude/commands/deploy.md", "Ship with `/deploy staging`.", "/deploy"),
    (".claude/commands/git/sync.md", "```\n/git:sync main\n```", "/git:sync"),
    (".github/prompts/deploy.prompt.md", "Type /deploy.", "/deploy"),
]


@pytest.mark.parametrize(("path", "text", "claim"), NAMED)
def test_a_name_is_false_once_the_project_has_lost_it(repo, path, text, claim):
    repo.commit({"AGENTS.md": text})
    assert results(repo.root, text) == {}  # it may be in the user's home
    repo.commit({path: "Do it.\n"})
    assert results(repo.root, text) == {claim: Result.TRUE}
    repo.commit({path: None})
    (finding,) = findings(repo.root, text)
    assert (finding.claim, finding.result) == (claim, Result.FALSE)
    assert finding.detail.endswith(f"still had {path}")


@pytest.mark.parametrize(
    "instead",
    [
        {".claude/commands/tidy-up.md": "Do it."},
        {"plugins/ours/skills/tidy-up/SKILL.md": "Do it."},
        {".gitignore": ".claude/\n"},
        {"skills-lock.json": '{"skills": {"tidy-up": {"sourceType": "github"}}}'},
        {SETTINGS: '{"enabledPlugins": {"chores@team": true}}'},
    ],
)
def test_a_skill_that_may_live_on_is_not_missed(repo, instead):
    text = "Then use the `tidy-up` skill."
    repo.commit({"AGENTS.md": text, TIDY: "Do it."})
    repo.commit({TIDY: None} | instead)
    assert not failing(repo.root, text)


def test_a_renamed_file_keeps_the_name_in_its_header(repo):
    text, body = "Ask the `critic` agent.", "---\nname: critic\n---\nFind fault.\n"
    repo.commit({"AGENTS.md": text, ".claude/agents/critic.md": body})
    repo.commit({".claude/agents/critic.md": None, ".claude/agents/a.md": body})
    assert not failing(repo.root, text, others=[(".claude/agents/a.md", body)])


@pytest.mark.parametrize(
    "text",
    [
        "POST `/deploy` starts a job.",
        "The `/deploy` command was removed.",
        "Run `deploy` by hand.",
        "Ask for a `/review`.",
    ],
)
def test_words_that_do_not_need_the_lost_command(repo, text):
    commands = [".claude/commands/deploy.md", ".claude/commands/review.md"]
    repo.commit({"AGENTS.md": text} | dict.fromkeys(commands, "Do it."))
    repo.commit(dict.fromkeys(commands))
    assert not failing(repo.root, text)


def test_a_name_written_after_the_loss_is_meant_for_something_else(repo):
    repo.commit({TIDY: "Do it."})
    repo.commit({TIDY: None, "AGENTS.md": "Use the `tidy-up` skill."})
    assert not failing(repo.root, "Use the `tidy-up` skill.")


def hooks(**commands):
    entries = {
        event: [{"hooks": [{"type": "command", "command": command}]}]
        for event, command in commands.items()
    }
    return json.dumps({"hooks": entries})


@pytest.mark.parametrize("file", [SETTINGS, ".codex/hooks.json", ".github/hooks/guard.json"])
@pytest.mark.parametrize("left", [None, "{}", '{"hooks": {"PreToolUse": []}}', hooks(Stop="true")])
def test_a_hook_that_leaves_the_settings(repo, file, left):
    text = "Never force-push. A PreToolUse hook enforces this."
    repo.commit({"AGENTS.md": text, file: hooks(PreToolUse="./guard")})
    assert results(repo.root, text) == {"PreToolUse": Result.TRUE}
    repo.commit({file: left})
    assert failing(repo.root, text) == ["PreToolUse"]


@pytest.mark.parametrize(
    "change",
    [
        {SETTINGS: "{ not json"},
        {SETTINGS: "{}", "plugin/.claude-plugin/plugin.json": hooks(PreToolUse="./guard")},
        {SETTINGS: None, ".gitignore": ".claude/\n"},
        {SETTINGS: "{}", ".cursor/hooks.json": '{"hooks": {"preToolUse": [{"command": "x"}]}}'},
    ],
)
def test_a_hook_that_may_live_on(repo, change):
    text = "A `PreToolUse` hook blocks it."
    repo.commit({"AGENTS.md": text, SETTINGS: hooks(PreToolUse="./guard")})
    assert not failing(repo.write(change).root, text)


def test_a_hook_that_was_never_here_may_be_the_users_own(repo):
    text = "A PreToolUse hook enforces this."
    repo.commit({"AGENTS.md": text, SETTINGS: "{}"})
    assert results(repo.root, text) == {}


def test_a_script_that_is_still_there_but_no_hook_runs_it(repo):
    text = "The `guard.sh` hook blocks it."
    files = {"AGENTS.md": text, "hooks/guard.sh": "", "hooks/all.sh": ""}
    repo.commit(files | {SETTINGS: hooks(PreToolUse="hooks/guard.sh")})
    repo.commit({SETTINGS: hooks(PreToolUse="hooks/all.sh")})
    assert failing(repo.root, text) == ["guard.sh"]
    assert not failing(repo.write({"hooks/all.sh": "./guard.sh\n"}).root, text)


def test_a_rule_from_another_project_gets_no_check_that_would_lapse(repo):
    rule = "- Always use yarn, never npm.\n"
    repo.commit({"package.json": scripts(), "package-lock.json": "{}", SKILL: rule})
    assert repo.retest("sweep").code == 0
    repo.commit({"AGENTS.md": rule})
    assert repo.retest("sweep").code == 1


def test_a_rule_in_a_skill_never_holds_by_chance_but_its_premise_can_lapse(repo):
    rule = "- Use `open_store()` instead of `open()`.\n"
    repo.commit({"store.py": "def open_store(): ...\n", SKILL: rule})
    repo.retest("sweep")
    assert list(repo.statuses().values()) == ["no-check"]
    repo.commit({"store.py": "def connect(): ...\n"})
    repo.retest("sweep")
    assert list(repo.statuses().values()) == ["needs-review"]


def test_retests_own_skill_gives_no_flag(repo):
    text = repo.retest("hook", "skill").out
    repo.commit({".claude/skills/retest/SKILL.md": text, "src/a.py": "", "Makefile": "all:\n"})
    counts = repo.retest("audit", "--json").json["counts"]
    assert (counts["files"], counts["false"], counts["expired"], counts["advice"]) == (1, 0, 0, 0)
