"""Whether a guard fires. `root` is the project's real path, from which globs are read.

A pattern that runs out of time raises CannotTell.
"""

import os
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from retest.hosts.guards.acts import EDIT, Act
from retest.hosts.guards.effects import Effect, effects_of
from retest.language.shell import Command
from retest.language.shell.wanted import Wanted
from retest.model.guard import Guard
from retest.repo.files.globs import alternatives
from retest.system.patterns import search


def fires_before(guard: Guard, act: Act, root: str) -> bool:
    """Never for a guard that is for the end of a turn."""
    if guard.tool:
        return act.is_call_of(guard.tool) and bool(search(guard.matches or "", act.raw_input()))
    if guard.runs:
        wanted = Wanted.of(guard.runs)
        return any(wanted.is_banned_in(each, guard.with_, guard.without) for each in _commands(act))
    if guard.edits and not guard.then:
        return any(_is_edit(each, guard.edits, root) for each in _effects(act))
    return False


def is_owed_after(guard: Guard, act: Act, root: str, was_owed: bool) -> bool:
    """Whether `then` has yet to be run. It fires if that is so after a turn's last call."""
    if not (guard.edits and guard.then):
        return False
    for effect in reversed(_effects(act)):
        if _is_edit(effect, guard.edits, root):
            return True
        if isinstance(effect, Command) and Wanted.of(guard.then).is_done_by(effect):
            return False
    return was_owed


def fires_on_text(guard: Guard, text: str) -> bool:
    """`text` is all that the agent said in a turn."""
    if not (guard.says and search(guard.says, text)):
        return False
    return not (isinstance(guard.without, str) and search(guard.without, text))


def is_only_quoted(guard: Guard, act: Act) -> bool:
    """Whether one word or document of a shell line holds what would fire the guard if it ran."""
    if not (guard.runs and act.command) or fires_before(guard, act, ""):
        return False
    words = (w for c in _commands(act) for w in (*c.words, *(r.target for r in c.redirections)))
    name = re.escape(Wanted.of(guard.runs).program)
    quoted = (m for w in words for m in re.findall(rf"(?<!\w){name} [^\n`'\"]{{0,200}}", w.value))
    lines = (Act(act.tool, line.rstrip(".,)"), act.folder) for line in quoted)
    return any(fires_before(guard, line, "") for line in lines)


def _effects(act: Act) -> Sequence[Effect]:
    if act.kind == EDIT:
        return act.paths
    return effects_of(act.command, act.folder) if act.command else ()


def _commands(act: Act) -> list[Command]:
    return [each for each in _effects(act) if isinstance(each, Command)]


def _is_edit(effect: Effect, glob: str, root: str) -> bool:
    if not (isinstance(effect, str) and os.path.isabs(effect)):
        return False
    paths = {os.path.normpath(effect), os.path.realpath(effect)}
    folder, name = os.path.split(effect)
    paths.add(os.path.join(os.path.realpath(folder), name))
    for each in map(os.path.expanduser, alternatives(glob)):
        pattern = os.path.normpath(os.path.join(root, each)).split(os.sep)
        if any(_covers(pattern, path.split(os.sep)) for path in paths):
            return True
    return False


def _covers(pattern: list[str], parts: list[str]) -> bool:
    """Whether a glob matches a path, or a folder that the path is in."""
    reached = {0}
    for step in pattern:
        if step == "**":
            reached = set(range(min(reached, default=len(parts) + 1), len(parts) + 1))
        else:
            here = (at for at in reached if at < len(parts))
            reached = {at + 1 for at in here if parts[at] == step or fnmatchcase(parts[at], step)}
    return bool(reached)
