"""`suggest` offers no pair that can't run to its end in a sandbox."""

import pytest

from retest.derive.pairs import pair_for
from retest.model.check import Violation
from tests.derived.looking import rule


def test_a_choice_of_package_manager_gets_a_probe_and_no_pair(repo):
    repo.commit({"AGENTS.md": "- Use `uv`, not `pip`.\n", "uv.lock": ""})
    printed = repo.retest("suggest").out
    assert "uv.lock" in printed
    assert "violate" not in printed


@pytest.mark.parametrize(
    "command",
    [
        *("uv", "cargo", "uv run", "bundle exec", "python -m", "uv pip", "./gradlew"),  # unfinished
        *("python3.12", "node", "uv run python", ".venv/bin/python", "poetry shell"),  # interactive
        *("pnpm dev", "npm run test:watch", "tsc --watch", "python -m http.server"),  # endless
        *("yarn", "uv sync", "npm ci", "pip install frob", "uvx ruff check"),  # needs the network
        *("CI=1 pnpm", "make build && npm start", "make test &", "make 'test"),
    ],
)
def test_a_command_that_cannot_pass_is_on_neither_side(command):
    assert pair_for(rule(f"Use `{command}`, not `make check`.")) is None
    assert pair_for(rule(f"Use `make check`, not `{command}`.")) is None


@pytest.mark.parametrize(
    ("obey", "violate"),
    [
        ("uv run pytest", "pytest"),
        ("uv run --dev pytest tests/server", "python3 -m pytest"),
        ("npx vitest run", "CI=1 npm test"),
        ("golangci-lint run", "go vet ./..."),
        ("frob --safe", "frob"),
    ],
)
def test_commands_that_end_by_themselves_are_offered(obey, violate):
    assert pair_for(rule(f"Use `{obey}`, not `{violate}`.")) == Violation(obey, violate)
