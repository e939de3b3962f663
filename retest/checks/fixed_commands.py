"""Running retest's own fixed commands, such as `git --version`, for claims about this machine."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import NoReturn

from retest.model.config import Profile
from retest.model.errors import CannotTell, NotAsked
from retest.probes import Shell
from retest.sandbox.diagnosis import examined, quoted
from retest.sandbox.protocol import Ran, Sandbox, Step, Unavailable

TIMEOUT = 20


@contextmanager
def mirror_shell(root: Path) -> Iterator[Shell]:
    """Always the plain host mirror, since an image would tell of another machine.

    It is opened for the first command, and no command is run twice.
    """
    with ExitStack() as opened:

        @cache
        def mirror() -> Sandbox | Unavailable:
            from retest.sandbox.backends import open_sandbox  # slow to import

            try:
                sandbox = open_sandbox(Profile(), root)
            except Unavailable as cause:
                return cause
            opened.callback(sandbox.close)
            return sandbox

        @cache
        def run(command: str) -> Ran:
            if isinstance(sandbox := mirror(), Unavailable):
                raise CannotTell(f"{quoted(command)} was not run: {sandbox}")
            if difference := sandbox.difference(command):
                raise CannotTell(f"{quoted(command)} would not behave as on the host: {difference}")
            step = Step(command, TIMEOUT)
            return examined(sandbox.run_warm(step) or sandbox.run([step]).steps[0], command, ())

        yield run


def not_asked(command: str) -> NoReturn:
    raise NotAsked(f"{quoted(command)} is run only by a sweep or an audit")
