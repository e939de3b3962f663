"""Which words of a command name a part of the build."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from retest.language.shell import Command, Word
from retest.repo.parts import gradle, rake, sbt
from retest.repo.tools import KNOWN, PartPicker


class Picked(NamedTuple):
    kind: str  # a key of PART_KINDS
    name: str
    word: Word  # in which it stands


def _extras_in(operand: Word) -> Iterator[tuple[str, str]]:
    """Of a folder, as in `.[dev,docs]`. Those of a package from an index are not ours."""
    if found := re.fullmatch(r"\.[\w./-]*\[(.+)\]", operand.value):
        yield from (("extra", name.strip()) for name in found[1].split(","))


_OPERANDS: dict[str, Callable[[Word], Iterator[tuple[str, str]]]] = {
    "gradle": gradle.names_in,
    "sbt": sbt.names_in,
    "rake": rake.names_in,
    "pip": _extras_in,
}


def parts_picked(command: Command) -> Iterator[Picked]:
    line = "\0".join(word.value for word in command.words).replace(" ", "_").replace("\0", " ")
    for picker in KNOWN.parts.pickers:
        if start := re.match(rf"(?:{picker.command})(?= )", line):
            rest = command.words[start[0].count(" ") + 1 :]
            yield from _picked(picker, list(takewhile(lambda word: word.value != "--", rest)))
            return


def _picked(picker: PartPicker, arguments: Sequence[Word]) -> Iterator[Picked]:
    words = iter(arguments)
    for word in words:
        flag, _, value = word.value.partition("=")
        kind = next((k for flags, k in picker.flags.items() if re.fullmatch(flags, flag)), None)
        if kind or re.fullmatch(picker.valued, flag):
            word = word if value else next(words, word)
            names = re.split(r"[, ]+", value or word.value)
            # To pnpm, `web...` is a package with its dependencies.
            yield from (Picked(kind, name.removesuffix("..."), word) for name in names if kind)
        elif flag.startswith("-"):
            continue
        elif picker.operands:
            yield from (Picked(*named, word) for named in _OPERANDS[picker.operands](word))
        elif picker.hands_on:
            return
