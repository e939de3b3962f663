import re

from hypothesis import given
from hypothesis import strategies as st

from retest.instructions.text_index import SCANS_FIRST, TextIndex

texts = st.lists(st.sampled_from(["a", "b", "ab", " ", " ", "\n", "a " * 60])).map("".join)


@given(texts, st.data())
def test_the_index_finds_what_a_scan_does(text, data):
    index = TextIndex(text)
    for _ in range(SCANS_FIRST):
        index.first_two("a b")
    ends = st.integers(0, len(text))
    parts = st.tuples(ends, ends).map(lambda pair: text[min(pair) : max(pair)])
    for phrase in data.draw(st.lists(parts | texts, min_size=5)):
        found = [each.start() for each in re.finditer(f"(?={re.escape(phrase)})", text)]
        assert index.first_two(phrase) == found[:2]
