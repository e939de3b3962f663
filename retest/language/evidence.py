"""Tells the user why a rule was read as it was: what a cue means, and the words that it found."""

from retest.language.cues import cue, meaning_of


def evidence(text: str, *cues: str) -> str | None:
    """For the first of the cues that is anywhere in the text."""
    for name in cues:
        if found := cue(name).search(text):
            return citing(meaning_of(name), found[0])
    return None


def citing(why: str, found: str) -> str:
    words = found.split()
    shown = words if len(words) <= 6 else [*words[:2], "...", *words[-2:]]
    quote = " ".join("..." if word == "`" else word.strip("`") for word in shown)
    return f'{why} ("{quote}")'
