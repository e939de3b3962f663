"""What the sandbox adds to a whole `retest sweep`, in Docker."""

import json
import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import RETEST, Row, make_repository, ratio, wall_seconds
from retest.operations.sweep.dispatch import usable_cores

PREDICATES = 2000
CORES = usable_cores()
VIOLATIONS = 20
VIOLATION = 'violation = { obey = "true", violate = "echo harm; false", harm = "harm" }'
ENVIRONMENT = os.environ | {"RETEST_BACKEND": "docker"}


def measure(scratch: Path) -> Iterator[Row]:
    yield _predicates(scratch / "predicates")
    yield _violations(scratch / "violations")
    yield _large_project(scratch)


def _predicates(root):
    commands = [f"grep -q word{number}x words.txt" for number in range(PREDICATES)]
    words = "".join(f"word{number}x\n" for number in range(PREDICATES))
    _project(root, [f'holds_while = "{command}"' for command in commands], {"words.txt": words})
    listed = "\0".join(commands).encode()
    xargs = ["xargs", "-0", "-n1", f"-P{CORES}", "sh", "-c"]
    return ratio(
        f"sweep of {PREDICATES:,} predicates, against xargs -P{CORES} sh -c",
        lambda: _sweep(root),
        lambda: wall_seconds(xargs, input=listed, cwd=root),
        bar=1.5,
    )


def _violations(root):
    _project(root, [VIOLATION] * VIOLATIONS, {})
    swept = subprocess.check_output([RETEST, "sweep", "--json"], cwd=root, env=ENVIRONMENT)
    arms = sum(len(record["runs"]) for record in json.loads(swept)["evidence"])
    mirror = ["docker", "images", "--format={{.ID}}", "retest-mirror"]
    image = subprocess.check_output(mirror, text=True).split()[0]
    bare = ["docker", "run", "--rm", "--volume=/usr:/usr:ro", image, "/bin/sh", "-c", "true"]
    return ratio(
        f"sweep of {VIOLATIONS} violations, against {arms} of docker run --rm",
        lambda: _sweep(root),
        lambda: sum(wall_seconds(bare) for _ in range(arms)),
        bar=1.3,
        rounds=3,
    )


def _large_project(scratch):
    def with_files(count):
        files = {f"src/{number // 100}/{number}.py": f"x = {number}\n" for number in range(count)}
        return _project(scratch / f"files-{count}", [VIOLATION], files)

    large, small = with_files(50_000), with_files(100)
    return ratio(
        "one violation in 50,000 files, against 100",
        lambda: _sweep(large),
        lambda: _sweep(small),
        bar=1.5,
    )


def _project(root, checks, files):
    entries = (
        f'[directive.rule-{number}]\nrule = "Keep to rule {number}."\n{check}\n'
        for number, check in enumerate(checks)
    )
    return make_repository(root, files | {"retest.toml": "\n".join(entries)})


def _sweep(root):
    """Only exit 0 is accepted, which with no earlier evidence means that every rule held."""
    shutil.rmtree(root / ".retest", ignore_errors=True)
    return wall_seconds([RETEST, "sweep"], cwd=root, env=ENVIRONMENT)
