"""Programs that find another and start it, as `uv run`, `npx` and `python -m` do."""

import re
from collections.abc import Iterator, Sequence

PYTHON = re.compile(r"(?:.*/)?python[\d.]*(?:\.exe)?")

# What stands between each and the program. Where that may be nothing, it comes last.
_SUBCOMMANDS = {
    **dict.fromkeys(("python", "npx", "pnpx", "bunx", "uvx"), ("",)),
    **dict.fromkeys(("poetry", "pdm", "pipenv", "pipx", "hatch", "pixi", "conda"), ("run",)),
    "uv": ("run", "tool run"),
    "bundle": ("exec",),
    "npm": ("exec",),
    "pnpm": ("exec", "dlx", ""),
    "yarn": ("exec", "dlx", "run", ""),
    "bun": ("x", "run", ""),
}
# A package manager's own subcommands, which other programs have for a name.
_OWN = ("env", "install", "link", "npm", "patch", "rm", "test", "unlink")
_VALUED = re.compile(
    r"-[CFWXep]|--(?:cwd|dir|directory|env|env-file|environment|extra|filter|from|group|index|name"
    r"|package|prefix|project|python|spec|with|with-editable|with-requirements|workspace)"
)
_VALUED_FOR = {"conda": "-n", "npm": "-w", "uv": "-w", "uvx": "-w"}


def launched(words: Sequence[str]) -> Iterator[int]:
    """Where each program that is started is named: `uv run python -m pytest` has two."""
    at = _next_launched(words, 0)
    while at is not None:
        yield at
        at = _next_launched(words, at)


def _next_launched(words: Sequence[str], start: int) -> int | None:
    name = "python" if PYTHON.fullmatch(words[start]) else words[start].rpartition("/")[2]
    if name not in _SUBCOMMANDS:
        return None
    operands = _first_operands(words, start, _VALUED_FOR.get(name))
    for subcommand in map(str.split, _SUBCOMMANDS[name]):
        given, program = operands[: len(subcommand)], operands[len(subcommand) :]
        if program and [words[at] for at in given] == subcommand:
            return program[0] if subcommand or words[program[0]] not in _OWN else None
    return None


def _first_operands(words: Sequence[str], start: int, also_valued: str | None) -> list[int]:
    """Enough for any subcommand and a program. What follows `-c` is code."""
    found: list[int] = []
    at = start + 1
    while at < len(words) and words[at] != "-c" and len(found) < 3:
        if not words[at].startswith("-"):
            found.append(at)
        at += 2 if _VALUED.fullmatch(words[at]) or words[at] == also_valued else 1
    return found
