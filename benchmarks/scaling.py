"""Whether a sweep's time grows faster than the project: each size against a tenth of it."""

import os
import shutil

from benchmarks.harness import RETEST, empty_the_cache, make_repository, ratio, wall_seconds

ENTRIES = 10_000
INSTRUCTION_FILES = 2000
ENVIRONMENT = os.environ | {"RETEST_BACKEND": "docker"}


def measure(scratch):
    for work, files, count in (
        ("entries that probe files", file_probes, ENTRIES),
        ("entries that run commands", commands, ENTRIES),
        ("entries that quote an instruction file", quoting_entries, ENTRIES),
        ("instruction files", instruction_files, INSTRUCTION_FILES),
    ):
        large, small = (
            make_repository(scratch / f"{files.__name__}-{size}", files(size))
            for size in (count, count // 10)
        )
        yield _compared(f"sweep of {count:,} {work}, against a tenth as many", large, small)


def file_probes(count):
    probes = ('{{ exists = "src/{0}.txt" }}', '{{ file = "src/{0}.txt", matches = "word" }}')
    checks = (f"holds_while = {probes[n % 2].format(n)}" for n in range(count))
    return _entries(checks) | {f"src/{n}.txt": "word\n" for n in range(count)}


def commands(count):
    return _entries(f'holds_while = "test -s data # {n}"' for n in range(count)) | {"data": "x"}


def quoting_entries(count):
    """Every other one leaves its `source` to be found."""
    keys = ('source = "AGENTS.md"\n', "")
    checks = (f'{keys[n % 2]}holds_while = {{ exists = "AGENTS.md" }}' for n in range(count))
    rules = "".join(f"- {_rule(n)}\n" for n in range(count))
    return _entries(checks) | {"AGENTS.md": rules}


def instruction_files(count):
    """Each has a rule with a derived check, a claim, and an entry."""
    files = _entries(f'holds_while = {{ exists = "p{n}/main.py" }}' for n in range(count))
    for n in range(count):
        rules = (_rule(n), "Use pnpm, never npm.", f"Always start from `p{n}/main.py`.")
        files[f"p{n}/AGENTS.md"] = "".join(f"- {rule}\n" for rule in rules)
        files |= {f"p{n}/main.py": "", f"p{n}/package.json": "{}", f"p{n}/pnpm-lock.yaml": ""}
    return files


def _rule(number):
    return f"Always keep to rule {number} here."


def _entries(checks):
    tables = (
        f'[directive.rule-{n}]\nrule = "{_rule(n)}"\n{check}\n' for n, check in enumerate(checks)
    )
    return {"retest.toml": "".join(tables)}


def _compared(work, large, small):
    return ratio(work, lambda: _sweep(large), lambda: _sweep(small), bar=10, rounds=3)


def _sweep(root):
    """Only exit 0 is accepted, which with no earlier evidence means that every rule held."""
    shutil.rmtree(root / ".retest", ignore_errors=True)
    empty_the_cache()
    return wall_seconds([RETEST, "sweep"], cwd=root, env=ENVIRONMENT)
