"""Sending a script to the shell in a box, and reading its output up to a random end mark.

Output and time are measured here, on the host, so they are alike on every back end.
"""

import os
import time
from collections.abc import Callable

from retest.sandbox.box import FAREWELL, ShellLink
from retest.sandbox.protocol import Cap, Unavailable

OWN_SCRIPT_SECONDS = 120
_WATCH_SECONDS = 0.05
_HELD = 2048  # bytes kept back from `write`, as they may hold the start of the mark


class Stopped(Exception):
    def __init__(self, cap: Cap) -> None:
        self.cap = cap


def run_own_script(box: ShellLink, script: str) -> bytes:
    """Run a script that is not the user's, and return its output."""
    output = bytearray()
    try:
        ask(box, script, "", output.extend, OWN_SCRIPT_SECONDS, 2**26)
    except Stopped as stop:
        raise Unavailable(f"the sandbox's limit on {stop.cap} is too low for it to start") from None
    return bytes(output)


def ask(
    box: ShellLink,
    script: str,
    reply: str,
    write: Callable[[bytes], object],
    timeout: float,
    room: int,
    afterwards: str = "",
) -> str:
    """Run a script, passing up to `room` bytes of output to `write`; then expand `reply`.

    `afterwards` is a silent script that is not waited for.
    """
    mark = os.urandom(12).hex().encode()
    box.send(os.fsencode(f'{script}\necho "{mark.decode()}{reply}"\n{afterwards}\n'))
    watch = _Watch(box, timeout)
    held = b""
    try:
        while (data := box.receive(watch.patience())) != b"":
            held += data or b""
            output, _, rest = held.partition(mark)
            if b"\n" in rest:
                held = output
                if len(output) > room:
                    raise Stopped(Cap.OUTPUT)
                return rest.partition(b"\n")[0].decode(errors="replace")
            if len(output) > room + len(mark):
                raise Stopped(Cap.OUTPUT)
            if passed := output[:-_HELD]:
                write(passed)
                held, room = held[len(passed) :], room - len(passed)
            watch.check()
    finally:
        write(held)
    raise _early_end(box, held.decode(errors="replace"))


def _early_end(box: ShellLink, output: str) -> Exception:
    cause = box.cause_of_end()
    if isinstance(cause, Cap):
        return Stopped(cause)
    output, farewell, _ = output.partition(FAREWELL)
    said = " ".join(output.split())[-300:]
    cause = "its shell ended" if farewell else cause
    return Unavailable(f"the sandbox ended early: {cause}" + (f' ("{said}")' if said else ""))


class _Watch:
    def __init__(self, box: ShellLink, timeout: float) -> None:
        self._box = box
        self._deadline = time.monotonic() + timeout
        self._next_look = time.monotonic() + _WATCH_SECONDS

    def patience(self) -> float:
        return max(min(self._deadline, self._next_look) - time.monotonic(), 0)

    def check(self) -> None:
        now = time.monotonic()
        if now >= self._deadline:
            raise Stopped(Cap.TIME)
        if now >= self._next_look:
            if cap := self._box.overrun():
                raise Stopped(cap)
            # A large box is slow to measure: spend at most a fifth of the time on it.
            self._next_look = now + max(_WATCH_SECONDS, 5 * (time.monotonic() - now))
