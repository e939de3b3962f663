"""The CPU time that ordering and simulating take."""

import statistics
import time
from datetime import timedelta

import numpy as np

from benchmarks.harness import RETEST, Row, cpu_seconds, make_repository, ratio
from retest.model.config import Settings
from retest.model.evidence import Evidence, Method, Outcome
from retest.operations.project import Project
from retest.operations.sweep.planning import plan
from retest.scheduling.history import History, Rules
from retest.scheduling.policy import rank
from retest.scheduling.presets import load_policy
from retest.system.stamps import machine_name, new_id, now


def measure(scratch):
    yield Row("simulate, with its defaults", cpu_seconds([RETEST, "simulate"]), 10, " s")
    for name in ("ucb", "epsilon-greedy"):
        seconds = ordering(load_policy(Settings(policy=name), scratch), 100_000)
        yield Row(f"order 100,000 rules by {name}", seconds, 1, " s")
    young, old = (project_with(scratch / str(each), 2000, each) for each in (10, 100))
    work = "plan 2,000 rules from 200,000 results, against 20,000"
    yield ratio(work, lambda: planning(old), lambda: planning(young), bar=1.5, rounds=3)


def median_cpu(work):
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return statistics.median(times)


def ordering(policy, count):
    rng = np.random.default_rng(0)
    rules = Rules(np.arange(count) % 100, *rng.lognormal(size=(2, 1, count)))
    history = History(1, count)
    for day in range(60):
        history.changed |= rng.random((1, count)) < 0.02
        tested = np.nonzero(rng.random((1, count)) < 0.1)
        history.conclude(tested, day, rng.random(len(tested[0])) < 0.03)
    return median_cpu(lambda: rank(policy, rules, history, 60, rng))


def project_with(root, rules, results):
    probes = ('{{ file = "src/{}.py", matches = "x" }}', '"python3 src/{}.py"')
    entries = (
        f'[directive.rule-{n}]\nrule = "Rule {n}."\nholds_while = {probes[n % 2].format(n % 200)}\n'
        for n in range(rules)
    )
    files = {f"src/{n}.py": "x = 1\n" * 200 for n in range(200)}
    make_repository(root, files | {"retest.toml": "".join(entries), "uv.lock": "x" * 500_000})
    with Project(root) as project:
        project.ledger.merge(
            Evidence(
                id=new_id(),
                time=now() - timedelta(days=days_ago),
                directive=directive.id,
                fingerprint=fingerprint,
                method=Method.PREDICATE,
                outcome=Outcome.HOLDS,
                detail="it matches",
                machine=machine_name(),
                duration=0.5,
                watched=str(days_ago // 7),
            )
            for directive, fingerprint in ((d, d.fingerprint) for d in project.directives)
            for days_ago in range(results, 0, -1)
        )
    return root


def planning(root):
    with Project(root) as project:
        states = project.states()
        return median_cpu(lambda: plan(project, states, Settings(), seed=0))
