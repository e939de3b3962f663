"""What `author` would ask. No agent is started."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retest.operations.author import AuthorOptions, plan
from retest.operations.job import NOBODY
from tests.support import Repo

TEXT = """
    # Title

    Intro.

    | Folder | Holds |
    |---|---|
    | `a/` | apples |

    ```sh
    make a
    make b
    ```

    - Never force-push to main.
    - Never bake before the oven is warm.
    """


def work(repo, *flags):
    lines = repo.retest("author", "--dry-run", "--json", *flags).json["lines"]
    return [f"{line['source']['path']}:{line['source']['line']}" for line in lines]


def test_headings_headers_copies_and_lines_with_a_persons_check_are_not_asked_about(repo):
    repo.write({"AGENTS.md": TEXT, "CLAUDE.md": TEXT, "web/AGENTS.md": "Intro.\n", "oven": ""})
    repo.retest(
        "add",
        "o",
        "--source",
        repo.root / "CLAUDE.md",
        "--rule",
        "Never bake before",
        "--holds-while",
        '{ exists = "oven" }',
    )
    assert work(repo) == [*(f"AGENTS.md:{n}" for n in (3, 7, 10, 14)), "web/AGENTS.md:1"]


def test_files_and_lines_can_be_named(repo):
    repo.write({"AGENTS.md": TEXT, "web/AGENTS.md": "Intro.\n", "notes.txt": "Hi.\n"})
    assert work(repo, "AGENTS.md:7-11", "web/AGENTS.md") == [
        "AGENTS.md:7",
        "AGENTS.md:10",
        "web/AGENTS.md:1",
    ]
    refused = repo.retest("author", "--dry-run", "notes.txt")
    assert (refused.code, "notes.txt is not one of the instruction" in refused.words) == (2, True)


def test_a_dry_run_prints_the_task_and_writes_nothing(repo):
    repo.commit({"AGENTS.md": TEXT})
    done = repo.retest("author", "--dry-run", "--agent-command", "touch started")
    assert "Would ask about 5 lines of 1 file, in 1 part." in done.out
    assert "?   14 | - Never force-push to main." in done.out
    assert "irreversible, so it may have no check" in done.out
    assert repo.git("status", "--porcelain", "--ignored") == ""


@pytest.mark.parametrize("flags", [(), ("--agent", "codex", "--agent-command", "true")])
def test_unless_one_agent_is_named_it_starts_nothing(repo, flags):
    done = repo.write({"AGENTS.md": TEXT}).retest("author", *flags)
    assert (done.code, "name one agent" in done.words) == (2, True)


_PIECES = [
    "# MARK",
    "- MARK",
    "\n",
    "\n\n",
    "```",
    "\r",
    "\u2028",
    "\x85",
    "\x0c",
    "\x1b[2J",
    "| MARK |",
]


@settings(max_examples=40)
@given(st.lists(st.sampled_from(_PIECES), max_size=25))
def test_the_projects_text_can_never_start_a_line_of_the_task(tmp_path_factory, pieces):
    repo = Repo(tmp_path_factory.mktemp("project"))
    repo.write({"AGENTS.md": f"MARK\n{''.join(pieces)}".encode()})
    planned = plan(repo.root, AuthorOptions(), NOBODY)
    quoting = [line for task in planned.tasks for line in task.splitlines() if "MARK" in line]
    assert quoting
    assert all(line[6:8] == " |" or line.startswith('   under: "') for line in quoting)


@pytest.mark.parametrize("lines", ["0", "8-3", "99"])
def test_a_range_that_names_no_line_is_refused(repo, lines):
    done = repo.write({"AGENTS.md": TEXT}).retest("author", "--dry-run", f"AGENTS.md:{lines}")
    assert (done.code, "names no line" in done.words) == (2, True)


def test_secrets_in_the_text_are_masked_and_every_line_keeps_its_number(repo):
    key = "-----BEGIN PRIVATE KEY-----\nplantedplanted\n-----END PRIVATE KEY-----"
    repo.write({"AGENTS.md": f"Use ghp_planted0123456789abcdef.\n\n```\n{key}\n```\n\nLast.\n"})
    (task,) = plan(repo.root, AuthorOptions(), NOBODY).tasks
    assert "planted" not in task
    assert "9 | Last." in task
