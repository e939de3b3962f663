"""One machine's records keep the order in which they were made, whatever its clock did."""

import json
import subprocess
import sys
import tempfile
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from retest.model.ordering import placed_after
from retest.model.status import assess
from retest.store.ledger import Ledger
from tests.decisions.support import RULES, clone, jsonl
from tests.model.records import RULE, seen
from tests.support import Reply, Repo

pytestmark = pytest.mark.slow

FROZEN = Path(__file__).parents[1] / "formats/fixtures/1-fast-clock"
MINUTES, DAYS, YEAR = timedelta(minutes=10), timedelta(days=2), timedelta(days=400)
LAPSE, MEND = {"clients/old.txt": None}, {"clients/old.txt": ""}
SHIFTED = """
import datetime, sys
from retest.system import stamps
shift = datetime.timedelta(seconds=float(sys.argv.pop(1)))
class Clock:
    now = staticmethod(lambda zone: datetime.datetime.now(zone) + shift)
stamps.datetime = Clock
from retest.cli import main
main()
"""
wrong_clocks = pytest.mark.parametrize("shift", [MINUTES, DAYS, YEAR, -DAYS], ids=str)


def shifted(repo, shift, *arguments):
    command = [sys.executable, "-c", SHIFTED, shift.total_seconds(), "-C", repo.root, *arguments]
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert not done.stderr
    return Reply(done.returncode, done.stdout, done.stderr)


def exported(repo):
    return repo.retest("export").out.splitlines(keepends=True)


def imported(repo, *lines):
    reply = repo.retest("import", "-", stdin="".join(lines))
    assert reply.code == 0, reply.err


def in_(shift):
    return (datetime.now(UTC) + shift).isoformat()


@pytest.fixture
def project(repo):
    repo.commit(RULES)
    assert repo.retest("sweep").code == 0
    return repo


@wrong_clocks
def test_a_later_lapse_counts_here_and_wherever_it_is_imported(project, shift):
    shifted(project, shift, "sweep")
    assert project.write(LAPSE).retest("sweep").code == 1
    other, lines = clone(project), exported(project)
    for line in reversed(lines):
        imported(other, line)
    imported(other, *lines)
    assert exported(other) == lines
    assert other.statuses()["shim"] == project.statuses()["shim"] == "needs-review"
    assert shifted(other, 2 * YEAR, "status", "--json").json["directives"][0]["lapses"]


@wrong_clocks
def test_what_was_seen_under_the_wrong_clock_counts_until_the_next_result(project, shift):
    assert shifted(project.write(LAPSE), shift, "sweep").code == 1
    assert project.write(MEND).retest("sweep").code == 0
    project.write(LAPSE).retest("sweep")
    assert shifted(project.write(MEND), shift, "sweep").code == 0
    other = clone(project)
    imported(other, *reversed(exported(project)))
    assert other.statuses()["shim"] == project.statuses()["shim"] == "holding"


@wrong_clocks
def test_a_confirmation_under_the_wrong_clock_answers_only_its_own_lapse(project, shift):
    project.write(LAPSE).retest("sweep")
    shifted(project, shift, "confirm", "shim", "--note", "still wanted")
    assert (project.retest("sweep").code, project.statuses()["shim"]) == (0, "kept")
    project.write(MEND).retest("sweep")
    assert project.write(LAPSE).retest("sweep").code == 1


def test_a_confirmation_answers_a_lapse_that_follows_a_fast_sweep(project):
    shifted(project, DAYS, "sweep")
    project.write(LAPSE).retest("sweep")
    project.retest("confirm", "shim", "--note", "still wanted")
    assert (project.retest("sweep").code, project.statuses()["shim"]) == (0, "kept")


def test_decisions_keep_their_order(project):
    shifted(project, DAYS, "withdraw", "shim", "--note", "first")
    project.retest("reinstate", "shim", "--note", "second")
    project.retest("confirm", "shim", "--note", "third")
    story = project.retest("show", "shim", "--json").json
    assert [each["note"] for each in story["decisions"]] == ["first", "second", "third"]
    assert story["directive"]["standing"] == "confirmed"


def test_the_times_shown_are_the_clocks_own(project):
    shifted(project, DAYS, "sweep")
    assert "by a clock that was ahead" in project.retest("status").words
    before = in_(timedelta())
    project.write(LAPSE).retest("sweep")
    shim = project.retest("show", "shim", "--json").json["directive"]
    assert before < shim["last_tested"] == shim["lapses"][0]["since"] < in_(timedelta(seconds=1))
    assert project.statuses("--as-of", before)["shim"] == "holding"
    assert project.statuses("--as-of", in_(timedelta()))["shim"] == "needs-review"


def test_a_rule_does_not_sleep_until_the_future(repo):
    entry = '[directive.{0}]\nrule = "Keep {0}."\nholds_while = {{ exists = "retest.toml" }}\n'
    repo.commit({"retest.toml": entry.format("a") + entry.format("b")})
    shifted(repo, YEAR, "run", "a")
    shifted(repo, -MINUTES, "run", "b")
    picks = repo.retest("sweep", "--dry-run", "--policy", "round-robin", "--json").json["picks"]
    assert picks[0]["directive"] == "a"


