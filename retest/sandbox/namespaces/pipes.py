"""The input and output of a local shell."""

import os
import select
from contextlib import suppress
from typing import IO

from retest.sandbox.box import Box
from retest.sandbox.protocol import Cap

# The pipes go by name, since `sh` can't redirect from a descriptor above 9. The whole box holds
# them open, so only the end of the box can tell that this shell has ended.
_SECOND_SHELL = """
( trap : HUP INT TERM; /bin/sh </proc/self/fd/{} >/proc/self/fd/{} 2>&1; kill -9 0 ) &
"""


class Pipes:
    def __init__(self, input: IO[bytes], output: IO[bytes]) -> None:
        self._input, self._output = input, output
        self._ready = select.poll()
        self._ready.register(output, select.POLLIN)

    def send(self, data: bytes) -> None:
        with suppress(OSError):  # `receive` will find that it has ended
            self._input.write(data)
            self._input.flush()

    def receive(self, timeout: float) -> bytes | None:
        return os.read(self._output.fileno(), 2**16) if self._ready.poll(timeout * 1000) else None

    def cause_of_end(self) -> Cap | str:
        return "it failed to start, or was killed"

    def close(self) -> None:
        """Waits for the output to end, which it does when the last process has."""
        with suppress(OSError):
            self._input.close()
        while self.receive(10):
            pass
        self._output.close()


class SparePipes(Pipes):
    """For a second shell. A box has to inherit their far ends as it starts."""

    def __init__(self) -> None:
        (far_input, input), (output, far_output) = os.pipe(), os.pipe()
        super().__init__(os.fdopen(input, "wb"), os.fdopen(output, "rb"))
        self.far_ends = (far_input, far_output)
        self._box: Box | None = None

    def start_shell_in(self, box: Box) -> None:
        self._box = box
        box.send(_SECOND_SHELL.format(*self.far_ends).encode())

    def overrun(self) -> Cap | None:
        return self._box.overrun() if self._box else None
