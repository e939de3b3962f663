from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from retest.model.evidence import Evidence, Method, Outcome
from retest.operations.fleet.sharing import Candidate, Outlook, outlook_of, pooled_order, share_out
from retest.operations.project import Project
from retest.system.stamps import new_id, now
from tests.support import Repo

HOLDS, LAPSED = Outcome.HOLDS, Outcome.LAPSED


def entry(id, family="any", weight=1):
    keys = f'family = "{family}"\nweight = {weight}\nholds_while = {{ exists = "{id}" }}'
    return f'[directive.{id}]\nrule = "Rule {id}."\n{keys}\n'


@pytest.fixture
def outlook(tmp_path):
    """Of a real project, whose rules had these outcomes so many days ago."""

    def make(name, config, **results):
        with Project(Repo(tmp_path / name).write({"retest.toml": config}).root) as project:
            for id, outcomes in results.items():
                for days, outcome in outcomes.items():
                    record = Evidence(
                        id=new_id(),
                        time=now() - timedelta(days=days),
                        directive=id,
                        fingerprint=project.find(id).fingerprint,
                        method=Method.PREDICATE,
                        outcome=outcome,
                        detail="",
                        machine="m",
                        portable=True,
                        duration=1,
                    )
                    project.ledger.append(record)
            return outlook_of(project, reading_seconds=0)

    return make


def ids(order, project):
    return [each.id for each in order if each.project == project]


@pytest.mark.parametrize(("fragile", "steady"), [("pins", "paths"), ("paths", "pins")])
def test_a_project_with_no_history_learns_from_the_others(outlook, fragile, steady):
    days = range(70, 0, -10)
    old = outlook(
        "old",
        entry("x", fragile) + entry("y", steady),
        x={day: LAPSED if day % 20 == 0 else HOLDS for day in days},
        y=dict.fromkeys(days, HOLDS),
    )
    both = entry("pins", "pins") + entry("paths", "paths")
    new = outlook("new", both, pins={5: HOLDS}, paths={5: HOLDS})
    assert ids(pooled_order({"old": old, "new": new}), "new") == [fragile, steady]


def test_each_project_keeps_its_own_max_wait(outlook):
    patient = outlook("patient", entry("a"), a={30: HOLDS})
    strict = outlook("strict", '[retest]\nmax_wait = "3d"\n' + entry("a"), a={4: HOLDS})
    first, second = pooled_order({"patient": patient, "strict": strict})
    assert (first.project, second.project) == ("strict", "patient")
    assert "max_wait" in first.why


def test_heavy_weights_do_not_outbid_another_project(outlook):
    loud = outlook("loud", entry("a", weight=100), a={2: HOLDS})
    modest = outlook("modest", entry("a"), a={3: HOLDS})
    assert pooled_order({"loud": loud, "modest": modest})[0].project == "modest"


candidates = st.lists(st.tuples(st.sampled_from("abcd"), st.floats(0.01, 30), st.booleans()))


@given(candidates, st.floats(0.1, 60), st.integers(1, 3))
def test_shares_follow_the_order_and_fit_the_workers(drawn, seconds, workers):
    order = [Candidate(name, str(n), "", *rest) for n, (name, *rest) in enumerate(drawn)]
    outlooks = dict.fromkeys("abcd", Outlook([], None, 90, reading_seconds=0.5))
    shares = share_out(order, outlooks, seconds, workers)
    given = sum(share.seconds for share in shares.values())
    assert given <= seconds * workers + 30.5  # the last test to start may run over
    assert list(shares) == list(dict.fromkeys(each.project for each in order))[: len(shares)]
    for each in order:
        share = shares.get(each.project)
        if not share or each.id not in share.order:
            assert given >= seconds * workers - 1e-6 or share.seconds >= seconds
