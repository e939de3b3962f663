import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from retest.model.check import Check
from retest.model.directive import Kind
from retest.model.evidence import Method
from retest.model.status import assess
from retest.probes import Succeeds
from tests.model.records import RULE, confirmed, day, decided, histories, seen

IRREVERSIBLE = replace(RULE, kind=Kind.IRREVERSIBLE, check=Check())
PREFERENCE = replace(RULE, kind=Kind.PREFERENCE, check=Check())
FALSE_CLAIM = seen(1, "lapsed", claim="make lint")

HISTORIES = {
    "never run": ([], [], "untested"),
    "holds": ([seen(1, "holds")], [], "holding"),
    "could not tell": ([seen(1, "holds"), seen(2, "inconclusive")], [], "inconclusive"),
    "lapsed": ([seen(1, "holds"), seen(2, "lapsed")], [], "needs-review"),
    "lapsed and returned": ([seen(1, "lapsed"), seen(2, "holds")], [], "holding"),
    "doubt closes no lapse": ([seen(1, "lapsed"), seen(2, "inconclusive")], [], "needs-review"),
    "nor does another machine": (
        [seen(1, "lapsed"), seen(2, "holds", machine="b")],
        [],
        "needs-review",
    ),
    "unless only the repository was read": (
        [seen(1, "lapsed", portable=True), seen(2, "holds", machine="b", portable=True)],
        [],
        "holding",
    ),
    "nor another method": (
        [seen(1, "lapsed", method=Method.VIOLATION), seen(2, "holds")],
        [],
        "needs-review",
    ),
    "an edit starts afresh": ([seen(1, "holds", fingerprint="old")], [], "untested"),
    "a lapse survives an edit": (
        [seen(1, "lapsed", fingerprint="old"), seen(2, "inconclusive")],
        [],
        "needs-review",
    ),
    "until the new check tells": (
        [seen(1, "lapsed", fingerprint="old"), seen(2, "holds", machine="b")],
        [],
        "holding",
    ),
    "and stays closed after another edit": (
        [seen(1, "lapsed", fingerprint="oldest"), seen(2, "holds", fingerprint="old")],
        [],
        "untested",
    ),
    "confirmed": ([seen(1, "lapsed"), seen(3, "lapsed")], [confirmed(2)], "kept"),
    "confirmed in another clone": ([seen(3, "lapsed")], [confirmed(2)], "kept"),
    "a lapse after a later holds is new": (
        [seen(1, "lapsed"), seen(3, "holds"), seen(4, "lapsed")],
        [confirmed(2)],
        "needs-review",
    ),
    "a false claim": ([FALSE_CLAIM, seen(2, "holds")], [], "needs-review"),
    "a true claim tests no reason": (
        [FALSE_CLAIM, seen(2, "holds", claim="make lint")],
        [],
        "untested",
    ),
    "a claim gone from the text": ([seen(1, "lapsed", claim="make gone")], [], "untested"),
    "a proof is no lapse": ([seen(1, "holds"), seen(2, "lapsed", proof=True)], [], "holding"),
    "withdrawn, but still in its file": ([], [decided(1, "withdraw")], "needs-review"),
}


@pytest.mark.parametrize(("evidence", "decisions", "status"), HISTORIES.values(), ids=HISTORIES)
def test_status_follows_the_history(evidence, decisions, status):
    assert assess(RULE, evidence, decisions).status == status


def test_rules_that_nothing_runs_for():
    assert assess(IRREVERSIBLE, [], []).status == "unverifiable"
    assert assess(PREFERENCE, [], []).status == "preference"
    assert assess(replace(RULE, check=Check()), [], []).status == "no-check"


def test_a_false_claim_is_a_lapse_whatever_the_kind():
    answer = [decided(2, "confirm", claims=("make lint",))]
    assert assess(IRREVERSIBLE, [FALSE_CLAIM], []).status == "needs-review"
    assert assess(IRREVERSIBLE, [FALSE_CLAIM], answer).status == "unverifiable"
    assert assess(PREFERENCE, [FALSE_CLAIM], answer).status == "kept"


def test_a_lapse_dates_from_its_first_sighting():
    outcomes = ["lapsed", "holds", "lapsed", "inconclusive", "lapsed"]
    (lapse,) = assess(RULE, [seen(*each) for each in enumerate(outcomes)], []).lapses
    assert (lapse.since, lapse.evidence.time) == (day(2), day(4))


def test_a_fingerprint_ignores_layout_but_not_the_rule_or_the_check():
    assert replace(RULE, rule="Run  **make lint**\nfirst.").fingerprint == RULE.fingerprint
    assert replace(RULE, weight=3, reason="Because.").fingerprint == RULE.fingerprint
    assert replace(RULE, rule="Run make test first.").fingerprint != RULE.fingerprint
    assert (
        replace(RULE, check=Check(holds_while=(Succeeds("false"),))).fingerprint != RULE.fingerprint
    )


@given(histories, st.randoms())
def test_the_order_of_arrival_does_not_matter(history, random):
    shuffled = random.sample(history, len(history))
    decisions = [confirmed(4)]
    assert assess(RULE, shuffled, decisions) == assess(RULE, history, decisions)


@given(histories)
def test_nothing_looks_green_that_was_not_tested(history):
    others = [r for r in history if r.outcome != "holds" or r.claim or r.proof]
    others += [r for r in history if r.fingerprint != RULE.fingerprint]
    assert assess(RULE, others, []).status != "holding"


@pytest.mark.parametrize(
    ("changes", "earlier", "status"),
    [
        ({"recipe": "tool"}, [], "kept"),
        ({"recipe": "tool"}, [seen(3, "holds")], "needs-review"),
        ({"recipe": "tool", "rule": "Run `make check` first."}, [], "needs-review"),
        ({}, [], "needs-review"),
    ],
    ids=["derived", "held since", "reworded", "written"],
)
def test_a_confirmation_follows_a_derived_check_to_its_new_fingerprint(changes, earlier, status):
    evidence = [seen(1, "lapsed"), *earlier, seen(4, "lapsed", fingerprint="respelt")]
    assert assess(replace(RULE, **changes), evidence, [confirmed(2)], "respelt").status == status
