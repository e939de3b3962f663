"""Whether a command is the one that a guard names, however its flags are arranged."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise, takewhile

from retest.language.shell import Command, read_script
from retest.language.shell.launchers import PYTHON, launched
from retest.language.shell.words import is_wrapper

# The flags that may stand before a subcommand and take the next word as their value.
# For a program that is not listed, any flag may.
_VALUED = {
    "git": "-C -c --git-dir --work-tree --namespace --config-env",
    "npm": "--prefix -w --workspace --registry --loglevel --userconfig --cache --tag --access",
    "pnpm": "-C --dir -F --filter --reporter --loglevel --workspace-concurrency",
    "yarn": "--cwd --registry --cache-folder",
    "cargo": "-C -Z --color --config",
}
# Each of their operands is a task, in any order.
_TASK_RUNNERS = ("make", "gmake", "gradle", "gradlew", "mvn", "mvnw", "rake")
_TASK_RUNNERS_VALUED = ("-C", "-f", "-I", "-o", "-W", "-x", "-p", "-pl", "--directory", "--file")
_JOINED_FLAGS = re.compile(r"-[A-Za-z0-9]+")
_FEW_FLAGS = re.compile(r"-[A-Za-z0-9]{1,3}")  # a longer one, as `-delete`, is a word


@dataclass(frozen=True)
class Wanted:
    """A guard's `runs` or `then`."""

    wrappers: tuple[str, ...]  # such as `sudo`
    program: str
    operands: tuple[str, ...]  # its subcommands, up to the first flag
    arguments: tuple[str, ...]  # the rest, which may come in any order

    @staticmethod
    @cache
    def of(text: str) -> "Wanted":
        commands = read_script(text).commands
        prefix = [word.value for word in commands[0].prefix] if commands else []
        program, *rest = [word.value for word in commands[0].words] if commands else text.split()
        operands = tuple(takewhile(lambda word: not word.startswith("-"), rest))
        wrappers = tuple(word for word in prefix if not word.startswith("-"))
        return Wanted(wrappers, program.removeprefix("./"), operands, tuple(rest[len(operands) :]))

    def is_done_by(self, command: Command) -> bool:
        """However it is started."""
        return any(self._uses_in(command))

    def is_banned_in(self, command: Command, with_: Sequence[str], without: Sequence[str]) -> bool:
        """`without` may name a launcher, as well as an argument."""
        # A ban on plain `pytest` is as likely as not there to ask for `uv run pytest`.
        is_plain = not (self.operands or self.arguments or with_ or set(self.program) & set("./"))
        for launcher, given in self._uses_in(command):
            is_spared = (
                (is_plain and launcher and not PYTHON.fullmatch(launcher[0]))
                or any(_has(given, each) for each in without)
                or any(_has(launcher, each) for each in without if not each.startswith("-"))
            )
            if not is_spared and (not with_ or any(_has(given, each) for each in with_)):
                return True
        return False

    def _uses_in(self, command: Command) -> Iterator[tuple[list[str], list[str]]]:
        """For each, the words that launch it, and all that it is given."""
        words = [word.value for word in (*command.prefix, *command.words)]
        start = len(command.prefix)
        # A wrapper is run too, so `runs = "sudo"` fires on `sudo rm x`.
        wrappers = (at for at in range(start) if is_wrapper(words[at]))
        for at in (*wrappers, start, *(start + at for at in launched(words[start:]))):
            if _names(self.program, words[at]) and self._fits(words[:at], words[at + 1 :]):
                yield words[start:at], words[at + 1 :]

    def _fits(self, before: Sequence[str], given: Sequence[str]) -> bool:
        return (
            all(any(_names(wrapper, word) for word in before) for wrapper in self.wrappers)
            and _leads(self.program.rpartition("/")[2], self.operands, given)
            and all(_has(given, each) for each in self.arguments)
        )


def _has(given: Sequence[str], argument: str) -> bool:
    """`-f` is in `-uf`, `--env` in `--env=prod`, and `--env prod` is the same as that."""
    before_end = list(takewhile(lambda word: word != "--", given))
    among = before_end if argument.startswith("-") and argument != "--" else given
    if argument in among:
        return True
    if _FEW_FLAGS.fullmatch(argument):
        return set(argument) <= set("".join(filter(_JOINED_FLAGS.fullmatch, among)))
    name, *value = re.split(r"[ =]" if argument.startswith("-") else " ", argument, maxsplit=1)
    if value:
        return (name, value[0]) in pairwise(among) or f"{name}={value[0]}" in among
    return argument.startswith("-") and any(word.startswith(f"{name}=") for word in among)


def _names(program: str, word: str) -> bool:
    """A launcher may be given a version too, as in `npx prisma@latest`."""
    names = (word.removesuffix(".exe"), word.rpartition("@")[0])
    return any(f"/{name}".endswith(f"/{program.lstrip('/')}") for name in names)


def _leads(program: str, operands: Sequence[str], given: Sequence[str]) -> bool:
    """Whether these are the first words that are neither flags nor the values of flags."""
    pairs = pairwise(("", *given))
    if program in _TASK_RUNNERS:
        return set(operands) <= {word for flag, word in pairs if flag not in _TASK_RUNNERS_VALUED}
    valued = _VALUED[program].split() if program in _VALUED else None
    left = list(operands)
    for before, word in pairs if left else ():
        if valued and before in valued:
            continue
        if word == left[0]:
            del left[0]
        elif not word.startswith(("-", "+")):
            may_be_value = before.startswith("-") and "=" not in before and before != "--"
            if valued or not may_be_value:
                return False
        if not left:
            break
    return not left
