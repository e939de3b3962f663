"""Files that retest really wrote, in format 1. Every later version must open them: never edit them.

The statuses also pin how fingerprints and ids are made, and reinstating pins the marks of lines.
"""

import json
from pathlib import Path

import msgspec
import pytest

from retest.store.trust import Grant, Trust
from tests.decisions.support import decide, load, read, states

FROZEN = Path(__file__).parent / "fixtures/1"
STATES = {
    "shim": ("kept", "confirmed"),
    "migrate-first": ("holding", "unconfirmed"),
    "prices": ("inconclusive", "unconfirmed"),
    "stamp-iso": ("needs-review", "unconfirmed"),
    "every-probe": ("holding", "unconfirmed"),
    "run-make-lint-before-5bc6": ("kept", "confirmed"),
    "never-force-push-main-e135": ("unverifiable", "unconfirmed"),
    "prefer-short-commit-21f1": ("preference", "superseded"),
    "prefer-one-line-commit-6329": ("preference", "unconfirmed"),
    "never-write-c-new-cafes-d8d9": ("preference", "withdrawn"),
    "use-pnpm-never-npm-9645": ("holding", "withdrawn"),
    "run-tests-venv-3463": ("no-check", "withdrawn"),
}


def frozen(name):
    return (FROZEN / name).read_bytes()


def assert_same(values, name):
    """Each frozen field is read as it was written. Later versions may have added others."""
    lines = [json.loads(line) for line in frozen(name).splitlines()]
    read = [{"version": 1} | json.loads(msgspec.json.encode(value)) for value in values]
    assert len(read) == len(lines) > 0
    assert [only(*pair) for pair in zip(read, lines, strict=True)] == lines


def only(value, like):
    if isinstance(like, dict):
        return {key: only(value[key], inner) for key, inner in like.items()}
    if isinstance(like, list):
        return [only(*pair) for pair in zip(value, like, strict=True)]
    return value


@pytest.fixture(params=["ledger", "export"])
def project(repo, request):
    files = {"AGENTS.md": "rules.txt", "retest.toml": "entries.toml"}
    files[".retest/decisions.jsonl"] = "decisions.jsonl"
    repo.write({path: frozen(name) for path, name in files.items()} | {"memory/MEMORY.md": b""})
    if request.param == "ledger":
        repo.write({".retest/evidence.db": frozen("evidence.db")})
    else:
        assert repo.retest("import", FROZEN / "export.jsonl").code == 0
    return repo


def test_every_record_and_decision_is_read_whole(project):
    with load(project) as loaded:
        assert loaded.problems == []
        assert_same(loaded.ledger.records(), "export.jsonl")
        assert_same(loaded.decisions, "decisions.jsonl")


def test_the_statuses_are_the_same(project):
    found = states(project)
    assert {id: (state.status, state.standing) for id, state in found.items()} == STATES
    assert found["migrate-first"].seen_to_fail
    assert {result.machine for result in found["stamp-iso"].disputed} == {"laptop", "ci"}


def test_a_confirmation_from_a_machine_where_it_held_answers_the_other(project):
    state = states(project.write({".retest/decisions.jsonl": frozen("held-on.jsonl")}))["stamp-iso"]
    assert_same(state.decisions, "held-on.jsonl")
    assert state.status == "kept"


def test_the_ledger_takes_new_evidence(project):
    assert project.write({"clients/new.txt": ""}).retest("run", "shim").code == 0
    assert states(project)["shim"].status == "holding"


def test_withdrawn_text_comes_back(project):
    project.write({"AGENTS.md": b"Intro.\r\n\r\n" + frozen("rules.txt")})
    for id, (_, standing) in STATES.items():
        if standing == "withdrawn":
            decide(project, "reinstate", id)
    assert read(project) == b"Intro.\r\n\r\n" + frozen("rules-before.txt")
    assert read(project, "memory/MEMORY.md") == b"- [Venv](venv.md) - use the venv\n"
    assert read(project, "memory/venv.md").endswith(b"---\n\nAlways run the tests in the venv.\n")


def test_trust_grants_still_stand(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    file = tmp_path / "retest/trust/4459d5255f8eede93d8ba0bcf06d7146.json"
    file.parent.mkdir(parents=True)
    file.write_bytes(frozen("trust.json"))
    trust = Trust(Path("/project"))
    assert trust.allows_file("/notes/CLAUDE.md")
    assert trust.grant_for("directive:gpu") == Grant("0123456789abcdef" * 2, "fedcba9876543210" * 2)


def test_a_record_with_only_the_words_for_it_is_known_to_be_by_name(project):
    with load(project) as loaded:
        by_name = {record.picked for record in loaded.ledger.records() if record.by_name}
    assert by_name == {"asked for by name"}
