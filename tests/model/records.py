"""Hand-made evidence and decisions, on a clock that counts days."""

from datetime import UTC, datetime, timedelta

from hypothesis import strategies as st

from retest.model.check import Check
from retest.model.decision import Action, Decision
from retest.model.directive import Directive, Kind, Span
from retest.model.evidence import Evidence, Method, Outcome
from retest.probes import Succeeds
from retest.system.stamps import new_id

RULE = Directive(
    id="rule",
    rule="Run `make lint` first.",
    text="- Run `make lint` first.",
    source=Span("AGENTS.md", 1, 1),
    kind=Kind.CHECKABLE,
    check=Check(holds_while=(Succeeds("true"),)),
)


def day(number):
    return datetime(2025, 1, 1, tzinfo=UTC) + timedelta(days=number)


def seen(when, outcome, **fields):
    usual = {"id": new_id(), "fingerprint": RULE.fingerprint, "machine": "a", "detail": ""}
    method = Method.CLAIM if fields.get("claim") else fields.pop("method", Method.PREDICATE)
    return Evidence(
        **usual | fields, time=day(when), directive=RULE.id, outcome=Outcome(outcome), method=method
    )


def decided(when, action, **fields):
    said = {"directive": RULE.id, "rule": RULE.rule, "who": "Test", "note": ""}
    return Decision(id=new_id(), time=day(when), action=Action(action), **said, **fields)


def confirmed(when):
    return decided(when, "confirm", fingerprints=(RULE.fingerprint,))


histories = st.lists(
    st.builds(
        seen,
        st.integers(0, 8),
        st.sampled_from(Outcome),
        id=st.uuids().map(str),
        fingerprint=st.sampled_from([RULE.fingerprint, RULE.fingerprint, "older", "oldest"]),
        machine=st.sampled_from("ab"),
        portable=st.booleans(),
        claim=st.sampled_from([None, None, "make lint", "make gone"]),
        proof=st.sampled_from([False, False, False, True]),
    ),
    max_size=25,
)
