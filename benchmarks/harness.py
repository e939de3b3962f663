"""What the benchmarks share: timing, and the row that each result is printed as."""

import os
import resource
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

RETEST = str(Path(sys.executable).with_name("retest"))


@dataclass
class Row:
    work: str
    measured: float
    bar: float
    unit: str = "x"
    note: str = ""

    @property
    def met(self):
        return self.measured <= self.bar


def empty_the_cache():
    """So that the next command works everything out."""
    shutil.rmtree(os.environ["XDG_CACHE_HOME"], ignore_errors=True)


def wall_seconds(command, *, exits=(0,), **options):
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, **options)
    elapsed = time.perf_counter() - start
    if done.returncode not in exits:
        sys.exit(f"{command} exited {done.returncode}:\n{(done.stdout + done.stderr)[-2000:]}")
    return elapsed


def cpu_seconds(command, **options):
    """User and system time of the command and its children."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    wall_seconds(command, **options)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def ratio(work, ours, baseline, *, bar, rounds=5):
    """Compare the medians of two timed functions, taking turns so that load affects both."""
    ours(), baseline()  # warm the caches
    times = [(ours(), baseline()) for _ in range(rounds)]
    our_time, base_time = map(statistics.median, zip(*times, strict=True))
    return Row(work, our_time / base_time, bar, note=f"{our_time:.3f} s against {base_time:.3f} s")


def make_repository(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid"]
    for command in (["init"], ["add", "--all"], ["-c", "gc.auto=0", "commit", "-m", "files"]):
        subprocess.run(["git", *identity, *command], cwd=root, check=True, capture_output=True)
    return root
