"""`--verbose`: the package's log, on stderr."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

from retest.cli.terminal import dim, say
from retest.model.output import masked


class _ToTerminal(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._start = time.time()

    def emit(self, record: logging.LogRecord) -> None:
        # On one line, so that a project's text can't pass for a line of ours.
        message = " ".join(masked(record.getMessage()).split())
        say(dim(f"[{record.created - self._start:7.3f}s] {message}"), err=True)


@contextmanager
def logging_to_stderr() -> Iterator[None]:
    """Only our own log: those of libraries may hold anything."""
    log, handler = logging.getLogger("retest"), _ToTerminal()
    level, propagate = log.level, log.propagate
    log.addHandler(handler)
    log.setLevel(logging.DEBUG)
    log.propagate = False
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
        log.propagate = propagate
