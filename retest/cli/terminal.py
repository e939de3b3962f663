"""Printing. Users' text is never read as markup, and its escapes are never passed on."""

import functools
import json
import os
import re
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TextIO

import click
import msgspec

from retest.model.output import printable
from retest.system.actions import inert, inert_json

_COLOURS = {
    "red": ("needs-review", "lapsed", "false", "expired"),
    "green": ("holding", "holds"),
    "yellow": ("inconclusive", "unknown", "kept"),
    "magenta": ("unverifiable",),
    "cyan": ("untested", "advice"),
}
_GRANT_OF_PATHS = re.compile(r"`retest trust '?/[^`]*`")
_held: list[list[str]] = []  # the lines for stdout, while `in_one_write` gathers them


class Styled(str):
    """Printable text that carries a style, which is applied after any padding or wrapping."""

    style: str

    def __new__(cls, text: str, style: str) -> "Styled":
        styled = super().__new__(cls, printable(text))
        styled.style = style
        return styled


def bold(text: str) -> Styled:
    return Styled(text, "bold")


def dim(text: str) -> Styled:
    return Styled(text, "dim")


def coloured(value: str, text: str | None = None) -> Styled:
    """A status, an outcome or an audit result in its colour, or `text` in that colour."""
    colour = next((name for name, values in _COLOURS.items() if value in values), "dim")
    return Styled(text or value, colour)


@functools.cache
def width() -> int:
    return min(shutil.get_terminal_size().columns, 120)


def say(*parts: str, err: bool = False) -> None:
    """Print the parts on one line, as they are."""
    _print("".join(_painted(printable(part), part, err) for part in parts), err)


def paragraph(text: str, indent: int = 0, err: bool = False) -> None:
    for line in _wrapped(text, width() - indent):
        _print(" " * indent + _painted(line, text, err), err)


def table(rows: Sequence[Sequence[str]], header: Sequence[str] = (), indent: int = 0) -> None:
    """Aligned columns. The last one wraps, and moves below its row if it has too little room."""
    rows = [[bold(title) for title in header], *rows] if header else rows
    widths = [max(len(printable(cell)) for cell in column) for column in zip(*rows, strict=True)]
    offset = indent + sum(size + 2 for size in widths[:-1])
    below = bool(rows) and width() - offset < min(widths[-1], 28)
    for *cells, last in rows:
        start = " " * indent + "".join(
            _painted(printable(cell).ljust(size + 2), cell)
            for cell, size in zip(cells, widths, strict=False)
        )
        if below:
            _print(start.rstrip())
            paragraph(last, indent + 4)
            continue
        for line in _wrapped(last, width() - offset) or [""]:
            _print((start + _painted(line, last)).rstrip())
            start = " " * offset


def shortened(text: str, limit: int) -> str:
    """One line of at most `limit` characters."""
    line = " ".join(printable(text).split())
    return line if len(line) <= limit else line[: max(limit - 1, 0)].rstrip() + "…"


def from_home(path: str) -> str:
    """With `~` for the home folder."""
    home = os.path.join(os.path.realpath(os.path.expanduser("~")), "")
    return f"~/{path.removeprefix(home)}" if path.startswith(home) and home != "/" else path


def visible(text: str) -> str:
    """Text to be approved: control characters are spelt out, so that they can hide nothing."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def print_json(value: object) -> None:
    try:
        encoded = msgspec.json.format(msgspec.json.encode(value))
    except UnicodeEncodeError:  # a file name that is not UTF-8, which only escapes can spell
        encoded = json.dumps(msgspec.to_builtins(value), indent=2).encode()
    click.echo(inert_json(encoded))


@contextmanager
def progress(label: str, total: int | None) -> Iterator[Callable[[], None]]:
    """A bar on stderr, if that is a terminal. Yields the function that advances it."""
    if not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, SpinnerColumn, TimeElapsedColumn

    columns = (SpinnerColumn(), *Progress.get_default_columns()[:2], MofNCompleteColumn())
    with Progress(
        *columns,
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task(label, total=total)
        yield lambda: bar.advance(task)


@contextmanager
def in_one_write() -> Iterator[None]:
    _held.append([])
    try:
        yield
    finally:
        if lines := _held.pop():
            _print("\n".join(lines))


def _print(line: str, err: bool = False) -> None:
    if _held and not err:
        _held[-1].append(line)
        return
    # Looked up on each call, since a progress bar swaps the streams to print above itself.
    click.echo(inert(line), file=sys.stderr if err else sys.stdout)


def _wrapped(text: str, room: int) -> list[str]:
    room = max(room, 20)
    return [
        line
        for given in printable(text).splitlines()
        for line in ([given] if len(given) <= room else _broken_up(given, room))
    ]


def _broken_up(line: str, room: int) -> list[str]:
    """A command that grants paths stays on one line, so that it can be pasted."""
    tied = _GRANT_OF_PATHS.sub(lambda found: found[0].replace(" ", "\0"), line)
    lines = textwrap.wrap(tied, room, break_long_words=False, break_on_hyphens=False)
    return [each.replace("\0", " ") for each in lines]


@functools.lru_cache(maxsize=4)
def _takes_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR")


def _painted(text: str, like: str, err: bool = False) -> str:
    stream = sys.stderr if err else sys.stdout
    if not isinstance(like, Styled) or not _takes_colour(stream):
        return text
    if like.style in ("bold", "dim"):
        return click.style(text, bold=like.style == "bold" or None, dim=like.style == "dim" or None)
    return click.style(text, fg=like.style)
