"""Follows `cd`, `pushd` and `popd`, to tell which folders a script may be in at each point."""

from bisect import bisect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from retest.language.shell.script import Command, Script, Stretch

MOVERS = ("cd", "pushd", "popd")
_MOST_TRAILS = 16  # each branch that moves may double them
_MOST_PUSHED = 16

Folder = TypeVar("Folder")  # as the caller knows one


@dataclass(frozen=True)
class _Trail(Generic[Folder]):
    """What a shell remembers of its moves."""

    here: Folder
    previous: Folder
    pushed: tuple[Folder, ...] = ()


class Folders(Generic[Folder]):
    """`reach` gives the folder that a command's operand leads to from another."""

    def __init__(
        self, start: Folder, unknown: Folder, reach: Callable[[Folder, str, Command], Folder]
    ) -> None:
        self._unknown = unknown
        self._reach = reach
        self._starts = [-1]
        self._trails = [[_Trail(start, start)]]  # those that are possible, from each start on

    def follow(self, script: Script) -> None:
        """It starts where the last script ended."""
        trails = self._trails[-1]
        self._starts, self._trails = [-1], [trails]
        on_entering: dict[Stretch, list[_Trail[Folder]]] = {}
        for position, _, step in sorted(_steps(script), key=lambda each: each[:2]):
            if isinstance(step, Command):
                trails = [self._moved(trail, step) for trail in trails]
            elif position == step.start:
                on_entering[step] = trails
            else:
                trails = on_entering[step] + ([] if step.is_subshell else trails)
            trails = list(dict.fromkeys(trails))
            if len(trails) > _MOST_TRAILS:
                trails = [_Trail(self._unknown, self._unknown), *trails[1 - _MOST_TRAILS :]]
            self._starts.append(position)
            self._trails.append(trails)

    def at(self, position: int) -> list[Folder]:
        """Several, after a move that may or may not have been made."""
        trails = self._trails[bisect(self._starts, position) - 1]
        return list(dict.fromkeys(trail.here for trail in trails))

    def _moved(self, trail: _Trail[Folder], command: Command) -> _Trail[Folder]:
        here, pushed = trail.here, trail.pushed
        if command.program == "popd":
            return _Trail(pushed[-1] if pushed else self._unknown, here, pushed[:-1])
        if command.program == "pushd":
            pushed = (*pushed, here)[-_MOST_PUSHED:]
        operands = (word.value for word in command.words[1:])
        written = next((each for each in operands if each not in ("--", "-P", "-L")), "~")
        if written in ("-", "$OLDPWD"):
            return _Trail(trail.previous, here, pushed)
        return _Trail(self._reach(here, written, command), here, pushed)


def _steps(script: Script) -> Iterator[tuple[int, tuple[int, int], Command | Stretch]]:
    """Each with its position and rank: there a move comes first, then the inner stretch's end."""
    for command in script.commands:
        if command.program in MOVERS:
            yield command.words[-1].end, (0, 0), command
    for stretch in script.stretches:
        if stretch.start < stretch.end:
            yield stretch.end, (1, -stretch.start), stretch
            yield stretch.start, (2, 0), stretch
