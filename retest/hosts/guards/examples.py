"""An input on which a guard fires, for `hook check` to send. Nothing in it is ever run."""

import os
import shlex
from collections.abc import Iterator

from retest.hosts.guards.acts import EDIT, READ, SHELL, Act, kind_of
from retest.hosts.guards.matcher import fires_before, fires_on_text, is_owed_after
from retest.model.guard import Guard
from retest.probes.examples import paths_like, texts_like


def example_for(guard: Guard, root: str) -> Act | str | None:
    """A call, whose `tool` is a kind or a name; or what to say. None if no guess fires it."""
    if guard.says:
        return next((text for text in texts_like(guard.says) if fires_on_text(guard, text)), None)
    for act in _guesses(guard, root):
        if fires_before(guard, act, root) or is_owed_after(guard, act, root, was_owed=False):
            return act
    return None


def _guesses(guard: Guard, root: str) -> Iterator[Act]:
    for argument in guard.with_ or ("",) if guard.runs else ():
        words = argument.split() if argument.startswith("-") else [argument] * bool(argument)
        yield Act(SHELL, {"command": f"{guard.runs} {shlex.join(words)}".strip()}, root)
    for path in paths_like(guard.edits) if guard.edits else ():
        yield Act(EDIT, {"file_path": os.path.join(root, path), "content": ""}, root)
    if guard.tool:
        key = {SHELL: "command", EDIT: "content", READ: "file_path"}.get(
            kind_of(guard.tool), "text"
        )
        for text in texts_like(guard.matches or "x"):
            yield Act(kind_of(guard.tool) or guard.tool, {key: text}, root)
