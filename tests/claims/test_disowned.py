"""A command that is named only to be warned against, or as a thing of the past, claims nothing."""

import pytest

from tests.claims.support import failing
from tests.support import Repo

COMMANDS = pytest.mark.parametrize("command", ["yarn install", "make legacy"])


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    files = {"package.json": "{}", "pnpm-lock.yaml": "", "Makefile": "all:"}
    return Repo(tmp_path_factory.mktemp("disowned")).write(files).root


@pytest.mark.parametrize(
    "text",
    [
        "Do not, under any circumstances, use yarn.",
        "Do not under any circumstances use yarn.",
        "Never, ever, use yarn.",
        "No one should use yarn.",
        "Abstain from using yarn.",
        "We used to use yarn.",
        "We stopped using yarn.",
        "🚫 Use yarn",
        "Refrain from the following:\n\n- Using yarn",
    ],
)
def test_a_disowned_manager_is_no_claim(root, text):
    assert failing(root, text) == []


@pytest.mark.parametrize(
    ("rule", "status"),
    [
        ("Never, ever, use yarn.", "no-check"),
        ("We stopped using yarn.", "no-check"),
        ("Always use yarn.", "untested"),
    ],
)
def test_a_disowned_manager_gets_no_check_that_it_is_in_use(repo, rule, status):
    repo.write({"package.json": "{}", "pnpm-lock.yaml": "", "AGENTS.md": f"# Rules\n\n- {rule}"})
    assert list(repo.statuses().values()) == [status]


@COMMANDS
@pytest.mark.parametrize(
    "text",
    [
        "Nobody should run `{}`.",
        "On no account run `{}`.",
        "We used to run `{}`.",
        "Prohibited - `{}`.",
        "`{}` (forbidden)",
        "Wrong: `{}`",
        "- **Bad:** `{}`",
        "Incorrect: `{}`",
        "Anti-pattern: `{}`",
        "The following commands are forbidden:\n\n- `make old`\n- `{}`",
        "The following commands are forbidden:\n\n```sh\n{}\n```",
        "Do not run any of these:\n\n- `{}`",
        "Do not run any of these:\n\n```sh\n# to set up\n{}\n```",
        "Refrain from the following:\n\n```\n{}\n```",
        "**Wrong:**\n\n```sh\n{}\n```",
        "### Wrong\n\n```sh\n{}\n```",
        "```sh\n# Wrong\n{}\n```",
        "```sh\n# Prohibited\nls\nls\nls\n{}\n```",
        "```sh\n# Bad: it is slow,\n# and it is loud\n{}\n```",
        "```sh\n{}  # forbidden\n```",
        "```sh\n{}\n# forbidden\n```",
    ],
)
def test_a_disowned_command_is_no_claim(root, text, command):
    assert failing(root, text.format(command)) == []


@COMMANDS
@pytest.mark.parametrize(
    "text",
    [
        "Run `{}`.",
        "Don't forget to run `{}`.",
        "Do not, ever, forget to run `{}`.",
        "Never guess, it is slow, run `{}`.",
        "Nobody should push before they run `{}`.",
        "The hook is used to run `{}`.",
        "When the build goes wrong: run `{}`.",
        "Wrong: `ls`. Right: `{}`.",
        "Run `{}` (wrong versions break the build).",
        "Do not forget any of these:\n\n- `{}`",
        "Do not run any of these:\n\n- `ls`. Run `{}`.",
        "Do not run any of these:\n\n```sh\nls\n# Good\n{}\n```",
        "```sh\n# Good\n{}\n```",
        "```sh\n# Wrong\nls\n# Good\n{}\n```",
        "```sh\n# Wrong\nls\n# Set up\n{}\n```",
        "```sh\n# Wrong\nls\n\n{}\n```",
        "```sh\n# Wrong\nls\n{}  # correct\n```",
        "```sh\n{}\n# Wrong\nls\n```",
        "```sh\nls  # forbidden\n{}\n```",
        "```sh\n# Bad builds need this\n{}\n```",
    ],
)
def test_an_order_near_such_words_still_fails(root, text, command):
    assert len(failing(root, text.format(command))) == 1
