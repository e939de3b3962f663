"""Users' regular expressions, which must not be able to hang a sweep."""

import math
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from retest.model.errors import CannotTell

if TYPE_CHECKING:
    import regex

SEARCH_SECONDS = 2
LONGEST_PATTERN = 10_000
# The engine unrolls counted repeats as it compiles, where no time-out reaches.
MOST_REPEATS = 100_000

# A run of plain spaces; or else an escape or a character class, to step over.
_SPACE_OR_SKIPPED = re.compile(r"((?:\\? )++)(?![*+?{])|\\.|\[\^?\]?(?:\\.|[^\]\\])*+\]")
_seconds_left = ContextVar("seconds_left", default=math.inf)


def compile_pattern(pattern: str) -> "regex.Pattern[str]":
    """Raises ValueError, with the cause, for a pattern that can't be used."""
    import regex  # slow to import, and a project may have no pattern

    if len(pattern) > LONGEST_PATTERN:
        raise ValueError(f"it is longer than {LONGEST_PATTERN:,} characters")
    repeats = 1
    for count in regex.findall(r"\{\s*(\d+)[\d\s,]*\}", pattern):
        repeats *= max(int(count[:12]), 1) if ")" in pattern else 1
        if max(repeats, int(count[:12])) > MOST_REPEATS:
            raise ValueError(f"its counted repeats come to more than {MOST_REPEATS:,}")
    try:
        return regex.compile(pattern, regex.MULTILINE)
    except (regex.error, RecursionError, OverflowError) as error:
        raise ValueError(str(error)) from None


@contextmanager
def search_time(seconds: float) -> Iterator[None]:
    """Meanwhile, all the searches of this thread together may take only so long."""
    token = _seconds_left.set(seconds)
    try:
        yield
    finally:
        _seconds_left.reset(token)


def search(pattern: str, text: str) -> "regex.Match[str] | None":
    """The first match, where `^` and `$` match at each line."""
    with _time_for(pattern) as seconds:
        return compile_pattern(pattern).search(text, timeout=seconds)


def search_all(pattern: str, text: str) -> "list[regex.Match[str]]":
    with _time_for(pattern) as seconds:
        return list(compile_pattern(pattern).finditer(text, timeout=seconds))


@contextmanager
def searching() -> Iterator[float]:
    """The seconds that are left for searches. The time spent meanwhile is taken off them."""
    left, start = _seconds_left.get(), time.monotonic()
    try:
        yield left
    finally:
        _seconds_left.set(left - (time.monotonic() - start))


@contextmanager
def _time_for(pattern: str) -> Iterator[float]:
    with searching() as left:
        try:
            if left <= 0:
                raise TimeoutError
            yield min(left, SEARCH_SECONDS)
        except (TimeoutError, MemoryError):
            if left > SEARCH_SECONDS:
                cause = f"was stopped after {SEARCH_SECONDS}s; simplify it"
            else:
                cause = "was stopped at the check's `timeout`; simplify it, or raise that"
            raise CannotTell(f"the pattern /{pattern}/ {cause}") from None


def word(text: str) -> str:
    """A pattern for some text as a whole word, escaped no more than it must be."""
    import regex  # its idea of a word is the one that searches go by

    escaped = regex.sub(r"[\]\[(){}.*+?^$|\\]", r"\\\g<0>", text)
    return regex.sub(r"^(?=\w)|(?<=\w)$", r"\\b", escaped)


def is_printed(pattern: str, output: str) -> bool:
    """Whether a command printed this, even if it wrapped the line where the pattern has a space."""
    if search(pattern, output):
        return True
    wrapped = _SPACE_OR_SKIPPED.sub(lambda found: r"\s+" if found[1] else found[0], pattern)
    try:
        return wrapped != pattern and bool(search(wrapped, output))
    except ValueError:  # loosening took it past a limit
        return False
