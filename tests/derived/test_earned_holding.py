"""A rule holds only by a test of its reason. What it merely takes for granted can only lapse."""

import pytest

from tests.decisions.support import sweep
from tests.derived.looking import derived, outcome, requiring

WORKFLOW = ".github/workflows/ci.yml"
HOOKS = ".pre-commit-config.yaml"
LONG = "Then look through the output, tell the team what changed, and write it all down. " * 2


def status(repo):
    sweep(repo)
    (only,) = repo.statuses().values()
    return only


def false_claims(repo):
    findings = repo.retest("audit", "--json").json["findings"]
    return [(each["kind"], each["claim"]) for each in findings if each["result"] == "false"]


# The rule, a project in which its premise is so, and the change that takes that away.
PREMISES = [
    (
        "Always leave translations to the `pull-strings` workflow.",
        {".github/workflows/pull-strings.yml": "on: schedule"},
        {".github/workflows/pull-strings.yml": None},
    ),
    (
        "Don't bump dependencies; Dependabot does that.",
        {".github/dependabot.yml": "version: 2"},
        {".github/dependabot.yml": None},
    ),
    ("Never format by hand; a pre-commit hook does it.", {HOOKS: "repos: []"}, {HOOKS: None}),
    (
        "`@acme/env` is pinned to `10.14.0` because 10.15 removed a flag; do not bump it.",
        {"package.json": '{"devDependencies": {"@acme/env": "10.14.0"}}'},
        {"package.json": '{"devDependencies": {"@acme/env": "^11.1.0"}}'},
    ),
    ("Code must pass mypy.", requiring("mypy"), requiring("pyright")),
    ("Ignore the Biome schema warning.", {"biome.json": "{}"}, {"biome.json": None}),
    (
        "Use `safe_join()`, because the standard one follows links.",
        {"paths.py": "def safe_join(): ..."},
        {"paths.py": "# safe_join was here"},
    ),
    (
        f"Use `safe_join()` for paths. {LONG}",
        {"paths.py": "def safe_join(): ..."},
        {"paths.py": ""},
    ),
    (
        "Always set `APP_OFFLINE=1`, since the registry is slow.",
        {"app.py": 'os.getenv("APP_OFFLINE")'},
        {"app.py": ""},
    ),
    (
        "Use `just test`, never bare `ctest`, because that skips the fixtures.",
        {"justfile": "test:\n  ctest -j4"},
        {"justfile": "test:\n  bazel test"},
    ),
    (
        "Don't pass `--timeout`; pytest-timeout is absent.",
        requiring("pytest"),
        requiring("pytest", "pytest-timeout"),
    ),
    (
        "Don't pass `--timeout`, because `pytest-timeout` is not installed.",
        requiring("pytest"),
        requiring("pytest", "pytest-timeout"),
    ),
]


@pytest.mark.parametrize(("rule", "before", "change"), PREMISES, ids=[p[0][:60] for p in PREMISES])
def test_a_premise_never_holds_but_can_lapse_and_be_mended(repo, rule, before, change):
    repo.commit({"AGENTS.md": f"- {rule}\n", **before})
    assert status(repo) == "no-check"
    repo.commit(change)
    assert status(repo) == "needs-review"
    assert false_claims(repo)
    repo.commit(before)
    assert status(repo) == "no-check"


@pytest.mark.parametrize(
    ("before", "change"),
    [
        ({".husky/pre-commit": "mypy"}, {".husky/pre-commit": None, "lefthook.yml": "run: mypy"}),
        ({HOOKS: "- id: mypy", WORKFLOW: "run: mypy"}, {HOOKS: ""}),
    ],
)
def test_a_premise_that_only_moved_is_no_lapse(repo, before, change):
    repo.commit({"AGENTS.md": "- Code must pass mypy; a pre-commit hook runs it.", **before})
    repo.commit(change)
    assert status(repo) == "no-check"


@pytest.mark.parametrize(
    "rule",
    [
        'Start the names of hooks with "use": `useCart`.',
        "Never reorder the steps: both of them use `useCart`.",
        "Use a fresh store in `useCart`.",
        "Keep the total via `useCart`.",
    ],
)
def test_a_name_that_only_stands_in_a_rule_is_no_helper(repo, rule):
    repo.write({"cart.ts": "export function useCart() {}"})
    assert derived(repo, "Always use `useCart`.").recipe == "helper"
    assert not derived(repo, rule).check


