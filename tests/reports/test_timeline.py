from hypothesis import given
from hypothesis import strategies as st

from retest.model.check import Check
from retest.model.directive import Directive, Kind
from retest.model.evidence import Outcome
from retest.probes import Succeeds
from retest.reports.key_evidence import last_lines
from retest.reports.timeline import EVENTS, MARKS, timeline
from tests.reports.rig import result

RULE = Directive(
    id="a", rule="Never.", kind=Kind.CHECKABLE, check=Check(holds_while=(Succeeds("true"),))
)


def history(*tests):
    return [result(RULE, outcome, -day, **fields) for day, (outcome, fields) in enumerate(tests)]


@given(st.lists(st.tuples(st.sampled_from(Outcome), st.sampled_from("ab")), max_size=60))
def test_any_history_is_cut_to_size_and_nothing_goes_uncounted(tests):
    line = timeline(history(*((outcome, {"machine": name}) for outcome, name in tests)), [])
    assert line.marks == [outcome for outcome, _ in tests][-MARKS:]
    assert line.totals.total() == len(tests)
    assert len(line.events) <= EVENTS
    assert (sum(spell.count for spell in line.events) == len(tests)) == (line.earlier == 0)


def test_machines_that_take_turns_make_one_spell_each():
    turns = [("holds", {"machine": "ci"}), ("lapsed", {"machine": "laptop"})] * 50
    spells = timeline(history(*turns), []).events
    assert [(spell.last.machine, spell.count) for spell in spells] == [("laptop", 50), ("ci", 50)]


def test_an_edit_starts_a_spell_and_a_proof_is_no_mark():
    tests = ("holds", {"fingerprint": "old"}), ("holds", {}), ("lapsed", {"proof": True})
    line = timeline(history(*tests), [])
    assert [spell.after_edit for spell in line.events] == [False, True, False]
    assert line.marks == [Outcome.HOLDS] * 2


def test_output_that_is_cut_says_so():
    assert last_lines("a\nb\n", 2) == "a\nb"
    assert last_lines("a\nb\nc\n", 2) == "… 2 earlier characters left out\nb\nc"
