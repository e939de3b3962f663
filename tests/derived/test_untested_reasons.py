"""A recipe may fit a rule's words and still test nothing of what the rule is there for."""

import pytest

from tests.derived.looking import derived, outcome
from tests.derived.test_earned_holding import WORKFLOW, false_claims, requiring, status

PROJECT = {
    "paths.py": 'def safe_join(): ...\nos.getenv("APP_OFFLINE")',
    "api/client.py": "# auto-generated",
    "package.json": "{}",
    "pnpm-lock.yaml": "",
    ".changeset/config.json": '{"changelog": "plain"}',
    "CHANGELOG.md": "",
    "Makefile": "spelling:\n\ttypos\nlint:\n\truff\ngen:\n\tprotoc\n",
    WORKFLOW: "runs-on: windows-latest\nsteps:\n  - run: make spelling\n",
}


@pytest.mark.parametrize(
    ("holds", "does_not"),
    [
        ("Use `safe_join()`.", "Use `safe_join()`, the standard one follows links."),
        ("Use `safe_join()`, the shared helper.", "Use `safe_join()`: `join` follows links."),
        ("Use `safe_join()` for paths.", "Use `safe_join()` until Python fixes its own."),
        ("Always use `safe_join()`.", "Use `safe_join()` or the upload fails."),
        ("Never edit `api/`, the build overwrites it.", "Never edit `api/`, the vendor owns it."),
        ("Use pnpm, not npm.", "Use pnpm, npm corrupts the links."),
        ("Set `APP_OFFLINE=1`.", "Set `APP_OFFLINE=1` while the mirror is down."),
        ("Keep paths portable to Windows.", "On Windows, always add git to your PATH."),
        ("No POSIX paths; it runs on Windows.", "Avoid sockets, as they don't work on Windows."),
        ("Always add a changeset.", "Write changesets in the past tense."),
        ("Never update the changelog by hand.", "Always update the changelog by hand."),
        ("Run `make lint` to regenerate it.", "Always run `make lint` on generated code too."),
        ("Run `make gen` after each change.", "Run `make gen` twice; its first output is wrong."),
        ("Run `make spelling`, or CI fails.", "Run `make spelling`; CI runs it only on main."),
        ("Run `make spelling`; CI runs it.", "Run `make spelling` and `make lint`; CI runs them."),
    ],
)
def test_a_rule_holds_only_if_nothing_else_is_said_for_it(repo, holds, does_not):
    assert status(repo.write({**PROJECT, "AGENTS.md": f"- {holds}"})) == "holding"
    assert status(repo.write({"AGENTS.md": f"- {does_not}"})) in ("no-check", "preference")


@pytest.mark.parametrize(
    "idle",
    [
        "- run: make spelling || true",
        "- run: make spelling-fix",
        "- run: echo 'run make spelling at home'",
        "- run: make spelling\n  continue-on-error: true",
        "- if: false\n  run: make spelling",
        "on: workflow_dispatch\nsteps:\n- run: make spelling",
    ],
)
def test_a_step_that_cannot_fail_is_no_gate(repo, idle):
    rule = "Run `make spelling`; CI fails otherwise."
    assert not derived(repo.write({WORKFLOW: idle}), rule).check
    working = f"on: push\n{idle}\n- run: make spelling"
    assert outcome(repo, derived(repo.write({WORKFLOW: working}), rule)) == "holds"


def test_a_step_that_can_no_longer_fail_stops_holding(repo):
    rule = "Run `tools/verify.sh`; CI fails otherwise."
    repo.commit({"AGENTS.md": rule, WORKFLOW: "- run: tools/verify.sh"})
    repo.commit({WORKFLOW: "- run: tools/verify.sh || true"})
    assert not derived(repo, rule).check


def test_a_runner_that_was_only_ever_in_a_comment_is_no_lapse(repo):
    rule = "No POSIX paths; it runs on Windows."
    repo.commit({"AGENTS.md": rule, WORKFLOW: "runs-on: ubuntu-latest # or windows-latest"})
    assert not derived(repo, rule).check


@pytest.mark.parametrize(
    "rule",
    [
        "Skip `frob`: it's missing from PATH.",
        "Keep off `frob`, it's not on this box.",
        "Don't bother with `frob`; we don't have it installed.",
        "Never call `frob` (command not found).",
        "No `frob` on this machine; use grep.",
    ],
)
def test_a_program_may_be_missing_in_other_words(repo, rule):
    assert derived(repo, rule).guess == "it holds while `frob` is not installed"


@pytest.mark.parametrize(
    "rule",
    [
        "Don't use `frob`, it is not installed correctly.",
        "Don't use `frob`, it is not installed in the Docker build.",
        "Use `grep` for searches, since it is not installed.",
    ],
)
def test_a_look_at_path_settles_only_what_is_missing_from_it(repo, rule):
    assert not derived(repo, rule).check


@pytest.mark.parametrize(
    "rule",
    [
        "Don't import `arrow`, it is not installed.",
        "Never parse dates loosely: we don't have the arrow library.",
    ],
)
def test_a_missing_library_is_false_once_it_is_required(repo, rule):
    repo.commit({"AGENTS.md": f"- {rule}", **requiring("httpx")})
    assert false_claims(repo) == []
    assert status(repo.write(requiring("httpx", "arrow"))) == "needs-review"


@pytest.mark.parametrize(
    "rule",
    [
        "Don't use `frob --iso`: it is broken in frob < 2.4.",
        "Work around the `frob` date bug (fixed in 2.4) by passing a format.",
    ],
)
def test_a_bug_may_end_at_a_version_in_other_words(repo, rule):
    assert outcome(repo, derived(repo.write(requiring("frob==2.3")), rule)) == "holds"
    assert outcome(repo, derived(repo.write(requiring("frob==2.5")), rule)) == "lapsed"


def test_a_taste_that_is_owed_to_a_malfunction_is_no_preference(repo):
    rule = "- Prefer lists, because the queue leaks memory."
    assert status(repo.write({"AGENTS.md": rule})) == "no-check"


@pytest.mark.parametrize(
    ("path", "header", "expected"),
    [
        (".claude/memory/fetch.md", "---\ntype: project\n---\n", ["no-check"]),
        ("MEMORY.md", "- ", ["no-check"]),
        ("AGENTS.md", "", []),
    ],
)
def test_a_memory_that_a_tool_is_blocked_wants_a_check(repo, path, header, expected):
    repo.write({path: f"{header}The fetch tool is blocked by the sandbox.\n"})
    assert list(repo.statuses().values()) == expected
