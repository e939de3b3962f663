"""Ruling guards out by the words that a call lacks, with nothing parsed and nothing imported."""

import os

from retest.hosts.guards.acts import EDIT, SHELL, Act

RUNS, EDITS, SAYS = ":runs", ":edits", ":says"  # any other subject is a guard's `tool`

# Plain lists, so that it can be stored. Its subject must have a word from each of its lists.
Clue = tuple[str, list[list[str]]]

_WRITING = (">", "tee", "sed", "cp", "mv", "patch")
_MOST_LINKS = 200  # words of a command that are tried as links


def sifted(clues: list[Clue], act: Act) -> list[int]:
    """The places of the clues that fit. The matcher finds nothing where a clue does not."""
    texts: dict[str, str | None] = {}
    places = []
    for place, (subject, wanted) in enumerate(clues):
        if subject not in texts:
            texts[subject] = _text_of(subject, act)
        if (text := texts[subject]) is not None and has_words(text, wanted):
            places.append(place)
    return places


def has_words(folded: str, wanted: list[list[str]]) -> bool:
    for choices in wanted:
        for word in choices:
            if word in folded:
                break
        else:
            return False
    return True


def fold(text: str) -> str:
    """Without its case, or the quoting that could break up a word."""
    for mark in ("\\\r\n", "\\\n", "$'", '$"', "\\", "'", '"', "$"):
        text = text.replace(mark, "")
    return text.casefold().replace("\u0307", "").replace("\u0131", "i")


def _text_of(subject: str, act: Act) -> str | None:
    if subject == RUNS:
        return fold(act.command) if act.kind == SHELL else None
    if subject == EDITS:
        paths = act.paths if act.kind == EDIT else _maybe_written(act)
        return fold("\n".join([*paths, *map(_real, paths[:_MOST_LINKS])])) if paths else None
    return fold(act.raw_input()) if subject != SAYS and act.is_call_of(subject) else None


def _maybe_written(act: Act) -> list[str]:
    folded = fold(act.command)
    if not any(sign in folded for sign in _WRITING):
        return []
    spaced = act.command.translate({ord(mark): " " for mark in "<>|&;()'\""})
    words = (os.path.expanduser(word) for word in dict.fromkeys(spaced.split()))
    return [*(os.path.join(act.folder, word) for word in words), folded]


def _real(path: str) -> str:
    return path if len(path) > 4096 else os.path.realpath(path)
