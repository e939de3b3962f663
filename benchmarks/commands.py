"""`--help` against a bare interpreter, and `status` on a small ledger against a huge one."""

import os
import subprocess
import sys
from datetime import timedelta

from benchmarks.harness import RETEST, Row, make_repository, ratio, wall_seconds
from retest.model.evidence import Evidence, Method, Outcome, Run
from retest.operations.project import Project
from retest.system.stamps import new_id, now

RULES = 1000
ENTRY = '[directive.rule-{0}]\nrule = "Rule {0}."\nholds_while = "grep -q {0} data"\n'


def measure(scratch):
    yield ratio(
        "retest --help, against python -c pass",
        lambda: wall_seconds([RETEST, "--help"]),
        lambda: wall_seconds([sys.executable, "-c", "pass"]),
        bar=5,
        rounds=31,
    )
    small, huge = (_status_after(scratch / str(sweeps), sweeps) for sweeps in (1, 1000))
    yield ratio(
        "status with 1,000,000 records, against 1,000",
        lambda: wall_seconds(huge),
        lambda: wall_seconds(small),
        bar=2,
    )
    yield Row("status with 1,000,000 records, peak memory", _peak_megabytes(huge), 150, " MB")


def _status_after(root, sweeps):
    make_repository(root, {"retest.toml": "".join(map(ENTRY.format, range(RULES)))})
    with Project(root) as project:
        project.ledger.merge(daily_records(project.directives, sweeps))
    return [RETEST, "-C", root, "status"]


def daily_records(directives, sweeps):
    """Daily sweeps in which each rule now and then lapses, or can't be tested."""
    outcomes = [Outcome.HOLDS] * 45 + [Outcome.LAPSED] * 4 + [Outcome.INCONCLUSIVE]
    rules = [(directive.id, directive.fingerprint) for directive in directives]
    run = Run(label="probe", command="grep -q 0 data", exit_code=0, output="", seconds=0.002)
    for day in range(sweeps):
        for number, (id, fingerprint) in enumerate(rules):
            yield Evidence(
                id=new_id(),
                time=now() - timedelta(days=sweeps - day - 1),
                directive=id,
                fingerprint=fingerprint,
                method=Method.PREDICATE,
                outcome=outcomes[(day + number) % len(outcomes)],
                detail="`grep -q 0 data` exits 0",
                machine="benchmark",
                runs=(run,),
            )


def _peak_megabytes(command):
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    return os.wait4(process.pid, 0)[2].ru_maxrss * 1024 / 1e6
