"""What fires a guard. Each case also goes through the sieve, which must never hide a hit."""

import pytest

from retest.config.guards import read_guards
from retest.hosts.guards.acts import Act
from retest.hosts.guards.clues import clues_of
from retest.hosts.guards.examples import example_for
from retest.hosts.guards.matcher import fires_before, fires_on_text, is_only_quoted, is_owed_after
from retest.hosts.guards.sieve import fold, has_words, sifted

FORCE_PUSH = {"runs": "git push", "with": ["--force", "-f"], "without": ["--dry-run"]}


def guard(keys):
    return read_guards(keys, ("guard",))[0]


def fires(keys, given, tool="Bash", root="/project"):
    act = Act(tool, {"command": given} if isinstance(given, str) else given, root)
    fired = fires_before(guard(keys), act, root)
    assert sifted(clues_of(guard(keys)), act) or not fired
    return fired


@pytest.mark.parametrize(
    "line",
    [
        "git push -f",
        "git push origin main --force",
        'echo "$(git push -f)"',
        "echo `git push -f`",
        "cat <<EOF\n$(git push -f)\nEOF",
        "/usr/bin/git -C . push -f",
        'sh -c "git push -f"',
        "bash -euo pipefail -c 'cd a && git push -f'",
        "bash <<'EOF'\ngit push -f\nEOF",
        "bash <<< 'git push -f'",
        "X=1 timeout 9 git push -uf",
        "git -c a=b --no-pager push \\\n  -f",
        "g'i't pu\\sh \"-f\"",
        "if make; then git push -f; fi",
        "eval 'git push' -f",
        "cat > a <<EOF; git push -f\ntext\nEOF",
        "ls\n\\/usr/bin/git push -f",
        "echo origin | xargs -n 1 git push -f",
        "find . -name .git -execdir git push -f \\;",
        "git push --dry-run -f && git push -f",
    ],
)
def test_an_act_is_refused_however_it_is_spelt(line):
    assert fires(FORCE_PUSH, line)
    assert not is_only_quoted(guard(FORCE_PUSH), Act("Bash", {"command": line}, "/project"))


@pytest.mark.parametrize(
    "line",
    [
        'gh issue create --body "never git push -f"',
        'grep -r "git push -f" docs',
        "cat > notes.md <<EOF\ngit push -f\nEOF",
        "cat > notes.md <<'EOF'\n$(git push -f)\nEOF",
        "git commit -m 'Ban `git push --force`.'",
    ],
)
def test_a_quotation_runs_and_is_known_for_one(line):
    assert not fires(FORCE_PUSH, line)
    assert is_only_quoted(guard(FORCE_PUSH), Act("Bash", {"command": line}, "/project"))


@pytest.mark.parametrize(
    "line",
    [
        "git push && rm -f x",
        "git push --force-with-lease",
        "git push -f --dry-run",
        "git stash push -f",
        "git -C push status -f",
        "git --no-pager log push -f",
        "git push -- -f",
        "git push # -f",
        "legit push -f",
        "command -v git push -f",
        "sh -n -c 'git push -f'",
        "sh -c 'echo $0' 'git push -f'",
    ],
)
def test_the_same_words_in_another_act_run(line):
    assert not fires(FORCE_PUSH, line)


@pytest.mark.parametrize(
    ("keys", "line", "expected"),
    [
        ({"runs": "rm -rf"}, "rm -f -r x", True),
        ({"runs": "rm -rf"}, "rm -f x", False),
        ({"runs": "sudo"}, "sudo -u me ls", True),
        ({"runs": "postgres"}, "sudo -u postgres psql", False),
        ({"runs": "sudo pip install"}, "sudo -H pip install x", True),
        ({"runs": "sudo pip install"}, "pip install sudo", False),
        ({"runs": "make deploy"}, "make -j4 STAGE=1 build deploy", True),
        ({"runs": "make deploy"}, "make -C deploy build", False),
        ({"runs": "kubectl delete"}, "kubectl -n prod delete pod a", True),
        ({"runs": "kubectl delete"}, "kubectl auth can-i delete pod", False),
        ({"runs": "npm publish"}, "npm --silent run publish", False),
        ({"runs": "./scripts/ship.sh"}, "bash -x scripts/ship.sh now", True),
        ({"runs": "./scripts/ship.sh"}, "cat scripts/ship.sh", False),
        ({"runs": "ship", "with": "--env prod"}, "ship --env=prod", True),
        ({"runs": "ship", "with": "--env=prod"}, "ship --env prod", True),
        ({"runs": "ship", "with": "--env prod"}, "ship --env test prod", False),
        ({"runs": "find", "with": "-delete"}, "find . -depth -ls -type f", False),
    ],
)
def test_arguments_are_read_as_programs_read_them(keys, line, expected):
    assert fires(keys, line) is expected


