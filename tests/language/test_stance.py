import pytest

from retest.instructions.markdown import parse_document
from retest.language.inline import sentences
from retest.language.prose import Passage
from retest.language.stance import Stance
from tests.claims.support import failing

ANSWERS = ("asserted", "ordered", "banned", "avoided", "supposed", "example", "past", "absent")


@pytest.mark.parametrize(
    ("text", "answers"),
    [
        ("The tests are in `x`.", "asserted"),
        ("Always use `x`.", "asserted ordered"),
        ("Never edit `x`.", "banned"),
        ("Never run `y`; use `x`.", "asserted ordered"),
        ("Never use `y` instead of `x`.", "asserted ordered absent"),
        ("Refrain from using `x`.", "banned avoided"),
        ("Prohibited: `x`.", "banned avoided"),
        ("`x` is strictly forbidden.", "avoided"),
        ("## Don't\n\n- Run `x`", "banned avoided"),
        ("**Things to avoid:**\n\n- `y` or `x`", "banned avoided absent"),
        ("If it fails, try `x`.", "supposed"),
        ("Name it well, for example `x`.", "supposed example"),
        ("We moved the old runner to `x`.", "past"),
        ("`x` was removed.", "past absent"),
        ("Do not use yarn. Run `x`.", "asserted ordered"),
    ],
)
def test_what_the_text_says_of_x(text, answers):
    passage = Passage.of(parse_document("AGENTS.md", text).blocks[-1], "AGENTS.md")
    stance = Stance(passage.code_spans[-1])
    assert [each for each in ANSWERS if getattr(stance, f"is_{each}")] == answers.split()


@pytest.mark.parametrize(
    "text",
    [
        "Refrain from using yarn.",
        "Prohibited: `yarn install`.",
        "Stay away from `yarn add` and `make legacy`.",
        "`yarn install` is disallowed.",
        "## Forbidden\n\n- `yarn install`\n- `make legacy`",
        "Never:\n\n```sh\nyarn install\n```",
    ],
)
def test_no_reader_takes_a_ban_for_a_claim(repo, text):
    repo.write({"package.json": "{}", "pnpm-lock.yaml": "", "Makefile": "all:"})
    assert failing(repo.root, "Use `yarn install`, then `make legacy`.") != []
    assert failing(repo.root, text) == []


def test_no_sentence_ends_in_code_or_after_an_abbreviation():
    text = "Run `a. b`, e.g. twice. **Then stop.** Done"
    assert sentences(text) == ["Run `a. b`, e.g. twice.", "**Then stop.**", "Done"]
    assert [each.text.strip() for each in Passage(text).sentences()] == sentences(text)
