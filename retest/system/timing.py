"""Logging how long a phase of the work took."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def timed(log: logging.Logger, phase: str) -> Iterator[None]:
    start = time.monotonic()
    try:
        yield
    finally:
        log.info("%s took %.3fs", phase, time.monotonic() - start)
