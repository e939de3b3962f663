"""What a back end has to do: start a shell in the world that a plan describes."""

from pathlib import Path
from typing import Protocol

from retest.sandbox.plan import Plan, User
from retest.sandbox.protocol import Cap

FAREWELL = "[the shell has ended]"

# A box's first process. When its input ends, as it does however retest dies, or when the shell
# does, it ends too, and the kernel kills all that is left in its PID namespace. The traps let it
# outlive a command's `kill 0`.
_FIRST_PROCESS = f"""
trap : HUP INT TERM
{{ trap '' HUP INT TERM; cat; kill -9 0; }} | {{ trap : HUP INT TERM; /bin/sh 2>&1; kill -9 0; }}
echo '{FAREWELL}'
"""
ENTRYPOINT = ("/bin/sh", "-c", _FIRST_PROCESS)


class ShellLink(Protocol):
    """The input and output of a shell in a box."""

    def send(self, data: bytes) -> None: ...

    def receive(self, timeout: float) -> bytes | None:
        """The next output: None if there is none in time, and empty once the box has ended."""

    def overrun(self) -> Cap | None:
        """A cap that the kernel does not hold the box to, and that it is past."""

    def cause_of_end(self) -> Cap | str:
        """The cap that ended the box; else, in words, what would end one without its FAREWELL."""


class Box(ShellLink, Protocol):
    """A running ENTRYPOINT. One thread uses it at a time, but any may `stop` it."""

    def second_shell(self, user: User) -> ShellLink:
        """Start one, if its plan `serves`. Only a container can have a second user."""

    def stop(self) -> None:
        """Begin to end it."""

    def remove(self) -> None:
        """End it, wait, and remove what it wrote. Never raises."""


class Backend(Protocol):
    name: str
    unenforced: tuple[Cap, ...]
    overlays: bool  # writes show under CHANGES; otherwise the layers are copies

    def user(self, project: Path) -> User: ...

    def start(self, plan: Plan) -> Box: ...

    def close(self) -> None: ...
