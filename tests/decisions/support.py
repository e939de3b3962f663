"""Deciding in this process, which is quicker than through the command."""

import json
import subprocess

from retest.operations import decide as deciding
from retest.operations import sweep as sweeping
from retest.operations.job import Location
from retest.operations.project import Project
from tests.support import Repo

RULES = {
    "AGENTS.md": """
        # Rules

        - Always keep the shim, because old clients call it.
        - Never force-push to main.
        - Prefer short commit messages.
    """,
    "retest.toml": """
        [directive.shim]
        source = "AGENTS.md"
        rule = "Always keep the shim"
        holds_while = { exists = "clients/old.txt" }
    """,
    "clients/old.txt": "old\n",
}
LOCALES = {
    "AGENTS.md": """
        # Notes

        There are **7** locales in all.

        - Never force-push to main.
    """,
    "retest.toml": """
        [claim.locales]  # counted by hand
        source = 'AGENTS.md'
        text = 'There are 7 locales'
        holds_while = {names="locales/*.json", count=7}
    """,
    **{f"locales/{name}.json": "{}" for name in "abcdefgh"},
}


def load(repo, sources=()):
    return Project.load(repo.root, sources)


def states(repo, sources=()):
    with load(repo, sources) as project:
        return {state.directive.id: state for state in project.states()}


def id_of(repo, words, sources=()):
    return next(id for id, s in states(repo, sources).items() if words in s.directive.rule)


def decide(repo, action, id, sources=()):
    with load(repo, sources) as project:
        (state,) = project.states_of([project.find(id)])
        return getattr(deciding, action)(project, state, "a reason")


def sweep(repo):
    """Test every current rule, and return the exit code."""
    return sweeping.sweep(Location(repo.root)).exit_code


def clone(repo, name="clone", *options):
    """Another checkout of what is committed, with no evidence."""
    target = repo.root.with_name(name)
    subprocess.run(["git", "clone", "--quiet", *options, repo.root, target], check=True)
    copy = Repo.__new__(Repo)
    copy.root = target
    return copy


def read(repo, name="AGENTS.md"):
    return (repo.root / name).read_bytes()


def logged(repo):
    log = repo.root / ".retest/decisions.jsonl"
    return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


def record(id, time, **fields):
    """A line of an export."""
    return {
        "version": 1,
        "id": id,
        "time": time,
        "directive": "shim",
        "fingerprint": "f",
        "method": "predicate",
        "outcome": "holds",
        "detail": "seen",
        "machine": "laptop",
    } | fields


def jsonl(records):
    return "".join(json.dumps(each) + "\n" for each in records)
