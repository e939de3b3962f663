import gzip
import io
import json
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retest.store.exchange import LONGEST_LINE, Import, write_export
from retest.store.ledger import Ledger
from tests.decisions.support import RULES, clone, jsonl, record, states, sweep

pytestmark = pytest.mark.slow

GOOD = record("a", "2025-03-01T12:00:00Z", detail="café")
TOOL = """
    [directive.no-iso]
    rule = "Avoid `tool --iso`, broken before 2.4"
    holds_while = { version = "tool --version", is = "<2.4" }
    on_host = true
"""


def merged(*exports):
    """What a new ledger exports, and holds as current, after importing these in turn."""
    with tempfile.TemporaryDirectory() as folder, closing(Ledger(Path(folder))) as ledger:
        for export in exports:
            Import(ledger).merge([("export", io.BufferedReader(io.BytesIO(export)))])
        write_export(ledger, written := io.BytesIO())
        return written.getvalue(), {id: set(each) for id, each in ledger.current().items()}


def test_an_export_carries_all_the_evidence_to_another_clone(repo, tmp_path):
    repo.commit(RULES)
    sweep(repo)
    sweep(repo.write({"clients/old.txt": None}))
    file, other = tmp_path / "evidence.jsonl", clone(repo)
    assert repo.retest("export", "-o", file, "--json").json == {"exported": 2}
    assert other.retest("import", file, "--json").json == {"imported": 2, "known": 0}
    again = other.retest("import", "-", "--json", stdin=repo.retest("export").out)
    assert again.json == {"imported": 0, "known": 2}
    assert states(other)["shim"] == states(repo)["shim"]


@settings(max_examples=25)
@given(
    st.lists(
        st.fixed_dictionaries(
            {
                "time": st.sampled_from([f"2025-03-01T1{n}:00:00+0{n // 2}:00" for n in range(3)]),
                "outcome": st.sampled_from(["holds", "lapsed", "inconclusive"]),
                "machine": st.sampled_from(["laptop", "ci"]),
            }
        ),
        max_size=8,
    ),
    st.data(),
)
def test_neither_order_nor_repeats_matter(fields, data):
    lines = [jsonl([record(f"r{n}", **each)]).encode() for n, each in enumerate(fields)]
    shuffled = data.draw(st.permutations(lines + lines[:3]))
    split = data.draw(st.integers(0, len(shuffled)))
    parts = b"".join(shuffled[:split]), b"".join(shuffled[split:])
    assert merged(*parts) == merged(b"".join(lines))
    assert merged(*parts)[0].count(b"\n") == len(lines)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_export_that_a_windows_shell_saved_reads_the_same(encoding):
    text = json.dumps(GOOD, ensure_ascii=False)
    assert merged(f"{text}\r\n\r\n".encode(encoding) * 2) == merged(text.encode())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (b'{"version": 1, "id": "torn', "damaged"),
        (b'{"version": 1, "id": "\xff"}', "not text"),
        (b"x" * LONGEST_LINE, "longer than 16 MiB"),
        ({"version": 2}, "upgrade retest"),
        ({"outcome": "fine"}, "outcome"),
        ({"time": "2025-03-01T12:00:00"}, "has no zone"),
        ({"time": "9999-12-31T23:59:59-12:00"}, "in the future"),
        ({"time": "0001-01-01T00:00:00+12:00"}, "too long ago"),
        ({"id": "a", "outcome": "lapsed"}, "record a is already known, with other content"),
        ({"machine": ""}, "`machine`"),
        ({"method": "claim"}, "`claim`"),
        ({"duration": 1e300}, "duration"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_line_is_named_and_nothing_is_imported(repo, change, cause):
    bad = change if isinstance(change, bytes) else json.dumps(GOOD | {"id": "b"} | change).encode()
    repo.write({"good": jsonl([GOOD | {"id": "c"}]), "bad": jsonl([GOOD]).encode() + bad})
    reply = repo.retest("import", "good", "bad")
    assert (reply.code, reply.err.startswith("retest: bad:2: ")) == (2, True)
    assert cause in reply.err
    with closing(Ledger(repo.root)) as ledger:
        assert list(ledger.records()) == []


def test_imported_text_is_stored_without_escapes_and_names_stay_on_one_line():
    run = {"label": "a\nb", "command": "c", "exit_code": 0, "output": "\x1b[2Jx\ny", "seconds": 0}
    hostile = GOOD | {"machine": "ci\nholds", "detail": "\x1b]0;title\x07\u202eok", "runs": [run]}
    stored = json.loads(merged(*[jsonl([hostile]).encode()] * 2)[0])
    assert (stored["machine"], stored["detail"]) == ("ci holds", "ok")
    assert (stored["runs"][0]["label"], stored["runs"][0]["output"]) == ("a b", "x\ny")


def test_mistaken_files_are_explained(repo):
    sweep(repo.write(RULES | {"evidence.gz": gzip.compress(b"{}")}))
    assert "unpack it" in repo.retest("import", "evidence.gz").err
    assert "its own records" in repo.retest("export", "-o", ".retest/evidence.db").err
    assert "no folder" in repo.retest("export", "-o", "nowhere/file").err
    assert states(repo)["shim"].status == "holding"


def test_machines_that_disagree_are_both_shown_with_their_versions(repo, tmp_path, monkeypatch):
    repo.commit({"retest.toml": TOOL})
    other = clone(repo)
    monkeypatch.setenv("RETEST_TRUST", "all")
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    for checkout, machine, version, code in ((repo, "new", "2.5", 1), (other, "old", "2.3", 0)):
        (tmp_path / "tool").write_text(f"#!/bin/sh\necho tool {version}\n")
        (tmp_path / "tool").chmod(0o755)
        assert checkout.retest("sweep", env={"RETEST_MACHINE": machine}).code == code
    repo.retest("import", "-", stdin=other.retest("export").out)

    dispute = repo.retest("show", "no-iso").words.partition("Machines disagree")[2]
    assert "new lapsed `tool --version` prints 2.5" in dispute
    assert "old holds `tool --version` prints 2.3" in dispute
    (listed,) = repo.retest("status", "--json").json["directives"]
    assert (listed["status"], listed["machines_disagree"]) == ("needs-review", True)
