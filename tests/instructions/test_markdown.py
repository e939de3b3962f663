import pytest
from hypothesis import given
from hypothesis import strategies as st

from retest.instructions.directives import Extractor
from retest.instructions.markdown import DEEPEST_NESTING, TooDeep, parse_document
from tests.instructions.support import parse


def outline(text):
    return [(block.shape.value, block.line, block.text) for block in parse(text).blocks]


def test_blocks_keep_their_lines_and_lose_their_marks():
    assert outline("""
        # Title

        Do this:

        - one
          wrapped
          - two

        ```sh
        make
        ```

        | a | b |
        |---|---|
        | c | d |

        > quoted
    """) == [
        ("heading", 1, "Title"),
        ("paragraph", 3, "Do this:"),
        ("item", 5, "one\nwrapped"),
        ("item", 7, "two"),
        ("code", 10, "make"),
        ("row", 13, "| a | b |"),
        ("row", 15, "| c | d |"),
        ("paragraph", 17, "quoted"),
    ]


def test_a_block_knows_its_headings_and_what_introduces_it():
    *_, outer, inner = parse("# A\n## B\n## C\nLead:\n- outer\n  - inner\n").blocks
    assert (outer.headings, outer.lead, outer.depth) == (("A", "C"), "Lead:", 1)
    assert (inner.lead, inner.depth) == ("outer", 2)


def test_markdown_between_tags_is_read():
    assert outline("<rules>\n- one\n</rules>\n") == [("item", 2, "one")]


def test_comments_are_set_aside_unless_in_code_or_left_open():
    document = parse("<!-- a\n\nb -->\ntext\n```\n<!-- c -->\n```\n<!-- open\n")
    assert [(each.line, each.end_line) for each in document.comments] == [(1, 3)]
    assert [block.text for block in document.blocks] == ["text", "<!-- c -->", "<!-- open"]


def test_a_typed_bullet_is_left_alone_in_code():
    assert outline("• one\n\n```\n• two\n```\n") == [("item", 1, "one"), ("code", 4, "• two")]


def test_a_cursor_header_is_read_though_it_is_not_yaml():
    text = "---\ndescription: Use when: editing\nglobs: *.json\nalwaysApply: false\n---\nText\n"
    document = parse(text, "a.mdc")
    assert document.front_matter == {
        "description": "Use when: editing",
        "globs": "*.json",
        "alwaysApply": False,
    }
    assert [(block.line, block.text) for block in document.blocks] == [(6, "Text")]


@pytest.mark.parametrize("description", ["plain", "not: valid: yaml"])
def test_a_key_that_the_host_moved_under_metadata_is_kept(description):
    header = f"description: {description}\nmetadata:\n  retest:\n    holds_while: 'true'\n"
    document = parse(f"---\n{header}---\nText\n")
    assert document.front_matter["metadata"] == {"retest": {"holds_while": "true"}}


def test_yaml_aliases_are_not_expanded():
    assert parse("---\na: &a [1]\nb: [*a, *a]\n---\n").front_matter["b"] == "[*a, *a]"


def test_prose_between_two_breaks_is_no_header():
    document = parse("---\n\nNever do it.\n\n---\n")
    assert (document.front_matter, len(document.blocks)) == ({}, 1)


def test_nesting_is_read_up_to_the_limit_and_refused_past_it():
    def nested(depth):
        return "".join("  " * level + "- item\n" for level in range(depth))

    assert parse(nested(DEEPEST_NESTING)).blocks[-1].depth == DEEPEST_NESTING
    for text in (nested(DEEPEST_NESTING + 1), ">" * 100_000 + " x"):
        with pytest.raises(TooDeep):
            parse(text)


PIECES = [
    *("\n", "\n\n", "  ", "\t", "- ", "1. ", "> ", "# ", "• ", "```", "`", "**", "|", "|-|"),
    *("---", "<!--", "-->", "<a>", "Never run it", "Use it:", "Why: ", "type: feedback", "\x0c"),
]


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_any_text_gives_rules_on_lines_of_their_own(text):
    lines = text.split("\n")
    last = 0
    for rule in Extractor(parse_document("AGENTS.md", text)).directives():
        assert last < rule.source.line <= rule.source.end_line <= len(lines)
        assert rule.text == "\n".join(lines[rule.source.line - 1 : rule.source.end_line])
        last = rule.source.end_line
