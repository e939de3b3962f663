"""What every back end provides. A failed command is a result; a failed sandbox raises."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from enum import StrEnum
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from retest.model.errors import CannotTell

# The `$0` of a step's shell. Spelt so, its complaints can't be confused with those of a shell that
# some program starts, or with a file that quotes one.
OWN_SHELL = "/bin//sh"


class Unavailable(CannotTell):
    """The sandbox could not be had, or broke. The message says why, and what to do."""


class Absent(Unavailable):
    """This machine lacks a back end, or does not allow it; another may do."""


class NeedsTrust(Unavailable):
    """An image would have to be pulled or built first."""


class Cap(StrEnum):
    TIME = "time"
    MEMORY = "memory"
    PROCESSES = "processes"
    DISK = "disk"
    OUTPUT = "output"


class Step(Struct, frozen=True):
    """A command for `sh -c`, at the project's root."""

    command: str
    timeout: float


class Ran(Struct, frozen=True):
    exit_code: int | None  # None if it was stopped
    output: str  # stdout and stderr together, unmasked
    seconds: float  # the command's own time, without the sandbox's
    hit: Cap | None = None
    # Back ends leave these to `diagnosis.examined`.
    command: str = ""  # as the user wrote it
    complaints: tuple[str, ...] = ()  # of its own shell, wherever it sent its errors
    secrets: tuple[str, ...] = ()  # to mask in whatever is quoted


class Server(Struct, frozen=True):
    """A service to start. Both commands are for `sh -c`, at the project's root."""

    name: str
    start: str
    ready: str
    timeout: float  # for it to become ready


class Outage(Struct, frozen=True):
    """A service that never became ready, or that went down."""

    server: Server
    was_ready: bool
    start: Ran  # with the end of its log, and no exit code if it is still running
    ready: Ran | None  # how it was last refused, if it is still running


class Trial(Struct, frozen=True):
    """What happened in one fresh sandbox."""

    steps: tuple[Ran, ...]  # up to and including the first that failed or hit a cap
    changed: tuple[str, ...] = ()  # project files written or deleted, where that is known
    outage: Outage | None = None  # if so, the steps mean nothing, or never ran


class Sandbox(Protocol):
    """One profile on one back end. Any number of threads may use it at once."""

    @property
    def backend(self) -> str: ...

    @property
    def unenforced(self) -> tuple[Cap, ...]: ...

    def run(
        self, steps: Sequence[Step], fetched: Path | None = None, servers: Sequence[Server] = ()
    ) -> Trial:
        """Run the steps in order, in one fresh copy-on-write view of the project.

        `fetched`, from `fetch`, is readable at `$RETEST_FETCHED`. `servers` are started there
        first, and never as root.
        """

    def run_warm(self, step: Step) -> Ran | None:
        """Run one step as `run` would, but in a warm sandbox that nothing has left a trace in.

        It can't affect any other step. None means that it was not run: use `run`.
        """

    def fetch(self, step: Step) -> AbstractContextManager[tuple[Ran, Path]]:
        """Run a step with network and without the project, to fill `$RETEST_FETCHED`."""

    def difference(self, command: str) -> str | None:
        """How the sandbox differs from the host in a way that could sway this command."""

    def close(self) -> None:
        """Stop whatever still runs, in any thread, and remove all that was made."""
