"""Reads shell scripts, and never runs them. No text is an error."""

from collections.abc import Iterator

from retest.language.shell.grammar import for_the_grammar, without_prose
from retest.language.shell.reader import Reader
from retest.language.shell.script import Command, Redirection, Script, Word

__all__ = ["Command", "Redirection", "Script", "Word", "commands_in", "read_script", "scripts_in"]

_MAX_SHELLS = 5  # one inside another


def commands_in(script: str) -> list[Command]:
    """Every simple command, in order, of a script as people write one in documentation.

    A prompt is left out, and a placeholder such as `<target>` or `build|test` is a word.
    """
    return Reader(script, without_prose(for_the_grammar(script))).read().commands


def read_script(script: str) -> Script:
    """A script as a shell would take it."""
    return Reader(script, for_the_grammar(script)).read()


def scripts_in(script: str, depth: int = 0) -> Iterator[Script]:
    """The script, then each that it hands to another shell, as `sh -c` does."""
    yield (outer := read_script(script))
    for command in outer.commands if depth < _MAX_SHELLS else ():
        if inner := command.inner_script:
            yield from scripts_in(inner.value, depth + 1)
