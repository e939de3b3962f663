"""Where a script's words may lead, once its `cd`s and its own variables are followed."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, pairwise

from retest.language.shell.folders import MOVERS, Folders
from retest.language.shell.script import Command, Script, Word

_MOST_MEANINGS = 50  # of one word
_ASSIGNMENT = re.compile(r"(\w+)=(.*)", re.DOTALL)
_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)(?::?([-=?])((?:[^{}]|\{\w+\})*))?\}")
# How code and substitutions ask for the home folder, and what they then join to it.
_HOME = re.compile(
    r"""\bhome(?:dir)?\(|Dir\.home|\bHOME\b["'\]})]|env\.HOME\b|["' ]~["')]|getent passwd"""
)
_JOINED = re.compile(r"""["']/?([\w.][^"'\n]*)["']|[)}]"?/([\w.][\w./-]*)""")
_TAKE_A_FOLDER = {"git", "make", "env", "tar"}  # after -C
_SEARCH_FOLDERS = {"find", "du", "rg", "tree"}
_RECURSIVE = re.compile(r"-[a-zA-Z]*[rR].*|--recursive")


class Places:
    def __init__(self, script: Script) -> None:
        self._script = script
        self._values: dict[str, list[str]] = defaultdict(list)
        for name, word in script.loops:
            self._values[name].append(word.value)
        for word in script.words:
            if found := _ASSIGNMENT.fullmatch(word.value):
                self._values[found[1]].append(found[2])
        self._programs = {c.words[0].start for c in script.commands if "/" not in c.program}
        self._folders = Folders("", "$PWD", lambda here, written, _: self._reached(here, written))
        self._folders.follow(script)
        self._own_folders = dict(self._read_elsewhere())

    def meanings(self, name: str, word: Word) -> Iterator[str]:
        """A name in a word, as written, and then as each path that it may stand for."""
        yield name
        folders = [""] if word.start in self._programs else self._folders_of(word)
        for each in islice(self._expanded(name), _MOST_MEANINGS):
            yield from (_joined(folder, each) if each else each for folder in folders)
        if name == word.value and _HOME.search(name):
            yield from (f"~/{quoted or bare}" for quoted, bare in _JOINED.findall(name))

    def listed(self) -> Iterator[str]:
        """The folders whose whole content it goes by."""
        for command in filter(self._lists, self._script.commands):
            arguments = (word for word in command.words[1:] if not word.value.startswith("-"))
            is_search = command.program in ("grep", "rg")
            operands = list(islice(arguments, is_search, None))
            if not operands:
                yield from self._folders_of(command.words[0])
            for word in operands:
                for each in islice(self._expanded(word.value), _MOST_MEANINGS):
                    if each.strip("/"):
                        yield from (_joined(folder, each) for folder in self._folders_of(word))

    def _lists(self, command: Command) -> bool:
        flags = [word.value for word in command.words if word.value.startswith("-")]
        if command.program == "ls":  # by itself, it only asks whether they are there
            is_read = "|" in self._script.outline or command not in self._script.outline
            return is_read and not any("d" in flag for flag in flags)
        is_recursive = command.program == "grep" and any(map(_RECURSIVE.fullmatch, flags))
        return is_recursive or command.program in _SEARCH_FOLDERS

    def _read_elsewhere(self) -> Iterator[tuple[int, list[str]]]:
        """By its start, each word that is not read from where the shell is at that point."""
        for command in self._script.commands:
            words = (*command.prefix, *command.words)
            here = folders = self._folders.at(words[0].start)
            if command.program in MOVERS:  # its files are opened before it moves
                yield from ((each.target.start, here) for each in command.redirections)
            elif words[0].value in _TAKE_A_FOLDER:
                for flag, word in pairwise(words):
                    yield word.start, folders
                    if flag.value == "-C":
                        folders = [self._reached(each, word.value) for each in here]

    def _reached(self, here: str, written: str) -> str:
        return _joined(here, next(self._expanded(written)))

    def _folders_of(self, word: Word) -> list[str]:
        return self._own_folders.get(word.start) or self._folders.at(word.start)

    def _expanded(self, text: str, depth: int = 3) -> Iterator[str]:
        """With each value that the script gives its variables. Any other is left as `$NAME`."""
        found = _VARIABLE.search(text) if depth else None
        if not found:
            yield text
            return
        name = found[1] or found[2]
        values = [*self._values.get(name, ()), *([found[4]] if found[3] in ("-", "=") else ())]
        heads = [each for value in values[:10] for each in self._expanded(value, depth - 1)]
        for head in heads if name in self._values else [*heads, f"${{{name}}}"]:
            for rest in self._expanded(text[found.end() :], depth - 1):
                yield text[: found.start()] + head + rest


def _joined(folder: str, name: str) -> str:
    return name if name.startswith(("~", "$")) else posixpath.join(folder, name)
