"""Notices a command that looks where a checkout has left something out."""

import os
import posixpath
from contextlib import suppress

from retest.language.shell import Command, scripts_in
from retest.model.errors import CannotTell
from retest.repo.files import Overlay, WorkTree
from retest.repo.files.tree import Tree
from retest.sandbox.needs import paths_named
from retest.sandbox.protocol import Ran


def why_unseen(ran: Ran, tree: Tree) -> str | None:
    """Why it might end otherwise in a full checkout."""
    if not _is_partial(tree) or (ran.exit_code == 0 and _passes_on_what_it_finds(ran.command)):
        return None
    for path in dict.fromkeys(map(posixpath.normpath, paths_named(ran.command))):
        if not path.startswith(("/", "~", "..")):
            with suppress(CannotTell, ValueError):  # not every word is a path within reach
                if cause := tree.find("**" if path == "." else f"{path}/**").unseen:
                    return cause
    return None


def _is_partial(tree: Tree) -> bool:
    if isinstance(tree, Overlay):
        return _is_partial(tree.base)
    if not (isinstance(tree, WorkTree) and tree.index):
        return False
    checked_out = (os.path.lexists(tree.root / path / ".git") for path in tree.index.repositories)
    return bool(tree.index.sparse) or not all(checked_out)


def _passes_on_what_it_finds(command: str) -> bool:
    """It has no `!`, `||`, pipe or substitution to make a success of finding nothing."""
    return all(
        [part for part in script.outline if part != "&&"] == script.commands
        and not any(map(_is_negated, script.commands))
        for script in scripts_in(command)
    )


def _is_negated(command: Command) -> bool:
    return any(word.value == "!" for word in command.words)
