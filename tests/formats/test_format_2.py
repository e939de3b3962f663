"""Amendments that retest really wrote. Every later version must undo them: never edit them."""

from pathlib import Path

from tests.decisions.support import decide, load, read, states

FROZEN = Path(__file__).parent / "fixtures/2"
FILES = {"AGENTS.md": "rules", "retest.toml": "entries"}


def frozen(name):
    return (FROZEN / name).read_bytes()


def test_amendments_are_read_and_undone(repo):
    repo.write({path: frozen(f"{name}.txt") for path, name in FILES.items()})
    repo.write({".retest/decisions.jsonl": frozen("decisions.jsonl")})
    with load(repo) as project:
        assert project.problems == []
        decisions = project.decisions
    found = states(repo)
    assert [each.amendment.fingerprints[1] for each in decisions] == [
        found[each.directive].directive.fingerprint for each in decisions
    ]
    assert [bool(each.along_with) for each in decisions] == [False, True, False]
    for id in ("never-force-push-main-e135", "locales"):
        decide(repo, "reinstate", id)
    for path, name in FILES.items():
        assert read(repo, path) == frozen(f"{name}-before.txt")