def test_sweeps_after_a_fast_one_are_not_taken_to_have_stopped(repo):
    repo.commit(RULES)
    for days in (-13, -12, -11, -10, 400, 0):
        shifted(repo, timedelta(days=days), "sweep")
    assert repo.retest("status", "--json").json["sweeps_overdue"] is None


@pytest.mark.parametrize("field", ["time", "placed"])
def test_a_forged_date_hides_no_later_lapse_from_here_or_elsewhere(project, field):
    true = json.loads(exported(project)[0])
    forged = [
        true | {"id": "x", "outcome": "lapsed", "time": in_(timedelta()), field: in_(YEAR)},
        true | {"id": "y", "time": in_(timedelta()), field: in_(2 * YEAR)},
    ]
    witness, bystander = clone(project, "witness"), clone(project, "bystander")
    for victim in (project, bystander):
        imported(victim, jsonl(forged))
    assert project.write(LAPSE).retest("sweep").code == 1
    assert witness.write(LAPSE).retest("sweep").code == 1
    imported(bystander, *exported(witness))
    assert bystander.statuses()["shim"] == "needs-review"
    assert bystander.retest("sweep").code == 0


@pytest.mark.parametrize("placed", ["9999-12-31T23:59:59.999999Z", "2030-01-01T00:00:00", 2**63])
def test_a_place_that_nothing_could_follow_is_refused(project, placed):
    forged = json.loads(exported(project)[0]) | {"id": "x", "placed": placed}
    assert project.retest("import", "-", stdin=jsonl([forged])).code == 2


def test_a_record_is_the_same_after_an_older_release_has_passed_it_on(project):
    shifted(project, MINUTES, "sweep")
    project.write(LAPSE).retest("sweep")
    records = list(map(json.loads, exported(project)))
    assert records[-1].pop("placed")
    imported(project, jsonl(records))
    assert project.statuses()["shim"] == "needs-review"


@given(st.lists(st.tuples(st.integers(0, 4), st.sampled_from(["holds", "lapsed"])), min_size=1))
def test_the_last_result_decides_under_any_clock(results):
    with tempfile.TemporaryDirectory() as folder, closing(Ledger(Path(folder))) as ledger:
        made = []
        for record in (seen(*result) for result in results):
            place = placed_after([ledger.last_place(RULE.id)], record.time)
            made.append(replace(record, placed=place))
            ledger.append(made[-1])
        assert ledger.history(RULE.id) == made
        status = assess(RULE, ledger.current()[RULE.id], []).status
    assert status == {"holds": "holding", "lapsed": "needs-review"}[results[-1][1]]


@pytest.mark.parametrize(("machine", "day"), [("renamed", 3), ("laptop", 3), ("laptop", 30)])
def test_a_ledger_of_the_first_release_gets_its_order_back(repo, monkeypatch, machine, day):
    """It swept on March 1, then under a clock that said March 4, then on March 2."""
    monkeypatch.setenv("RETEST_MACHINE", machine)
    rules = {"retest.toml": (FROZEN / "entries.toml").read_bytes()}
    repo.write(rules | {".retest/evidence.db": (FROZEN / "evidence.db").read_bytes()})
    shift = datetime(2026, 3, day, tzinfo=UTC) - datetime.now(UTC)
    listed = shifted(repo, shift, "status", "--json").json["directives"]
    right = {"shim": "needs-review", "mended": "holding"}
    assert {each["id"]: each["status"] for each in listed} == right

    frozen = (FROZEN / "export.jsonl").read_text()
    records = {record["id"]: record for record in map(json.loads, exported(repo))}
    for was in map(json.loads, frozen.splitlines()):
        assert was.items() <= records.pop(was["id"]).items()
    assert not records
    imported(repo, frozen)
    other = Repo(repo.root.with_name("other")).write(rules)
    imported(other, *exported(repo))
    assert other.statuses() == right


def test_an_old_export_that_the_first_release_imported_late_stays_old(project):
    project.write(LAPSE).retest("sweep")
    old = json.loads(exported(project)[0]) | {"id": "x", "time": in_(-DAYS)}
    imported(project, jsonl([old]))
    with closing(Ledger(project.root)) as ledger:
        ledger.open().execute("DROP TABLE misdated")  # which leaves it as that release would
    assert project.statuses()["shim"] == "needs-review"


def test_a_ledger_of_the_first_release_opens_in_a_read_only_folder(repo, monkeypatch):
    repo.write({".retest/evidence.db": (FROZEN / "evidence.db").read_bytes()})
    monkeypatch.setattr("os.access", lambda *_: False)  # root may write anywhere
    with closing(Ledger(repo.root)) as ledger:
        assert len(list(ledger.back_from(datetime.now(UTC)))) == 6
        assert ledger.known_checks() == []
    assert (repo.root / ".retest/evidence.db").read_bytes() == (FROZEN / "evidence.db").read_bytes()
