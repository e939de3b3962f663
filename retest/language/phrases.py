"""What wording gives away: whether a passage is a rule, why it exists, and its kind."""

import re

NEAR = r"(?:[^.;]|\.(?=\S)){0,50}?\b"  # later in the same clause


def any_of(*phrases: str) -> re.Pattern[str]:
    """A pattern for whole words. Each argument holds alternatives, separated by `|`."""
    return re.compile(rf"(?<![\w-])(?:{'|'.join(phrases)})(?!\w)")


def first_cue(patterns: dict[str, re.Pattern[str]], text: str) -> str | None:
    """What the first pattern to be found tells. Each is keyed by that."""
    for why, pattern in patterns.items():
        if found := pattern.search(text):
            return citing(why, found[0])
    return None


def citing(why: str, cue: str) -> str:
    words = cue.split()
    shown = words if len(words) <= 6 else [*words[:2], "...", *words[-2:]]
    quote = " ".join("..." if word == "`" else word.strip("`") for word in shown)
    return f'{why} ("{quote}")'


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())
