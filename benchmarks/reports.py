"""The HTML report of 1,000 rules, after ten sweeps and after a year of them."""

from benchmarks.commands import ENTRY, RULES, daily_records
from benchmarks.harness import RETEST, Row, cpu_seconds, make_repository, ratio
from retest.operations.project import Project


def measure(scratch):
    young, old = (_project(scratch / str(sweeps), sweeps) for sweeps in (10, 365))
    yield ratio(
        "report of 365,000 records, against exporting them",
        lambda: cpu_seconds([RETEST, "-C", old, "report", "-o", "report.html"]),
        lambda: cpu_seconds([RETEST, "-C", old, "export", "-o", "evidence.jsonl"]),
        bar=2,
        rounds=3,
    )
    cpu_seconds([RETEST, "-C", young, "report", "-o", "report.html"])
    small, large = ((root / "report.html").stat().st_size / 1e6 for root in (young, old))
    note = f"{large:.1f} MB against {small:.1f} MB"
    yield Row("page size after 365 sweeps, against 10", large / small, 2, note=note)


def _project(root, sweeps):
    make_repository(root, {"retest.toml": "".join(map(ENTRY.format, range(RULES)))})
    with Project(root) as project:
        project.ledger.merge(daily_records(project.directives, sweeps))
    return root
