"""Projects with a past."""

from datetime import timedelta
from itertools import count

from retest.model.evidence import Evidence, Method, Outcome
from retest.operations.project import Project
from retest.operations.project.watching import Watcher
from retest.scheduling.simulator import Simulation
from retest.system.stamps import machine_name, now

_numbers = count()


def result(directive, time, outcome=Outcome.HOLDS, **fields):
    usual = {
        "fingerprint": directive.fingerprint,
        "method": Method.PREDICATE,
        "machine": machine_name(),
        "duration": 1,
    }
    return Evidence(
        id=f"{next(_numbers):032}",  # in order, since a lapse and its mending share a time
        time=time,
        directive=directive.id,
        outcome=outcome,
        detail="",
        **usual | fields,
    )


def live_through(repo, scenario, policy):
    """Give the repository a simulated world's rules and results, up to its last morning."""
    simulation = Simulation(scenario, policy, scenario.budget_share, seeds=[0])
    entries = (
        f'[directive.rule-{number}]\nrule = "Rule {number}."\nfamily = "family {family}"\n'
        f'holds_while = {{ exists = "file-{number}" }}\n'
        for number, family in enumerate(simulation.rules.family)
    )
    repo.write({"retest.toml": "# Ours.\n" + "\n".join(entries)})
    versions = [0] * scenario.rules
    tests = [(rule, 0, Outcome.HOLDS, 0) for rule in range(scenario.rules)]
    for day in range(1, scenario.days):
        simulation.pass_day()
        changed = simulation.history.changed[0].copy()
        (tested,), (found,) = simulation.sweep(simulation.order())
        for rule in tested.nonzero()[0]:
            versions[rule] += changed[rule]
            outcomes = [Outcome.LAPSED] * int(found[rule]) + [Outcome.HOLDS]
            tests += [(rule, day, outcome, versions[rule]) for outcome in outcomes]
    simulation.pass_day()
    latest = versions + simulation.history.changed[0]

    start = now() - timedelta(days=scenario.days)
    with Project(repo.root) as project:
        directives = [project.find(f"rule-{number}") for number in range(scenario.rules)]
        digests = list(map(Watcher(project.tree, project.config).digest, directives))
        project.ledger.merge(
            result(
                directives[rule],
                start + timedelta(days=day),
                outcome,
                duration=float(simulation.rules.cost[0, rule]),
                watched=digests[rule] if version == latest[rule] else f"version {version}",
            )
            for rule, day, outcome, version in tests
        )
    return simulation
