"""Fleets for the page to show: real projects, really swept."""

import random
from datetime import UTC, datetime

from retest.operations.fleet.results import FleetResult, ProjectResult
from retest.operations.job import Location
from retest.operations.sweep import SweepOptions, sweep
from retest.reports.fleet import own_report
from tests.reports.rig import days_ago
from tests.support import Repo

PASTED = {
    "client": ("Never edit `api/client.ts` by hand.", "tools/generate-client.sh"),
    "migrate": ("Always migrate before you seed.", "db/seed.sql"),
    "serial": ("Always run the integration tests one at a time.", "tests/shared-db.env"),
    "proxy": ("Always install packages through the build proxy.", "ci/proxy.conf"),
}
UNCHECKED = [
    "Never call the billing service from a request handler.",
    "Always restart the worker after changing a queue's name.",
    "Do not upgrade the database driver.",
]
_VERBS = ["cache", "retry", "mock", "rename", "log", "batch", "import", "reorder", "inline"]
_THINGS = ["invoice", "session", "ledger", "tenant", "webhook", "refund", "quota", "export", "cart"]
_PARTS = ["handlers", "fixtures", "queries", "events", "schemas", "jobs", "tokens", "routes"]


def service(root, holds=(), lapsed=(), unchecked=(), files=None, days=30):
    """A project with some of the pasted rules. `lapsed` lost their reason `days` ago."""
    checked = {id: PASTED[id] for id in (*holds, *lapsed)}
    rules = [*(rule for rule, _ in checked.values()), *unchecked]
    entries = (
        f'[directive.{id}]\nsource = "AGENTS.md"\nrule = "{rule}"\n'
        f'holds_while = {{ exists = "{path}" }}\n'
        for id, (rule, path) in checked.items()
    )
    first = {path: "" for _, path in checked.values()} | {
        "api/client.ts": "",
        "AGENTS.md": "# Rules\n" + "".join(f"- {rule}\n" for rule in rules),
        "retest.toml": "".join(entries),
    }
    repo = Repo(root)
    repo.commit(first | (files or {}), date=days_ago(days + 100).isoformat())
    if lapsed:
        repo.commit({PASTED[id][1]: None for id in lapsed}, date=days_ago(days).isoformat())
    return repo


def varied_service(root, seed, own_rules):
    chance = random.Random(seed)

    def words():
        return " ".join(map(chance.choice, (_VERBS, _THINGS, _PARTS)))

    ids = chance.sample(sorted(PASTED), len(PASTED))
    lapsed, holds = ids[: chance.choice([0, 0, 0, 1, 1, 2])], ids[2 : chance.randint(2, 4)]
    rules = [PASTED[id][0] for id in ids if id not in (*lapsed, *holds)]
    rules += chance.sample(UNCHECKED, chance.randint(1, 3))
    rules += [f"Never {words()} before you {words()}." for _ in range(own_rules)]
    files = {"api/AGENTS.md": "See [the runbook](runbook.md).\n"} if seed % 7 == 3 else {}
    return service(root, holds, lapsed, rules, files, days=chance.randint(2, 200))


def swept(repo, name=None, **options):
    location = Location(repo.root)
    result = sweep(location, SweepOptions(**options))
    with location.read() as project:
        return ProjectResult(
            name=name or repo.root.name,
            exit_code=result.exit_code,
            error="; ".join(map(str, result.unread.problems)) or None,
            states=result.states,
            false_claims=result.false_claims.loose,
            tested=sum(s.directive.testable for s in result.states) - result.left_for_later,
            left_for_later=result.left_for_later,
            report=own_report(project),
        )


def failed(name, error):
    return ProjectResult(name=name, exit_code=2, error=error)


def fleet_of(*projects):
    return FleetResult(time=datetime.now(UTC), projects=list(projects))