@pytest.mark.parametrize(
    ("command", "idle", "working"),
    [
        ("uv run python tools/docs.py", "run: python -V", "run: python tools/docs.py"),
        ("make spelling", "name: spelling", "run: make spelling"),
        ("make spelling", "run: echo no spelling", "run: make lint spelling"),
        ("mypy", "run: pip install mypy", "run: mypy src"),
        ("NEWS.md", "paths:\n  - NEWS.md", "run: git diff --name-only | grep NEWS.md"),
    ],
)
def test_ci_has_to_run_the_step(repo, command, idle, working):
    rule = f"Mind the docs; CI checks them with `{command}`."
    assert not derived(repo.write({WORKFLOW: idle}), rule).check
    assert outcome(repo, derived(repo.write({WORKFLOW: working}), rule)) == "holds"


@pytest.mark.parametrize(
    ("rule", "path", "code", "comment"),
    [
        ("Use `make_id()`.", "ids.py", "def make_id(): ...", "# def make_id(): ..."),
        ("Use `makeId()`.", "ids.ts", "function makeId() {}", "/*\n * function makeId() {}\n */"),
        ("Use `just t`, never bare `ctest`.", "justfile", "t:\n  ctest", "t:\n  # ctest\n  bazel"),
        ("No POSIX paths; it runs on Windows.", WORKFLOW, "os: windows-2022", "# os: windows-2022"),
    ],
)
def test_a_comment_is_no_evidence(repo, rule, path, code, comment):
    assert not derived(repo.write({path: comment}), rule).check
    repo.commit({"AGENTS.md": rule, path: code})
    assert outcome(repo, derived(repo, rule)) == "holds"
    repo.commit({path: comment})
    assert outcome(repo, derived(repo, rule)) == "lapsed"


def test_a_vendored_copy_is_no_evidence(repo):
    rule = "Use `logger.ts` instead of `console.log`."
    repo.commit({"AGENTS.md": rule, "src/logger.ts": "", "vendor/lib/logger.ts": ""})
    assert outcome(repo, derived(repo, rule)) == "holds"
    repo.commit({"src/logger.ts": None})
    assert outcome(repo, derived(repo, rule)) == "lapsed"


@pytest.mark.parametrize(
    ("line", "after", "is_lost"),
    [
        ("Handlers raise `AppError`.", "", True),
        ("Always raise `AppError` from handlers.", "# AppError has gone", True),
        ("Handlers raise `AppError`.", "from lib import AppError", False),
        ("Vague names: `FooError`, `AppError`.", "", False),
        ("`AppError` was removed.", "", False),
        ("Name errors plainly, for example `AppError`.", "", False),
    ],
)
def test_a_name_on_any_line_is_false_once_it_is_nowhere(repo, line, after, is_lost):
    repo.commit({"AGENTS.md": line, "errors.py": "class AppError: ..."})
    assert false_claims(repo) == []
    repo.commit({"errors.py": after})
    assert false_claims(repo) == [("name", "AppError")] * is_lost


def test_a_name_that_came_and_went_between_other_edits_is_false(repo):
    repo.commit({"AGENTS.md": "Be brief."})
    text = "Handlers raise `AppError`."
    repo.commit({"AGENTS.md": text, "errors.py": "class AppError: ..."})
    for more in ("One", "Two", "Three", "Four"):
        text += f"\n\n{more}."
        repo.commit({"AGENTS.md": text, "errors.py": ""})
    assert false_claims(repo) == [("name", "AppError")]


def test_a_name_that_had_gone_before_its_line_was_written_is_not_false(repo):
    repo.commit({"AGENTS.md": "Be brief.", "errors.py": "class AppError: ..."})
    repo.commit({"errors.py": ""})
    repo.commit({"AGENTS.md": "Be brief.\n\nThe client raises `AppError`."})
    assert false_claims(repo) == []


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("Avoid `frob --iso`, broken before 2.4.", "needs-review"),
        ("Always require `frob` 2.4, since it is broken before 2.4.", "no-check"),
    ],
)
def test_a_workaround_that_names_its_version_needs_no_history(repo, rule, expected):
    assert status(repo.write({"AGENTS.md": f"- {rule}", **requiring("frob==2.5")})) == expected


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("Write to the queue twice, because the first write is often lost.", "no-check"),
        ("Don't use the fetch tool while it is blocked.", "no-check"),
        ("Prefer the mirror until the outage is over.", "no-check"),
        ("Keep functions short, for clarity.", "preference"),
        ("Keep functions short.", "preference"),
    ],
)
def test_a_reason_a_bug_or_an_outage_makes_it_no_preference(repo, rule, expected):
    assert status(repo.write({"AGENTS.md": f"- {rule}"})) == expected
