"""`status` and `audit` when nothing has changed, against a project with one rule.

Set RETEST_BENCH_PROJECT to a clone, such as PrefectHQ/prefect's. Without it, one is made up.
"""

import os

from benchmarks.derived import RULES, project
from benchmarks.harness import RETEST, make_repository, ratio, wall_seconds


def measure(scratch):
    small = make_repository(scratch / "small", {"AGENTS.md": "- Always be kind to reviewers.\n"})
    large = os.environ.get("RETEST_BENCH_PROJECT") or project(
        scratch / "large", 5000, 80 * len(RULES)
    )
    for command, bar in (("status", 2.5), ("audit", 4)):
        yield ratio(
            f"{command} on {os.path.basename(large)} with nothing changed, against one rule",
            lambda command=command: wall_seconds([RETEST, "-C", large, command], exits=(0, 1)),
            lambda: wall_seconds([RETEST, "-C", small, "status"]),
            bar=bar,
            rounds=11,
        )
