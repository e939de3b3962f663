"""What the shell makes of a command's words: their values, and which of them is the program."""

import re
from collections.abc import Sequence
from itertools import pairwise

from retest.language.shell.script import Command, Word

ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)\+?=")

_QUOTED = re.compile(r"""\\(.)|\$?'([^']*)'|"((?:\\.|[^"\\])*+)\"""", re.DOTALL)
_ESCAPED_IN_QUOTES = re.compile(r'\\(?:\n|([$`"\\]))')
# In a broken script, the grammar takes these for programs.
_KEYWORDS = {"!", "{", "}", "if", "then", "elif", "else", "fi", "while", "do", "done", "esac"}
# Programs that run the rest of their words, each with those of its flags that take a value.
_WRAPPERS = {
    "command": (),
    "corepack": (),
    "env": ("-u", "--unset", "-C", "--chdir"),
    "exec": ("-a",),
    "nice": ("-n",),
    "nohup": (),
    "stdbuf": ("-i", "-o", "-e"),
    "sudo": ("-u", "--user", "-g", "--group"),
    "time": ("-f", "-o"),
    "timeout": ("-s", "--signal", "-k", "--kill-after"),
}
_WRAPS_NOTHING = re.compile(r"command -[vV]|corepack (?!(?:npm|npx|pnpm|pnpx|yarn)\b).*")
_SEEKS_ELSEWHERE = re.compile(r"PATH=.*|-[ipC]?|--chdir.*|corepack|sudo", re.DOTALL)
XARGS_FLAGS_WITH_VALUES = ("-a", "-d", "-E", "-I", "-L", "-n", "-P", "-s")


def unquoted(text: str) -> str:
    return _QUOTED.sub(_content, text)


def is_wrapper(word: str) -> bool:
    return word.rpartition("/")[2] in _WRAPPERS


def program_index(words: Sequence[Word]) -> int | None:
    """Past assignments and wrappers. A wrapper with nothing to run is itself the program."""
    at, wrapper = 0, None
    while at < len(words):
        if ASSIGNMENT.match(words[at].text) or words[at].text in _KEYWORDS:
            at += 1
            continue
        name = words[at].value.rpartition("/")[2]
        if name not in _WRAPPERS:
            return at
        if _WRAPS_NOTHING.fullmatch(" ".join(word.value for word in words[at : at + 2])):
            return at
        wrapper, at = at, at + 1
        while at < len(words) and words[at].value.startswith("-"):
            at += 2 if words[at].value in _WRAPPERS[name] else 1
        at += name == "timeout"  # its duration
    return wrapper


def programs_run(command: Command) -> list[Word]:
    """Those that are sought on the shell's own PATH: `env A=1 xargs rm` has three."""
    wrapper = [word for word in command.prefix if word.value in _WRAPPERS][:1]
    if any(_SEEKS_ELSEWHERE.fullmatch(word.value) for word in command.prefix):
        return wrapper if wrapper and wrapper[0] is command.prefix[0] else []
    pairs = pairwise(command.words)
    if command.program == "xargs":
        operands = (word for before, word in pairs if before.value not in XARGS_FLAGS_WITH_VALUES)
        handed = [word for word in operands if not word.value.startswith("-")][:1]
    else:
        handed = [word for before, word in pairs if before.value == "-exec"]
    is_handed_on = command.program in ("xargs", "find")
    return [*wrapper, command.words[0], *(w for w in handed if is_handed_on and "{" not in w.text)]


def _content(quoted: re.Match[str]) -> str:
    escaped, single, double = quoted.groups()
    if double is not None:
        return _ESCAPED_IN_QUOTES.sub(r"\1", double)
    return single if escaped is None else escaped.strip("\n")
