"""The one place where errors become a message and an exit code."""

import errno
import io
import logging
import os
import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import click

from retest.model.explaining import explained, own_fault
from retest.model.output import printable
from retest.system.actions import inert

CRASHED = 70  # EX_SOFTWARE. Python's own 1 would read as "needs review".

log = logging.getLogger(__name__)


class _Terminated(KeyboardInterrupt):
    """SIGTERM, which unwinds as Ctrl-C does so that sandboxes are removed."""


def _terminate(*_: object) -> NoReturn:
    raise _Terminated


@contextmanager
def told_in_words() -> Iterator[None]:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # as stderr does, in a narrow locale
    previous = signal.signal(signal.SIGTERM, _terminate)
    try:
        yield
    except KeyboardInterrupt as stop:
        number = signal.SIGTERM if isinstance(stop, _Terminated) else signal.SIGINT
        _leave("stopped; every result printed so far is saved", 128 + number)
    except (click.ClickException, click.exceptions.Exit, click.Abort):
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno == errno.EPIPE:
            # The reader of a pipe has gone. Python would complain again as it flushed.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(128 + signal.SIGPIPE)
        if told := explained(error):
            _leave(str(told), told.exit_code)
        log.info("%s", traceback.format_exc())
        _leave(own_fault(error), CRASHED)
    finally:
        signal.signal(signal.SIGTERM, previous)


def _leave(message: str, exit_code: int) -> NoReturn:
    click.echo(inert(f"retest: {printable(message)}"), err=True)
    sys.exit(exit_code)