@pytest.mark.parametrize(
    ("keys", "line", "expected"),
    [
        ({"runs": "prisma migrate reset"}, "npx -y prisma@latest migrate reset", True),
        ({"runs": "prisma migrate reset"}, "pnpm --filter db prisma migrate reset", True),
        ({"runs": "rails db:drop"}, "RAILS_ENV=test bundle exec rails db:drop", True),
        ({"runs": "alembic downgrade"}, "uv run --with a python -m alembic downgrade -1", True),
        ({"runs": "pytest", "with": "--update"}, "poetry run pytest --update", True),
        ({"runs": "./ship.py"}, "uv run ship.py", True),
        ({"runs": "pip"}, ".venv/bin/python3.12 -X dev -m pip install a", True),
        ({"runs": "pytest"}, "uv run pytest", False),
        ({"runs": "pytest"}, "uv run python -m pytest", False),
        ({"runs": "pytest", "without": "python -m"}, "python -m pytest", False),
        ({"runs": "ruff check", "without": "uv run"}, "uv run ruff check", False),
        ({"runs": "ruff check", "without": "uv run"}, "npx ruff check", True),
        ({"runs": "pip install"}, "uv pip install a", False),
        ({"runs": "pytest"}, "python -m pip install pytest", False),
        ({"runs": "pytest"}, "python -c pytest", False),
        ({"runs": "rm -r"}, "pnpm rm -r left-pad", False),
        ({"runs": "ruff check"}, "uv run --with ruff check", False),
    ],
)
def test_a_launcher_hides_no_act_but_may_be_what_a_plain_ban_asks_for(keys, line, expected):
    assert fires(keys, line) is expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('git commit -m "ignore .env"', False),
        ("cat .env", False),
        ("cat < .env > copy 2>&1", False),
        ("cp .env backup", False),
        ("cp -t backup .env", False),
        ("sed s/a/b/ .env", False),
        ("cd docs && echo x > .env", False),
        ("echo x > $OUT/.env", False),
        ("echo x >> .env", True),
        ("> .env", True),
        ("echo > ~a\0/\ud800; echo > .env", True),
        ("{ echo a; echo b; } &> ./.env", True),
        ("cd docs && echo x > ../.env", True),
        ("(cd docs); echo x > .env", True),
        ('echo x > "$PWD/.env"', True),
        ("echo x | sudo tee -a /project/.env", True),
        ("sed -i.bak -e s/a/b/ .env", True),
        ("cp .env.example .env", True),
        ("apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: .env\n+a\n*** End Patch\nEOF", True),
    ],
)
def test_a_shell_edits_what_it_writes_to(line, expected):
    assert fires({"edits": ".env"}, line) is expected


@pytest.mark.parametrize(
    ("glob", "path", "expected"),
    [
        ("**/*.{csv,tsv}", "a.tsv", True),
        ("**/*.csv", "/project/data/a.csv", True),
        ("**/*.csv", "/elsewhere/a.csv", False),
        ("*.csv", "data/a.csv", False),
        ("dist/", "dist/js/a.js", True),
        ("dist", "distant.md", False),
        ("app/[slug]/page.tsx", "app/[slug]/page.tsx", True),
        ("/etc/**", "../etc/hosts", True),
    ],
)
def test_a_glob_is_read_from_the_root(glob, path, expected):
    assert fires({"edits": glob}, {"file_path": path}, "Write") is expected
    assert not fires({"edits": glob}, {"file_path": path}, "Read")


