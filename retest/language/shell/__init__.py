"""Reads shell scripts, and never runs them. No text is an error."""

from collections.abc import Iterator
from functools import lru_cache

from retest.language.shell.grammar import for_the_grammar, without_prose
from retest.language.shell.reader import ScriptReader
from retest.language.shell.script import Command, Redirection, Script, Word
from retest.language.shell.words import programs_run

__all__ = [
    "Command",
    "Redirection",
    "Script",
    "Word",
    "commands_in",
    "programs_run",
    "read_example",
    "read_script",
    "scripts_in",
]

_MAX_SHELLS = 5  # one inside another


def commands_in(script: str) -> list[Command]:
    """Every simple command of an example, in order."""
    return read_example(script).commands


def read_example(script: str) -> Script:
    """A script as people write one in documentation.

    A prompt is left out, and a placeholder such as `<target>` or `build|test` is a word.
    """
    return ScriptReader(script, without_prose(for_the_grammar(script))).read()


@lru_cache(maxsize=32)  # several questions are asked of a command on its way to a sandbox
def read_script(script: str) -> Script:
    """A script as a shell would take it. The result is shared, so leave it as it is."""
    return ScriptReader(script, for_the_grammar(script)).read()


def scripts_in(script: str, depth: int = 0) -> Iterator[Script]:
    """The script, then each that it hands to another shell, as `sh -c` does."""
    yield (outer := read_script(script))
    for command in outer.commands if depth < _MAX_SHELLS else ():
        if inner := command.inner_script:
            yield from scripts_in(inner.value, depth + 1)
