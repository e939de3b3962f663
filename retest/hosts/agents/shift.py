"""One stretch of an agent's work: its server, its deadline, and the programs that it runs."""

import math
import os
import selectors
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from retest.hosts.agents.processes import Family, how_it_ended
from retest.hosts.agents.servers import Servers
from retest.model.errors import RetestError
from retest.model.output import TAIL, tail
from retest.operations.author.agent import Assignment, Ending
from retest.system.platforms import NEEDS_WSL, is_windows

TOOL_SECONDS = 24 * 3600  # no limit to speak of: each check has its own time-out
START_SECONDS = 300

_TICK = 0.05  # seconds
_GRACE = 5  # seconds between asking a program to stop and killing it
_LONGEST_LINE = 8 * 2**20
_LONGEST_TEMP = 70  # a socket's whole path can have 104 bytes
_LONGEST_QUOTE = 400


class Shift:
    """Use `begin`. Once something has gone wrong, or time is up, `run` starts nothing more."""

    def __init__(
        self, assignment: Assignment, meanwhile: Callable[[], None], folder: Path, servers: Servers
    ) -> None:
        self.folder = folder  # private, and gone afterwards
        self.server = {"command": servers.relay[0], "args": servers.relay[1:]}
        self._servers, self._meanwhile = servers, meanwhile
        seconds = math.inf if assignment.seconds is None else assignment.seconds
        self._deadline = time.monotonic() + seconds
        self._out_of_time = False
        self._failure: str | None = None
        self._interruption: KeyboardInterrupt | None = None
        self._errors = b""

    @classmethod
    @contextmanager
    def begin(cls, assignment: Assignment, meanwhile: Callable[[], None]) -> Iterator["Shift"]:
        if is_windows():
            raise RetestError(NEEDS_WSL)
        parent = None if len(tempfile.gettempdirb()) <= _LONGEST_TEMP else "/tmp"
        with (
            tempfile.TemporaryDirectory(prefix="retest-", dir=parent) as name,
            closing(Servers(assignment.server, assignment.root, Path(name, "mcp"))) as servers,
        ):
            yield cls(assignment, meanwhile, Path(name), servers)

    @property
    def is_cut_short(self) -> bool:
        return bool(self._out_of_time or self._failure or self._interruption)

    def fail(self, cause: str, said: str, remedy: str) -> None:
        """Stops the work. What goes wrong after that follows from it, and is not told."""
        if not self.is_cut_short:
            quoted = " ".join(tail(said).split())
            if len(quoted) > _LONGEST_QUOTE:
                quoted = "…" + quoted[-_LONGEST_QUOTE:]
            self._failure = f"{cause} ({quoted}); {remedy}" if quoted else f"{cause}; {remedy}"

    def complaint(self, code: int) -> str:
        """The end of the last program's stderr, and its exit code."""
        said = self._errors.decode(errors="replace").strip()
        return f"{said}; {how_it_ended(code)}" if said else how_it_ended(code)

    def ending(
        self,
        last_words: str,
        tokens: int | None = None,
        dollars: float | None = None,
        out_of_money: bool = False,
    ) -> Ending:
        return Ending(
            dollars=dollars,
            tokens=tokens,
            last_words=tail(last_words).strip(),
            out_of_time=self._out_of_time,
            out_of_money=out_of_money,
            failure=self._failure,
            interruption=self._interruption,
        )

    def run(
        self,
        command: Sequence[str],
        hear: Callable[[bytes], None],
        *,
        stdin: str = "",
        cwd: Path | None = None,
        variables: Mapping[str, str] = {},
        ask_with: signal.Signals = signal.SIGTERM,
    ) -> int:
        """Gives `hear` each line of its stdout. The exit code is 0 if it was cut short."""
        if self.is_cut_short:
            return 0
        self._errors = b""
        with ExitStack() as afterwards:
            # From a file, which unlike a pipe can't fill up.
            given = afterwards.enter_context(tempfile.TemporaryFile())
            given.write(stdin.encode(errors="replace"))
            given.seek(0)
            try:
                family = Family(
                    command,
                    cwd=cwd or self.folder,
                    env={**os.environ, "PWD": str(cwd or self.folder), **variables},
                    stdin=given,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                )
            except OSError as error:
                self.fail(f"`{command[0]}` can't be run", str(error.strerror), "install it again")
                return 0
            afterwards.callback(family.kill)
            output = afterwards.enter_context(
                closing(_Output(family.head, hear, self._keep_errors))
            )
            afterwards.callback(_wind_up, family, output, ask_with)
            try:
                while family.head.poll() is None and not self.is_cut_short:
                    output.read()
                    self._look_around()
            except KeyboardInterrupt as interruption:
                self._interruption = interruption
        return 0 if self.is_cut_short else family.head.returncode

    def _look_around(self) -> None:
        if (said := self._servers.attend()) is not None:
            self.fail("retest's MCP server stopped", said, "`retest mcp` may show why")
        if time.monotonic() >= self._deadline and not self.is_cut_short:
            self._out_of_time = True
        self._meanwhile()

    def _keep_errors(self, chunk: bytes) -> None:
        self._errors = (self._errors + chunk)[-TAIL:]


class _Output:
    """A program's stdout and stderr, read as they come and never held whole."""

    def __init__(
        self,
        process: subprocess.Popen[bytes],
        hear: Callable[[bytes], None],
        hear_errors: Callable[[bytes], None],
    ) -> None:
        assert process.stdout
        assert process.stderr
        self._pipes = (process.stdout, process.stderr)
        self._hear, self._partial = hear, bytearray()
        self._selector = selectors.DefaultSelector()
        self._selector.register(process.stdout, selectors.EVENT_READ, self._split)
        self._selector.register(process.stderr, selectors.EVENT_READ, hear_errors)

    @property
    def is_open(self) -> bool:
        return bool(self._selector.get_map())

    def read(self) -> None:
        """Whatever comes within a tick, so that a chatty program sets no faster pace."""
        until = time.monotonic() + _TICK
        while (left := until - time.monotonic()) > 0:
            for key, _ in self._selector.select(left):
                chunk = os.read(key.fd, 65536)
                if not chunk:
                    self._selector.unregister(key.fileobj)
                key.data(chunk)

    def close(self) -> None:
        self._selector.close()
        for pipe in self._pipes:
            pipe.close()

    def _split(self, chunk: bytes) -> None:
        *ends, rest = (chunk or b"\n").split(b"\n")
        for end in ends:
            self._hear(bytes(self._partial + end))
            self._partial.clear()
        if len(self._partial) > _LONGEST_LINE:
            self._partial.clear()
        self._partial += rest


def _wind_up(family: Family, output: _Output, ask_with: signal.Signals) -> None:
    """Asks whatever is left to stop, and hears it out, since it may yet say what it cost."""
    family.send(ask_with if family.head.poll() is None else signal.SIGTERM)
    until = time.monotonic() + _GRACE
    while (output.is_open or family.head.poll() is None) and time.monotonic() < until:
        output.read()
