import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from retest.instructions.cutting import cut_lines, restore
from retest.model.decision import Cut
from retest.model.directive import Span
from retest.model.errors import RetestError

ENCODINGS = ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-be", "utf-32"]


def cut(data, line, end=None, earlier=()):
    """The cut is passed through JSON, as it would be between a withdrawal and its undoing."""
    left, taken = cut_lines(data, Span("AGENTS.md", line, end or line), earlier)
    return left, msgspec.json.decode(msgspec.json.encode(taken), type=Cut)


@given(
    st.lists(st.binary(max_size=6).map(lambda b: b"- " + b.translate(None, b"\r\n\0")), min_size=1),
    st.data(),
)
def test_any_bytes_at_all_come_back(texts, data):
    lines = [text + data.draw(st.sampled_from([b"\n", b"\r\n", b"\r"])) for text in texts]
    lines[-1] = data.draw(st.sampled_from([lines[-1], texts[-1]]))
    line = data.draw(st.integers(1, len(lines)))
    left, taken = cut(b"".join(lines), line)
    assert left == b"".join(lines[: line - 1] + lines[line:])
    assert restore(left, taken) == b"".join(lines)


@given(
    st.lists(st.booleans(), min_size=1, max_size=10),
    st.sampled_from(ENCODINGS),
    st.sampled_from(["\n", "\r\n"]),
    st.data(),
)
def test_rules_come_back_in_their_old_order_whichever_is_first(spaced, encoding, end, data):
    lines = []
    for number, is_spaced in enumerate(spaced):
        lines += [f"- Rule {number} {'é' * (number % 2)}{end}", *[end] * is_spaced]
    original = content = "".join(lines).encode(encoding)
    rules = [line for line in lines if line != end]
    cuts = []
    for rule in data.draw(st.lists(st.sampled_from(rules), unique=True)):
        content, taken = cut(content, lines.index(rule) + 1, earlier=cuts)
        lines.remove(rule)
        cuts.append(taken)
    for taken in data.draw(st.permutations(cuts)):
        content = restore(content, taken)
    assert content == original


BEFORE = "# Rules\n\n- One.\n- RULE.\n- Two.\n\n## More\n\n- Three.\n"


@pytest.mark.parametrize(
    "edited",
    [
        "Intro.\n\n# Rules\n\n- Zero.\n- One.\n- RULE.\n- Two.\n\n## More\n",
        "# Rules\n\n- One, reworded.\n- RULE.\n- Two.\n",
        "# Rules\n\n- One, reworded.\n- RULE.\n- Two, reworded.\n\n## More\n\n- Three.\n",
        "# Rules\n\n- RULE.\n\n## More\n\n- Three.\n",
        "# Rules\n\n- One.\n  - A new detail.\n    that wraps\n- RULE.\n- Two.\n",
        "## More\n\n- Three.\n\n# Rules\n\n- One.\n- RULE.\n- Two.\n",
        "# Rules\n\n```\nnew code\n```\n- RULE.\n\n## Other\n",
        "Nothing is\nas it was.\n- RULE.\n",
    ],
)
def test_a_rule_finds_its_place_after_other_edits(edited):
    _, taken = cut(BEFORE.encode(), 4)
    assert restore(edited.replace("- RULE.\n", "").encode(), taken).decode() == edited


@pytest.mark.parametrize("was", ENCODINGS)
@pytest.mark.parametrize("now", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_rule_takes_on_the_encoding_and_line_ends_that_its_file_has_now(was, now):
    _, taken = cut("- Café.\n- Naïve.\n".encode(was), 2)
    assert restore("- Café.\r\n".encode(now), taken) == "- Café.\r\n- Naïve.\r\n".encode(now)


def test_a_last_line_with_no_end_does_not_run_into_a_new_one():
    _, taken = cut(b"- One.\n- RULE.", 2)
    assert restore(b"- One.\n- Two.", taken) == b"- One.\n- RULE.\n- Two."
    assert restore(b"- One.", taken) == b"- One.\n- RULE."


def test_text_that_is_already_back_is_not_doubled_but_a_twin_is():
    original = b"- Same.\n- Other.\n- Same.\n"
    left, taken = cut(original, 3)
    assert restore(left, taken) == original
    assert restore(original, taken) == original


def test_a_file_that_could_not_be_brought_back_is_refused():
    with pytest.raises(RetestError, match="not sound utf-16"):
        cut("- One.\n- Two.\n".encode("utf-16") + b"x", 1)
