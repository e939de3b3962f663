"""A process to parse in. ast-grep can't be interrupted, and deep nesting overflows its stack."""

import atexit
import faulthandler
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import ParamSpec, TypeVar

from retest.model.errors import CannotTell
from retest.system.patterns import searching
from retest.system.python import start_python

PARSE_SECONDS = 10
MOST_CHARACTERS = 2_000_000  # a longer file is generated, and its tree would fill the memory

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class ParserStopped(CannotTell):
    """The parser ran out of time, failed or died."""


class _Worker:
    """Started when it is first needed, and again after it has died."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def ask(self, job: object) -> object:
        with self._lock:
            process = self._process = self._process or _start()
            assert process.stdin is not None
            assert process.stdout is not None
            try:
                pickle.dump(job, process.stdin)
                process.stdin.flush()
                return pickle.load(process.stdout)
            except BaseException:  # its next answer might be to this question
                self.stop()
                raise

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(OSError), process:
                process.kill()


_workers: dict[int, _Worker] = {}  # by process id, since a fork must not share its parent's


def apart(
    job: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result:
    """Call a function in the worker, within the time that the check has left."""
    worker = _workers.setdefault(os.getpid(), _Worker())
    with searching() as left:
        if left <= 0:
            raise ParserStopped("parsing was stopped at the check's `timeout`")
        seconds = min(left, PARSE_SECONDS)
        try:
            answer = worker.ask((seconds, job, args, kwargs))
        except (EOFError, OSError, pickle.UnpicklingError):
            raise ParserStopped(
                f"the parser crashed, or was stopped after {seconds:.2g}s"
            ) from None
    if isinstance(answer, ParserStopped):
        raise answer
    return answer  # type: ignore[return-value]


def _start() -> "subprocess.Popen[bytes]":
    pipe = subprocess.PIPE
    return start_python(serve, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)


@atexit.register
def _stop() -> None:
    if worker := _workers.get(os.getpid()):
        worker.stop()


def serve() -> None:
    """Answer until the parent closes the pipe, when EOFError ends the process."""
    while True:
        seconds, job, args, kwargs = pickle.load(sys.stdin.buffer)
        faulthandler.dump_traceback_later(seconds, exit=True)  # its timer needs no GIL
        try:
            answer = job(*args, **kwargs)
        except Exception as error:
            answer = ParserStopped(f"the parser failed: {error}")
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(answer, sys.stdout.buffer)
        sys.stdout.buffer.flush()
