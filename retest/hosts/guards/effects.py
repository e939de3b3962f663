"""What a shell line would do: the commands that it runs, and the files that they write."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from retest.hosts.guards.acts import patched_paths
from retest.language.shell import Command, Redirection, Script, Word, read_script
from retest.language.shell.folders import Folders
from retest.language.shell.handed_on import handed_on

Effect = Command | str  # a path is absolute

_MOST_NESTED = 8  # shells, `eval`s and the like, one inside another
_UNKNOWN = "$PWD"
_WRITES = (">", ">>", ">|", "&>", "&>>", "<>", ">&")
_DESCRIPTOR = re.compile(r"\d*-?")
_IN_PLACE = re.compile(r"-[nErsuz]*i.*|--in-place.*", re.DOTALL)


@lru_cache(maxsize=8)  # each guard that gets through the sieve asks
def effects_of(line: str, folder: str) -> list[Effect]:
    """In order. A branch counts whether or not it would be taken."""
    return list(_effects(line, folder, _MOST_NESTED))


def _effects(line: str, start: str, depth: int) -> Iterator[Effect]:
    script = read_script(line)
    folders = Folders(start, _UNKNOWN, lambda here, written, _: _reached(here, written))
    folders.follow(script)
    for position, step in _steps(script):
        places = folders.at(position)
        if isinstance(step, Command):
            yield step
            yield from (_reached(at, path) for at in places for path in _files_written(step, at))
            for inner in handed_on(step) if depth else ():
                yield from _effects(inner, places[-1], depth - 1)
        elif step.operator != ">&" or not _DESCRIPTOR.fullmatch(step.target.value):
            yield from (_reached(at, step.target.value) for at in places)


def _steps(script: Script) -> list[tuple[int, Command | Redirection]]:
    """A command's files are opened before it runs, wherever on its line they are named."""
    owners = {each: c.words[0].start for c in script.commands for each in c.redirections}
    writes = (each for each in script.redirections if each.operator in _WRITES)
    steps: list[tuple[int, Command | Redirection]]
    steps = [(owners.get(each, each.target.start), each) for each in writes]
    steps += ((command.words[0].start, command) for command in script.commands)
    return sorted(steps, key=lambda step: step[0])


def _files_written(command: Command, here: str) -> list[str]:
    given = command.words[1:]
    operands = [word.value for word in given if not word.value.startswith("-")]
    match command.program.rpartition("/")[2]:
        case "tee":
            return operands
        case "sed" if any(_IN_PLACE.fullmatch(word.value) for word in given):
            return _edited_by_sed(given)
        case "cp" | "mv" if operands[1:]:
            into = [word.value for flag, word in pairwise(given) if flag.value == "-t"]
            *sources, target = sorted(operands, key=into.__contains__)
            if target.endswith("/") or os.path.isdir(_reached(here, target)):
                return [f"{target}/{os.path.basename(each.rstrip('/'))}" for each in sources]
            return [target]
        case "apply_patch" | "applypatch":
            texts = [*operands, *(each.target.value for each in command.redirections)]
            return patched_paths("\n".join(texts))
    return []


def _edited_by_sed(given: tuple[Word, ...]) -> list[str]:
    values = [word.value for word in given if word.value]
    scripts = {at + 1 for at, value in enumerate(values) if value in ("-e", "-f")}
    operands = [v for at, v in enumerate(values) if at not in scripts and not v.startswith("-")]
    return operands if scripts else operands[1:]


def _reached(here: str, written: str) -> str:
    written = re.sub(r"^\$(?:HOME|\{HOME\})(?=/|$)", "~", written)
    written = re.sub(r"^\$(?:PWD|\{PWD\}|\(pwd\))(?=/|$)", ".", written)
    if written.startswith(("$", "`")):
        return os.path.join(_UNKNOWN, written)
    return os.path.normpath(os.path.join(here, os.path.expanduser(written)))
