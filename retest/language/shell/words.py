"""What the shell makes of a command's words: their values, and which of them is the program."""

import re
from collections.abc import Sequence

from retest.language.shell.script import Word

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
    "sudo": ("-u", "--user", "-g", "--group"),
    "time": ("-f", "-o"),
    "timeout": ("-s", "--signal", "-k", "--kill-after"),
}
_WRAPS_NOTHING = re.compile(r"command -[vV]|corepack (?!(?:npm|npx|pnpm|pnpx|yarn)\b).*")


def unquoted(text: str) -> str:
    return _QUOTED.sub(_content, text)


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


def _content(quoted: re.Match[str]) -> str:
    escaped, single, double = quoted.groups()
    if double is not None:
        return _ESCAPED_IN_QUOTES.sub(r"\1", double)
    return single if escaped is None else escaped.strip("\n")
