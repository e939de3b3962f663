"""The programs that a sentence names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from retest.derive.machine.remarks import Remark
from retest.language.cues import cue
from retest.repo.programs import Program, known_programs


@dataclass(frozen=True)
class Name:
    text: str
    start: int  # with its backticks
    end: int

    @property
    def is_quoted(self) -> bool:
        return self.end - self.start > len(self.text)

    @property
    def known(self) -> Program | None:
        return known_programs().get(self.text.lower())

    @property
    def is_plainly_a_name(self) -> bool:
        """As `make` is, and jq, but not make."""
        return self.is_quoted or (self.known is not None and not self.known.is_a_word)

    @property
    def commands(self) -> tuple[str, ...]:
        """`python`, as code, is that very command. In prose it is also python3."""
        if self.known is None or (self.is_quoted and self.text in self.known.commands):
            return (self.text,)
        return self.known.commands


def names_in(remark: Remark) -> Iterator[Name]:
    """Known programs, code spans of one word, and any word that is then called installed or not."""
    for found in _pattern().finditer(remark.words):
        name = Name(found["quoted"] or found["bare"], *found.span())
        is_subject = cue("note_programs.said_to_be_installed").match(remark.words, name.end)
        opens = is_subject and cue("machine.opening").search(remark.words, 0, name.start)
        if name.is_quoted or name.known or (opens and name.text.islower()):
            yield name


@cache
def _pattern() -> re.Pattern[str]:
    spaced = "|".join(re.escape(name) for name in known_programs() if " " in name)
    word = r"[a-z](?:[\w.+-]{0,40}[\w+])?"
    return re.compile(
        rf"`(?P<quoted>{word})`|(?<![\w`.@·+-])(?P<bare>{spaced}|{word})(?![\w`·+])", re.IGNORECASE
    )
