"""Each job is one call on plain values, which another process can make."""

import multiprocessing
import pickle
import re
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor

import pytest

from retest.model.decision import Action
from retest.model.errors import RetestError
from retest.operations.add import add
from retest.operations.audit import audit
from retest.operations.census import census
from retest.operations.decide import decide
from retest.operations.doctor import doctor
from retest.operations.exchange import ImportResult, export_evidence, import_evidence
from retest.operations.job import Location
from retest.operations.prove import prove
from retest.operations.run import NothingToRun, run
from retest.operations.status import show, status
from retest.operations.suggest import suggest
from retest.operations.sweep import SweepOptions, dry_run, sweep
from retest.operations.trust import trust
from retest.operations.tune import tune
from retest.operations.when import when
from retest.reports.writing import write_report
from tests.loop.entries import declare

FILES = {
    "AGENTS.md": "- Always run `make lint` first.\n- Use pnpm, never npm.\n",
    "Makefile": "test:\n\ttrue\n",
    "pnpm-lock.yaml": "",
}
HOLDS = {"holds_while": {"exists": "Makefile"}}
ON_HOST = {"holds_while": "test -e Makefile", "on_host": True, "lapses_after": "rm Makefile"}


@pytest.fixture
def location(repo):
    declare(repo, fine=HOLDS, gone={"holds_while": {"missing": "Makefile"}}, host=ON_HOST, bare={})
    repo.commit(FILES)
    return Location.around(repo.root)


@pytest.fixture
def in_worker(monkeypatch):
    monkeypatch.setenv("RETEST_BACKEND", "none")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        yield lambda job, *values, **named: pool.submit(job, *values, **named).result()


def test_a_worker_sweeps_and_audits(location, in_worker):
    planned = in_worker(dry_run, location, SweepOptions(seed=1))
    swept = in_worker(sweep, location, SweepOptions(seed=1))
    tested = {each.directive: each.outcome for each in swept.results if not each.claim}
    assert list(tested) == [pick.directive.id for pick in planned.picks]
    assert (tested["fine"], tested["gone"], tested["host"]) == ("holds", "lapsed", "inconclusive")
    assert (swept.exit_code, swept.states) == (1, status(location).states)

    audited = in_worker(audit, location)
    assert audited == audit(location)
    assert (audited.exit_code, [f.claim for f in audited.findings if f.fails]) == (1, ["make lint"])


@pytest.mark.slow
def test_a_worker_does_every_other_job(location, in_worker):
    assert in_worker(run, location, ["gone"]).exit_code == 1
    assert in_worker(prove, location, ["host"]).results[0].proof
    assert in_worker(status, location) == status(location)
    assert [record.by_name for record in in_worker(show, location, "gone").history] == [True]
    assert in_worker(when, location, "gone").dating.answer == "never-held"
    assert in_worker(decide, location, Action.CONFIRM, "gone", "Needed.").state.status == "kept"
    assert in_worker(add, location, "new", {"rule": "Keep it."} | HOLDS).state.status == "holding"
    assert any("pnpm" in each.id for each in in_worker(suggest, location).suggestions)
    assert [(each.name, each.refusal) for each in in_worker(trust, location, ["host"])] == [
        ("host", None)
    ]
    assert in_worker(tune, location, 7).basis.is_thin
    assert in_worker(doctor, location).exit_code == 3


def test_a_worker_counts_reports_and_carries_evidence(location, in_worker, tmp_path):
    run(location, ["fine", "gone"])
    counts = in_worker(census, location).counts
    assert (counts.tested, [each.directive for each in counts.lapses]) == (2, ["gone"])

    page = tmp_path / "report.html"
    written = in_worker(write_report, location, "html", page)
    assert (written.census, written.document) == (counts, page.read_bytes())
    assert b"Rule gone." in written.document

    exported, elsewhere = tmp_path / "evidence.jsonl", tmp_path / "elsewhere"
    elsewhere.mkdir()
    assert in_worker(export_evidence, location, exported) == 2
    merged = in_worker(import_evidence, Location(elsewhere), [str(exported)] * 2)
    assert merged == ImportResult(added=2, known=2)


@pytest.mark.parametrize("timeout", [{}, {"timeout": "5m"}, {"timeout": "1s"}], ids=str)
def test_a_rule_keeps_its_fingerprint_on_the_way_to_another_process(repo, timeout):
    keys = {"holds_while": {"exists": "a"}, "violation": {"obey": "true", "violate": "false"}}
    (state,) = status(Location(declare(repo, it=keys | timeout).root)).states
    check = state.directive.check
    assert pickle.loads(pickle.dumps(check)).fingerprinted() == check.fingerprinted()


def test_errors_come_back_from_a_worker_whole(location, in_worker):
    with pytest.raises(RetestError, match="no rule has the id"):
        in_worker(run, location, ["absent"])
    with pytest.raises(NothingToRun, match=r"^nothing was run for bare$") as raised:
        in_worker(run, Location(location.root, for_agent=True), ["bare"])
    assert raised.value.state.directive.id == "bare"


def test_a_fault_in_the_configuration_is_told_before_the_error_that_it_explains(repo):
    lines = repo.write({"retest.toml": "[directive.a\n"}).retest("run", "b").err.splitlines()
    assert [line.partition(":")[0] for line in lines] == ["error", "retest"]


@pytest.mark.parametrize(
    "command", [["-v", "sweep"], ["sweep", "--verbose"], ["-v", "sweep", "-v"]]
)
def test_verbose_logs_each_step_once_on_stderr(repo, location, command):
    reply = repo.retest(*command, "--json", env={"RETEST_TRUST": "all"})
    assert reply.json["evidence"]
    assert all(re.match(r"\[ *\d+\.\d{3}s\] ", line) for line in reply.err.splitlines())
    assert "git rev-parse" in reply.err
    for words in (
        "picking took",
        "not testing bare: it has no check",
        "testing gone by predicate: never tested",
        "host, probe: `test -e Makefile` took",
    ):
        assert reply.err.count(words) == 1


def test_the_log_is_masked_and_has_no_escapes(repo):
    token = "ghp_" + "a" * 36
    declare(repo, a={"holds_while": ": hunter2-planted \x1b[2J\n:", "on_host": True})
    repo.write({"AGENTS.md": "Hello.\n"})
    with (repo.root / "retest.toml").open("a") as file:
        file.write(f'[directive.b]\nrule = "Rule b."\nsource = "{token}\\u001b[2J.md"\n')
    env = {"RETEST_TRUST": "all", "MY_TOKEN": "hunter2-planted"}
    log = repo.retest("-v", "sweep", "--json", env=env).err
    assert ("`: [masked] :`" in log, "its source, [masked]" in log) == (True, True)
    assert not re.search(f"hunter2|{token}|\x1b", log)


def test_nothing_is_logged_unless_it_is_asked_for(repo, location):
    assert repo.retest("sweep").err == ""
    script = "import retest, sys; retest.run('fine', directory=sys.argv[1])"
    done = subprocess.run([sys.executable, "-c", script, repo.root], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
