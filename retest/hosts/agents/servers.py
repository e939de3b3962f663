"""retest's MCP server, started by retest itself each time that an agent connects.

Were the agent to start it, the server would lose most of its environment, its last words would go
unheard, and it would be killed before it had removed its sandboxes.
"""

import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryFile

from retest.hosts.agents.processes import Family, how_it_ended
from retest.model.output import TAIL

_GRACE = 20  # seconds in which to remove its sandboxes


class Servers:
    def __init__(self, command: list[str], root: Path, address: Path) -> None:
        self._command, self._root = command, root
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(str(address))
        self._listener.listen()
        self._listener.setblocking(False)
        self._started: list[_Server] = []
        self.relay = [
            sys.executable,
            "-IS",
            str(Path(__file__).with_name("relay.py")),
            str(address),
        ]

    def attend(self) -> str | None:
        """Serves whoever is waiting. If a server has died, gives what it said."""
        with suppress(BlockingIOError):
            connection, _ = self._listener.accept()
            connection.setblocking(True)
            try:
                self._started.append(_Server(self._command, self._root, connection))
            except OSError as error:
                connection.close()
                return f"{error.filename}: {error.strerror}"
        for server in [each for each in self._started if each.has_ended]:
            words = server.last_words() if server.is_still_wanted else None
            self._started.remove(server)
            server.close()
            if words:
                return words
        return None

    def close(self) -> None:
        self._listener.close()
        with ExitStack() as each:
            for server in self._started:
                each.callback(server.close)


class _Server:
    def __init__(self, command: list[str], root: Path, connection: socket.socket) -> None:
        self._connection = connection
        self._errors = TemporaryFile()  # noqa: SIM115
        self._family = Family(
            command, cwd=root, stdin=connection, stdout=connection, stderr=self._errors
        )

    @property
    def has_ended(self) -> bool:
        return self._family.head.poll() is not None

    @property
    def is_still_wanted(self) -> bool:
        try:
            return bool(self._connection.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT))
        except BlockingIOError:
            return True
        except ConnectionError:
            return False

    def last_words(self) -> str:
        self._errors.seek(max(0, self._errors.seek(0, 2) - TAIL))
        said = self._errors.read().decode(errors="replace").strip()
        return said or how_it_ended(self._family.head.returncode)

    def close(self) -> None:
        with self._connection, self._errors:
            try:
                self._family.head.send_signal(signal.SIGTERM)
                with suppress(OSError):
                    self._connection.shutdown(socket.SHUT_RDWR)
                with suppress(subprocess.TimeoutExpired):
                    self._family.head.wait(_GRACE)
            finally:
                self._family.kill()
