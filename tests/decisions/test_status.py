import subprocess
import sys
import tempfile
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retest.model.directive import Directive, Kind
from retest.model.evidence import Evidence, Outcome
from retest.model.status import assess_past
from retest.operations.overdue import overdue
from retest.store.ledger import Ledger
from tests.decisions.support import RULES, decide, id_of, jsonl, load, logged, record, states


def remember(repo, *records):
    fingerprint = states(repo)["shim"].directive.fingerprint
    lines = jsonl(each | {"fingerprint": fingerprint} for each in records)
    assert repo.retest("import", "-", stdin=lines).code == 0


def nights(days_ago, **fields):
    times = (datetime.now(UTC) - timedelta(days=days) for days in days_ago)
    return [record(time.isoformat(), time.isoformat(), **fields) for time in times]


def test_silence_is_not_evidence(repo):
    reply = repo.write(RULES).retest("status")
    assert "Never tested (1) shim" in reply.words
    assert "holding" not in reply.words.lower()
    assert "Silence is not evidence" in repo.retest("show", "shim").words
    assert not (repo.root / ".retest").exists()


@pytest.mark.docker
def test_a_rule_whose_own_command_is_broken_never_holds(repo):
    repo.write(
        {
            "build.sh": 'echo "unknown flag: $1" >&2; exit 1\n',
            "retest.toml": """
                [directive.safe]
                rule = "Always build with `--safe`."
                violation = { obey = "sh build.sh --safe", violate = "sh build.sh" }
            """,
        }
    )
    assert repo.retest("sweep").code == 3
    assert repo.statuses() == {"safe": "inconclusive"}
    assert "obeying the rule fails here too" in repo.retest("status").words


def test_as_of_tells_what_was_believed_then_though_the_check_has_been_edited(repo):
    repo.write(RULES)
    lapse = record("b", "2025-03-03T12:00:00Z", outcome="lapsed")
    remember(repo, record("a", "2025-03-01T12:00:00Z"), lapse)
    decide(repo, "withdraw", "shim")
    decide(repo, "reinstate", "shim")
    times = ("2025-03-05T12:00:00Z", "2025-03-07T12:00:00Z")
    lines = jsonl(line | {"time": time} for line, time in zip(logged(repo), times, strict=True))
    repo.write({".retest/decisions.jsonl": lines})
    repo.write({"retest.toml": RULES["retest.toml"].replace("old.txt", "new.txt")})
    believed = {
        "2025-03-01T11:00Z": "untested",
        "2025-03-02": "holding",
        "2025-03-04": "needs-review",
        "2025-03-06": None,
        "2025-03-08": "needs-review",
    }
    assert {date: repo.statuses("--as-of", date).get("shim") for date in believed} == believed


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(st.integers(1, 6), st.sampled_from(Outcome), st.sampled_from(["f", "g"])),
        max_size=12,
    ),
    st.integers(1, 6),
)
def test_the_few_records_read_for_a_past_time_give_what_all_of_them_would(seen, day):
    lines = [
        record(str(n), f"2025-03-0{when}T00:00:00Z", outcome=outcome, fingerprint=fingerprint)
        for n, (when, outcome, fingerprint) in enumerate(seen)
    ]
    records, as_of = msgspec.convert(lines, list[Evidence]), datetime(2025, 3, day, tzinfo=UTC)
    with tempfile.TemporaryDirectory() as folder, closing(Ledger(Path(folder))) as ledger:
        ledger.merge(records)
        few = ledger.current(as_of).get("shim", [])
    rule = Directive(id="shim", rule="Keep it.", kind=Kind.CHECKABLE)
    everything = [each for each in records if each.time <= as_of]
    assert assess_past(rule, few, []) == assess_past(rule, everything, [])


def test_a_date_means_the_end_of_that_day_here(repo):
    remember(repo.write(RULES), record("a", "2025-03-01T23:30:00Z"))
    for zone, status in (("UTC0", "holding"), ("JST-9", "untested")):
        reply = repo.retest("status", "--as-of", "2025-03-01", "--json", env={"TZ": zone})
        assert reply.json["directives"][0]["status"] == status


@pytest.mark.parametrize("date", ["01/02/2025", "2025-13-01", "0001-01-01T00:00+05:00", ""])
def test_what_is_not_a_date_is_refused(repo, date):
    reply = repo.retest("status", "--as-of", date)
    assert (reply.code, "write it like 2026-03-31" in reply.words) == (2, True)


def test_filters_narrow_the_list_and_what_they_hide_is_counted(repo):
    push, short = (id_of(repo.write(RULES), words) for words in ("force-push", "short"))
    decide(repo, "withdraw", short)
    assert set(repo.statuses("--status", "untested", "--status", "unverifiable")) == {"shim", push}
    assert set(repo.statuses("--kind", "preference", "--all")) == {short}
    words = repo.retest("status", "--status", "untested", "--kind", "irreversible").words
    assert "The filters leave out 2 of them. 1 other rule withdrawn or superseded" in words


@pytest.mark.parametrize(
    ("records", "late"),
    [
        (nights(range(1, 9)), False),
        (nights([3, 4, 5, 6, 7, 10, 11]), False),  # Monday, with sweeps on weekdays
        (nights(range(5, 12)), True),
        (nights(range(12, 60, 7)), False),
        (nights(range(20, 60, 7)), True),
        (nights(5 + hours / 24 for hours in range(100)), True),
        (nights(30 + minutes / 1440 for minutes in range(0, 300, 10)), False),  # one afternoon
        (nights(range(5, 12)) + nights([0], picked="asked for by name"), True),
        (nights(range(5, 12), picked="asked for by name"), False),
    ],
)
def test_sweeps_are_overdue_by_their_usual_interval(repo, records, late):
    remember(repo.write(RULES), *records)
    with load(repo) as project:
        assert bool(overdue(project.ledger, project.states(), datetime.now(UTC))) == late


def test_status_warns_of_stopped_sweeps_unless_they_would_record_nothing(repo):
    remember(repo.write(RULES), *nights(range(5, 12)))
    assert "Sweeps seem to have stopped: they came daily" in repo.retest("status").words
    assert repo.retest("status", "--json").json["sweeps_overdue"]["last_sweep"]
    decide(repo, "withdraw", "shim")
    assert repo.retest("status", "--json").json["sweeps_overdue"] is None


def test_status_imports_nothing_heavy(repo):
    command = [sys.executable, "-X", "importtime", "-m", "retest", "-C", repo.write(RULES).root]
    timings = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in timings.splitlines()}
    assert "retest.operations.overdue" in imported
    assert not imported & {
        "numpy",
        "docker",
        "tomlkit",
        "retest.checks.runner",
        "retest.operations.sweep",
    }
