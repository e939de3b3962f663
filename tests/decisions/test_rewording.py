import random

import pytest

from retest.instructions.cutting import swap_lines, swapped
from retest.instructions.fragments import Searchable
from retest.instructions.markdown import parse_document
from retest.instructions.rewording import own_words, reword
from retest.model.directive import Directive, Kind, plain
from retest.model.errors import RetestError

TABLE = "| Task | Does |\n|---|---|\n| {} |\n"


def rewording(text, old, new):
    document = parse_document("AGENTS.md", text)
    (span,) = Searchable(document).find(old)
    at = own_words(document, Directive(id="a", rule=old, kind=Kind.CHECKABLE), span)
    return reword(document, at, new)


@pytest.mark.parametrize(
    ("text", "old", "new", "after"),
    [
        ("We have **7** of them.", "have 7 of", "have 8 of", "We have **8** of them."),
        ("We have **7 cats**.", "have 7 cats", "own a dog", "We own a dog."),
        ("**Use npm** here.", "Use npm here", "Try bun", "Try bun."),
        ("Run `make a` now.", "make a", "`make b`", "Run `make b` now."),
        ("Run `make a -j` now.", "Run make a", "Run make b", "Run `make b -j` now."),
        ("Run `make a` now.", "Run make a", "Run `just b`", "Run `just b` now."),
        (
            "> 1. Use the\n>    old one.",
            "Use the old one",
            "Use the new one",
            "> 1. Use the\n>    new one.",
        ),
        ("> - Use the\n>   old one.", "Use the old one.", "Try\nanother.", "> - Try\n>   another."),
        ("- [ ] Use npm", "- [ ] Use npm", "Use bun", "- [ ] Use bun"),
        ("Use npm.", "Use npm", "Use bun.", "Use bun."),
        ("Use npm, as CI does.", "Use npm", "Use bun.", "Use bun, as CI does."),
        (
            "So use npm, as CI does.",
            "use npm",
            "So use bun, as CI does.",
            "So use bun, as CI does.",
        ),
        ("Use cafe\u0301 mode.", "café mode", "tea mode", "Use tea mode."),
        ("Set MAX_A to 1.", "Set MAX_A", "Set MAX_B_C", "Set MAX_B_C to 1."),
        ("Set a_b here.", "Set a_b", "Set a b", "Set a b here."),
        ("Use a b here.", "Use a b here", "Use a here", "Use a here."),
        ("Skip *.js here.", "*.js", "a.js", "Skip a.js here."),
        ("Edit `main.py` now.", "main.py", "__init__.py", "Edit `__init__.py` now."),
        ("* Use **a _b_ c** now.", "Use a b c", "Use a d c", "* Use **a _d_ c** now."),
        ("See src/*.js too.", "src/*.js", "lib/*.ts", "See lib/*.ts too."),
        ("See src/*.js too.", "See src/*.js", "See src/a.js", "See src/a.js too."),
        ("```sh\nls *.js  # all\n```", "ls *.js", "ls a.js", "```sh\nls a.js  # all\n```"),
        ("```sh\nmake a  # lint\n```", "make a", "make b", "```sh\nmake b  # lint\n```"),
        (TABLE.format("`a`  | Lints"), "a | Lints", "b | Lints", TABLE.format("`b`  | Lints")),
    ],
)
def test_only_the_quoted_words_change(text, old, new, after):
    assert rewording(text, old, new).text == after


@pytest.mark.parametrize(
    ("text", "new", "cause"),
    [
        ("- old", "- new", "structure"),
        ("- old", "new\n- more", "structure"),
        ("old", "one\n\ntwo", "structure"),
        ("old", "<!-- new -->", "structure"),
        ("```\nold\n```\n\nAfter.", "a\n```\nb", "structure"),
        (TABLE.format("a | old"), "b | c", "structure"),
        ("An old `one`.", "`new", "without its pair"),
    ],
)
def test_the_structure_stays(text, new, cause):
    with pytest.raises(RetestError, match=cause):
        rewording(text, "old", new)


def test_any_words_can_be_replaced_and_the_bytes_put_back():
    chance = random.Random(12)
    for _ in range(300):
        words = [f"w{n}é" for n in range(8)]
        marks = chance.choices(["", "", "**", "`", "*"], k=8)
        gaps = chance.choices([" ", " ", "\n  "], k=8)
        body = "".join(m + w + m + g for w, m, g in zip(words, marks, gaps, strict=True))
        text = f"# Title\n\n- {body}end.\n- Next."
        start, end = sorted(chance.sample(range(9), 2))
        new = [w if chance.random() < 0.5 else f"n{w}" for w in words[start:end]]
        new.insert(chance.randrange(len(new) + 1), chance.choice(["more", "`more`"]))
        done = rewording(text, " ".join(words[start:end]), " ".join(new))
        assert plain(done.text).split()[3:-3] == [*words[:start], *map(plain, new), *words[end:]]
        assert done.text.count("`") % 2 == done.text.count("*") % 2 == 0

        line_end, encoding = chance.choice(["\n", "\r\n"]), chance.choice(["utf-8", "utf-16"])
        data = text.replace("\n", line_end).encode(encoding)
        after, swap = swap_lines(data, done.span, done.lines)
        assert after == done.text.replace("\n", line_end).encode(encoding)
        assert swapped(after, swap.old, swap.new, swap.old.text) == data
