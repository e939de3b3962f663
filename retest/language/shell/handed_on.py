"""The commands that a command runs in its turn, as `sh -c`, `eval` and `xargs` do."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from retest.language.shell.script import SHELL, Command, Word
from retest.language.shell.words import XARGS_FLAGS_WITH_VALUES

_SHELL_FLAGS_WITH_VALUES = re.compile(r"[-+][a-z]*[oO]|--rcfile|--init-file")
_FIND_RUNS = ("-exec", "-execdir", "-ok", "-okdir")


def handed_on(command: Command) -> Iterator[str]:
    """Each as a script. What comes through a pipe or from a file is not seen."""
    given = command.words[1:]
    match command.program.rpartition("/")[2]:
        case "eval":
            yield " ".join(word.value for word in given)
        case "trap":
            yield from [word.value for word in given if not word.value.startswith("-")][:1]
        case "source" | ".":
            yield _as_written(given)
        case "xargs":
            yield _as_written(_past_flags(given, XARGS_FLAGS_WITH_VALUES))
        case "find":
            words = iter(given)
            while any(word.value in _FIND_RUNS for word in words):
                yield _as_written(list(takewhile(lambda w: w.value not in (";", "+"), words)))
        case name if SHELL.fullmatch(name):
            yield from _given_to_shell(command)


def _given_to_shell(command: Command) -> Iterator[str]:
    given = command.words[1:]
    valued = [word.value for word in given if _SHELL_FLAGS_WITH_VALUES.fullmatch(word.value)]
    rest = _past_flags(given, valued)
    flags = (word.value for word in given[: len(given) - len(rest)])
    letters = "".join(flag for flag in flags if re.fullmatch(r"-[a-zA-Z]+", flag))
    if "n" in letters:  # it only checks the syntax
        return
    if "c" in letters:
        yield from (word.value for word in rest[:1])
    elif rest and "s" not in letters:
        yield _as_written(rest)  # a script's name, and its arguments
    else:
        yield from (r.target.value for r in command.redirections if r.operator.startswith("<<"))


def _past_flags(words: Sequence[Word], valued: Sequence[str]) -> Sequence[Word]:
    at = 0
    while at < len(words) and words[at].value.startswith(("-", "+")):
        at += 2 if words[at].value in valued else 1
    return words[at:]


def _as_written(words: Sequence[Word]) -> str:
    return " ".join(word.text for word in words)