def test_a_file_is_guarded_under_the_name_of_a_link_to_it(tmp_path):
    (tmp_path / "CLAUDE.md").symlink_to("AGENTS.md")
    root = str(tmp_path.resolve())
    assert fires({"edits": "AGENTS.md"}, {"file_path": "CLAUDE.md"}, "Edit", root)
    assert fires({"edits": "AGENTS.md"}, "echo x >>CLAUDE.md", root=root)


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        *((name, {"command": "git push -f"}) for name in ("Bash", "PowerShell", "Shell")),
        ("run_shell_command", {"command": "git push -f", "dir_path": "a"}),
        ("exec_command", {"cmd": "git push -f"}),
        ("shell", {"command": ["bash", "-lc", "git push -f"]}),
        ("shell", {"command": ["git", "push", "-f"]}),
        ("a_name_that_no_host_has_yet", {"command": "git push -f"}),
    ],
)
def test_the_shell_is_guarded_under_any_name(tool, given):
    assert fires(FORCE_PUSH, given, tool)
    assert fires({"tool": "shell", "matches": r"push\s+-f"}, given, tool)
    assert fires({"tool": "Bash", "matches": r"push\s+-f"}, given, tool)


@pytest.mark.parametrize("name", ["mcp__my-db__run_sql", "run_sql"])
@pytest.mark.parametrize("tool", ["mcp__my-db__run_sql", "mcp_my_db_run_sql", "MCP:run_sql"])
def test_an_mcp_tool_is_guarded_as_any_host_spells_it(name, tool):
    given = {"query": "begin;\nDROP TABLE a", "live": True}
    assert fires({"tool": name, "matches": "(?i)^drop table"}, given, tool)
    assert fires({"tool": name, "matches": '"live": true'}, given, tool)
    assert not fires({"tool": name, "matches": "TRUNCATE"}, given, tool)
    assert not fires({"tool": name}, given, "mcp__my-db__explain")


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["ls"], False),
        (["echo > src/a.py"], True),
        (["echo > src/a.py", "ls", "make lint test"], False),
        (["make test", "echo > src/a.py"], True),
        (["echo > src/a.py && uv run make test"], False),
        (["make test; echo > src/a.py"], True),
        (["echo > src/a.py", "echo make test"], True),
        (["echo > src/a.py", "uv add make test"], True),
    ],
)
def test_a_command_is_owed_until_it_follows_the_last_edit(lines, expected):
    owed, asking = False, guard({"edits": "src/**", "then": "make test"})
    for line in lines:
        act = Act("Bash", {"command": line}, "/project")
        assert not fires_before(asking, act, "/project")
        before, owed = owed, is_owed_after(asking, act, "/project", owed)
        assert sifted(clues_of(asking), act) or owed == before
    assert owed is expected


def test_a_claim_fires_unless_the_same_turn_backs_it():
    claim = guard({"says": r"(?i)\b(done|finished)\b", "without": r"\d+ passed"})
    assert fires_on_text(claim, "DONE.\nOne more thing.")
    assert not fires_on_text(claim, "Done.\n12 passed")
    ((_, wanted),) = clues_of(claim)
    assert has_words(fold("DONE."), wanted)
    assert not has_words(fold("Working on it."), wanted)


@pytest.mark.parametrize(
    "keys",
    [
        FORCE_PUSH,
        {"runs": "ship", "with": "--env prod"},
        {"edits": "src/**/*.{js,ts}"},
        {"edits": "src/**", "then": "make test"},
        {"tool": "edit", "matches": r"print\(.+\)"},
        {"tool": "read", "matches": r"\.pem$"},
        {"tool": "mcp__db__drop"},
        {"says": r"\bdone\b", "without": "passed"},
    ],
)
def test_there_is_an_example_of_each_sort_of_guard(keys):
    assert example_for(guard(keys), "/project")


def test_a_guard_that_contradicts_itself_has_no_example():
    assert example_for(guard({"runs": "a", "with": "-f", "without": "-f"}), "/project") is None
