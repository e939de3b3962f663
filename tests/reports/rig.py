"""Projects with a past, and the outside programs that judge what retest writes."""

import os
import shutil
from datetime import UTC, datetime, timedelta

import pytest

from retest.model.evidence import Evidence, Method, Outcome, Run
from retest.operations.project import Project
from retest.system.stamps import new_id

IN_CI = os.environ.get("CI") == "true"  # read now, since each test runs without it

HOSTILE = (
    "<script>window.hit=1</script><img src=x onerror=window.hit=1> &amp; </pre></details>"
    " [link](https://example.invalid) | {{ 7*7 }} {0} %0A ##[error]no"
)

RULES = """
    # Rules
    - Never edit `prices.csv` by hand, because a script overwrites it.
    - Always migrate before you seed.
    - Always run the tests from the root.
    - Always build with the cache on.
    - Never force-push to main.
    - Prefer short commit messages.
"""
CHECKS = """
    [directive.prices]
    source = "AGENTS.md"
    rule = "Never edit `prices.csv` by hand"
    holds_while = { exists = "prices.sh" }

    [directive.migrate]
    source = "AGENTS.md"
    rule = "Always migrate before you seed."
    violation = { obey = "sh both.sh", violate = "sh seed.sh" }

    [directive.root]
    source = "AGENTS.md"
    rule = "Always run the tests from the root."
    holds_while = "sh relative.sh"

    [directive.cache]
    source = "AGENTS.md"
    rule = "Always build with the cache on."
    holds_while = "sh slow.sh"

    [directive.force]
    source = "AGENTS.md"
    rule = "Never force-push to main."
    kind = "irreversible"

    [directive.short]
    source = "AGENTS.md"
    rule = "Prefer short commit messages."
    kind = "preference"
"""


def program(name):
    if path := shutil.which(name):
        return path
    reason = f"{name} is not installed; .ci/report-setup installs it"
    return pytest.fail(reason) if IN_CI else pytest.skip(reason)


def days_ago(days):
    return datetime.now(UTC) - timedelta(days=days, hours=1)


def run(label, command, output, exit_code=0):
    return Run(label=label, command=command, exit_code=exit_code, output=output, seconds=0.5)


def result(directive, outcome, days, **fields):
    usual = {
        "method": Method.PREDICATE if directive.check.holds_while else Method.VIOLATION,
        "detail": f"{directive.id} was seen as {outcome}",
        "machine": "laptop",
        "fingerprint": directive.fingerprint,
    }
    time, outcome = days_ago(days), Outcome(outcome)
    return Evidence(
        id=new_id(), time=time, directive=directive.id, outcome=outcome, **usual | fields
    )


def remember(repo, id, outcome, days=0, **fields):
    with Project(repo.root) as project:
        project.ledger.append(result(project.find(id), outcome, days, **fields))


def bakery(repo):
    """One rule each that needs review, is inconclusive, holds, is untested, and can't be tested."""
    repo.commit({"AGENTS.md": RULES, "retest.toml": CHECKS, "prices.csv": "", "prices.sh": ""})
    arms = (run("obey", "sh both.sh", "migrated"), run("violate", "sh seed.sh", "seeded anyway"))
    with Project(repo.root) as project:
        prices, migrate, root = map(project.find, ("prices", "migrate", "root"))
        past = [result(prices, "holds", 2), result(root, "inconclusive", 1)]
        past += [result(migrate, "lapsed", days, runs=arms) for days in (12, 1)]
        project.ledger.merge([*past, result(migrate, "holds", 40)])
    return repo


def hostile(repo):
    """A rule under review, with markup of every format in each part that a stranger could write."""
    entry = f"[directive.evil]\nrule = '{HOSTILE}'\nreason = '{HOSTILE}'\nholds_while = '{HOSTILE}'"
    repo.commit({"retest.toml": entry})
    output = f"```\n# heading\n::error::no\n\x1b[31m{HOSTILE}\n````"
    runs = (run("probe", HOSTILE, output, 1),)
    remember(repo, "evil", "lapsed", detail=HOSTILE, machine=HOSTILE, runs=runs)
    return repo


def lapsing(repo, count):
    """Rules whose checks all say lapsed, without needing a sandbox."""
    entry = '[directive.r{0}]\nrule = "Never do thing {0}."\nholds_while = {{ exists = "f{0}" }}\n'
    repo.commit({"retest.toml": "".join(map(entry.format, range(count)))})
    return repo
