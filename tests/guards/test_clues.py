"""The sieve may let too much through, but never hides what the matcher would find."""

import random

import pytest

from retest.hosts.guards.clues import clues_of
from retest.hosts.guards.matcher import fires_on_text
from retest.hosts.guards.sieve import fold, has_words
from retest.model.guard import Guard
from retest.probes.examples import texts_like

ATOMS = (
    "a",
    "B",
    "ab",
    "I",
    "ß",
    "'",
    r"\$",
    r"\\",
    r"\n",
    " ",
    ".",
    r"\w",
    "[ab]",
    r"\b",
    "(?!a)",
)
LETTERS = "aAbBiI\u0130\u0131ß'$\\\n\r "


def pattern(rng, depth=2):
    parts = []
    for _ in range(rng.randint(1, 3)):
        inner = [pattern(rng, depth - 1) for _ in range(rng.randint(1, 2))] if depth else []
        part = f"({'|'.join(inner)})" if inner and rng.random() < 0.4 else rng.choice(ATOMS)
        parts.append(rng.choice([part] * 3 + [f"(?:{part}){n}" for n in ("?", "+", "*", "{2}")]))
    return "".join(parts)


@pytest.mark.parametrize("seed", range(3))
def test_every_match_of_a_pattern_has_the_words_of_its_clue(seed):
    rng, matched, ruled_out = random.Random(seed), 0, 0
    for _ in range(200):
        guard = Guard(says=rng.choice(["", "(?i)"]) + pattern(rng))
        ((_, wanted),) = clues_of(guard)
        noise = ["".join(rng.choices(LETTERS, k=rng.randrange(6))) for _ in range(10)]
        likely = [rng.choice(noise) + text + rng.choice(noise) for text in texts_like(guard.says)]
        for text in (*noise, *likely):
            fired, passed = fires_on_text(guard, text), has_words(fold(text), wanted)
            assert passed or not fired, (guard.says, text)
            matched, ruled_out = matched + fired, ruled_out + (not passed)
    assert min(matched, ruled_out) > 300


@pytest.mark.parametrize(
    ("says", "text"),
    [("(?:done){e<=1}", "dune"), ("[[:digit:]]", "7"), (r"\p{Lu}", "A"), ("(?x) a b", "ab")],
)
def test_syntax_that_only_the_matcher_knows_is_let_through(says, text):
    ((_, wanted),) = clues_of(Guard(says=says))
    assert fires_on_text(Guard(says=says), text)
    assert has_words(fold(text), wanted)
