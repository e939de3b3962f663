"""The process in which a worker pays its visits. Unlike a thread, it can be stopped."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection

from retest.model.units import DAY
from retest.operations.fleet.visit import Visit, VisitReply
from retest.operations.job import Listener
from retest.operations.sweep.dispatch import Pick
from retest.system.python import start_python

_GRACE_SECONDS = 5  # in which to remove its sandboxes
_LONGEST_POLL = 20 * DAY  # seconds; the system counts milliseconds in 32 bits

Errand = Callable[[Visit, Listener], VisitReply]


class Stalled(Exception):
    """It showed no progress in time."""

    def __init__(self, test: Pick | None) -> None:
        self.test = test  # the one that it was waiting for, if any


class Died(Exception):
    """It was killed, or crashed."""


class VisitProcess:
    """Serves many visits, since starting Python takes longer than sweeping most repositories."""

    def __init__(self) -> None:
        self._line, theirs = Pipe()
        with theirs:
            # In a session of its own, neither git nor ssh has a terminal to ask for a password on.
            self._process = start_python(
                serve, stdin=subprocess.PIPE, stdout=theirs.fileno(), start_new_session=True
            )

    def call(self, errand: Errand, visit: Visit, patience: float) -> VisitReply:
        test = None
        try:
            self._line.send((errand, visit))
            while self._line.poll(min(patience, _LONGEST_POLL)):
                if isinstance(message := self._line.recv(), VisitReply):
                    return message
                test = message
        except (EOFError, OSError):
            raise Died from None
        raise Stalled(test)

    def end(self) -> None:
        """With all that it started. Any thread may call this, and more than once."""
        self._process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE_SECONDS)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        with self._process:
            pass


class _Pulse(Listener):
    def __init__(self, line: Connection) -> None:
        self._line = line

    def step(self) -> None:
        self._line.send(None)

    def waiting_for(self, pick: Pick | None) -> None:
        self._line.send(pick)


def serve() -> None:
    line = Connection(os.dup(sys.stdout.fileno()))
    lifeline = os.dup(sys.stdin.fileno())
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (sys.stdin, sys.stdout):  # out of the reach of whatever is started from here
        os.dup2(nowhere, stream.fileno())
    threading.Thread(target=_die_with_the_worker, args=[lifeline], daemon=True).start()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt, EOFError, ConnectionError):
        while True:
            errand, visit = line.recv()
            line.send(errand(visit, _Pulse(line)))


def _die_with_the_worker(lifeline: int) -> None:
    os.read(lifeline, 1)
    os.killpg(0, signal.SIGKILL)
