"""Talking to a local container through two FIFOs, which spares the engine's relays.

Those cost a tenth as much again as a typical predicate. The engine's connection stays open as
the lifeline: the container ends when it does.
"""

import os
import select
from collections.abc import Callable
from pathlib import Path

from retest.sandbox.box import ShellLink
from retest.sandbox.docker import mounts
from retest.sandbox.docker.container import Container
from retest.sandbox.plan import User
from retest.sandbox.protocol import Cap
from retest.sandbox.stage import remove_tree

_INSIDE = Path("/run/retest/pipes")


class Piped:
    def __init__(
        self, folder: Path, user: User, start: Callable[[mounts.Mount], Container]
    ) -> None:
        self._folder = folder
        for name in ("in", "out"):
            os.mkfifo(folder / name, 0o600)
            os.chown(folder / name, user.uid, -1)
        self._container = start(mounts.read_only(_INSIDE, folder))
        # Open at both ends, so that neither side waits for the other to open it.
        self._input = os.open(folder / "in", os.O_RDWR | os.O_NONBLOCK)
        self._output = os.open(folder / "out", os.O_RDWR | os.O_NONBLOCK)
        self._readable = self._polling(self._output, select.POLLIN)
        self._writable = self._polling(self._input, select.POLLOUT)
        self._is_linked = True
        self._container.send(f"exec /bin/sh <{_INSIDE}/in >{_INSIDE}/out 2>&1\n".encode())

    def send(self, data: bytes) -> None:
        while data:
            try:
                data = data[os.write(self._input, data) :]
            except BlockingIOError:
                if [ready for ready, _ in self._writable.poll(60_000)] != [self._input]:
                    return  # anything else that is ready means an end, which `receive` will find

    def receive(self, timeout: float) -> bytes | None:
        ready = dict(self._readable.poll(timeout * 1000))
        if self._output not in ready:
            return self._container.receive(0) if ready else None
        if self._is_linked:  # the shell has them open now, and no command should find them
            self._is_linked = False
            for path in self._folder.iterdir():
                path.unlink()
        return os.read(self._output, 2**16)

    def overrun(self) -> Cap | None:
        return None

    def cause_of_end(self) -> Cap | str:
        return self._container.cause_of_end()

    def second_shell(self, user: User) -> ShellLink:
        return self._container.second_shell(user)

    def stop(self) -> None:
        self._container.stop()

    def remove(self) -> None:
        self._container.remove()
        os.close(self._input)
        os.close(self._output)
        remove_tree(self._folder)

    def _polling(self, pipe: int, event: int) -> "select.poll":
        poll = select.poll()
        poll.register(pipe, event)
        poll.register(self._container, select.POLLIN)
        return poll
