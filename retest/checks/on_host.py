"""Running a trusted command on the host itself, with a time-out and nothing left behind."""

import os
import selectors
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from retest.sandbox.protocol import OWN_SHELL, Cap, Ran, Server, Step, Trial, Unavailable
from retest.system.platforms import NEEDS_WSL, is_windows

MOST_OUTPUT = 16 * 2**20
# Our end of stdin closes however we die, and the watcher then kills the command's whole group.
_WRAPPER = (
    "exec 3<&0; (read _ <&3; kill -KILL 0) >/dev/null 2>&1 & "
    f'exec sh -c "$0" {OWN_SHELL} </dev/null 3<&-'
)


class Unsandboxed:
    """Stands in for a sandbox, for predicates with `on_host = true`."""

    backend = "host"
    unenforced = (Cap.MEMORY, Cap.PROCESSES, Cap.DISK)

    def __init__(self, root: Path) -> None:
        self._root = root
        self._running: set[subprocess.Popen[bytes]] = set()

    def run(
        self, steps: Sequence[Step], fetched: Path | None = None, servers: Sequence[Server] = ()
    ) -> Trial:
        assert not servers  # an entry can't have both
        if is_windows():
            raise Unavailable(NEEDS_WSL)
        (step,) = steps  # only experiments have several, and they never run here
        start = time.monotonic()
        with subprocess.Popen(
            ["/bin/sh", "-c", _WRAPPER, step.command],
            cwd=self._root,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        ) as process:
            self._running.add(process)
            try:
                output, hit = _collect(process, start + step.timeout)
            finally:
                self._running.discard(process)
                _kill(process)
        exit_code = None if hit or process.returncode < 0 else process.returncode
        return Trial((Ran(exit_code, output, time.monotonic() - start, hit),))

    def run_warm(self, step: Step) -> None:
        return None

    def fetch(self, step: Step) -> AbstractContextManager[tuple[Ran, Path]]:
        raise Unavailable("a violation never runs on the host")

    def difference(self, command: str) -> None:
        return None

    def close(self) -> None:
        for process in list(self._running):
            _kill(process)


def _collect(process: subprocess.Popen[bytes], deadline: float) -> tuple[str, Cap | None]:
    """Read until the command exits, even if something that it started still holds the pipe."""
    assert process.stdout
    output = bytearray()
    hit = None
    with selectors.DefaultSelector() as selector:
        selector.register(process.stdout, selectors.EVENT_READ)
        while hit is None:
            exited = process.poll() is not None
            ready = selector.select(0 if exited else 0.01)
            chunk = os.read(process.stdout.fileno(), 65536) if ready else b""
            output += chunk
            if exited and not chunk:
                break
            if ready and not chunk:
                selector.unregister(process.stdout)
            if len(output) > MOST_OUTPUT:
                hit = Cap.OUTPUT
            elif time.monotonic() > deadline:
                hit = Cap.TIME
    return output.decode(errors="replace"), hit


def _kill(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
