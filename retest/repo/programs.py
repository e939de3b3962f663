"""Facts about the programs that a machine may have, from programs.toml."""

import tomllib
from functools import cache
from pathlib import Path

import msgspec
from msgspec.structs import replace


class Program(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    commands: tuple[str, ...] = ()  # any of which shows it to be there; by default, its name
    also_called: tuple[str, ...] = ()
    asked: str | None = None  # the arguments that make it print its version, and do nothing else
    is_a_word: bool = False  # its name has an everyday meaning too
    is_runtime: bool = False  # a version of it is as often a project's as a machine's
    may_be_off_path: bool = False  # as an application, a service or a library is


class _Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    unasked: str
    programs: dict[str, Program]


@cache
def known_programs() -> dict[str, Program]:
    """By each of their names, in lower case."""
    text = Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
    table = msgspec.convert(tomllib.loads(text), _Table)
    programs = dict.fromkeys(table.unasked.split(), Program()) | table.programs
    return {
        name.lower(): replace(
            program,
            commands=program.commands or (key,),
            is_a_word=program.is_a_word and name == key,
        )
        for key, program in programs.items()
        for name in (key, *program.also_called)
    }
