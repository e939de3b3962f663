"""One container, as a `Box`."""

import os
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from retest.sandbox.box import ENTRYPOINT
from retest.sandbox.docker.engine import OWNER_LABEL, Engine, engine_failures, repeating
from retest.sandbox.protocol import Cap
from retest.sandbox.stage import owner_tag

_HEADER = 8  # bytes before each piece of output: its stream, then its length


class Container:
    """It starts as an idle shell and takes commands on its input, so no retry can repeat one."""

    def __init__(self, engine: Engine, config: dict[str, Any], host: dict[str, Any]) -> None:
        self.name = f"retest-{os.urandom(8).hex()}"
        self.after_removal: Callable[[], None] = lambda: None
        self._engine = engine
        self._unread = b""
        self._attachment: Any = None
        try:
            with engine_failures("start a container"):
                engine.create(self.name, _contained(config, host))
                streams = {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1}
                self._attachment = engine.api.attach_socket(self.name, streams)
                # A file-like wrapper, except over TLS or SSH.
                self._socket: socket.socket = getattr(self._attachment, "_sock", self._attachment)
                engine.start(self.name)
        except BaseException:
            self.remove()
            raise

    def fileno(self) -> int:
        return self._socket.fileno()

    def send(self, data: bytes) -> None:
        with suppress(OSError):  # `receive` will find that it has ended
            self._socket.settimeout(60)
            self._socket.sendall(data)

    def receive(self, timeout: float) -> bytes | None:
        try:
            self._socket.settimeout(max(timeout, 0.001))
            data = self._socket.recv(2**16)
        except TimeoutError:
            return None
        except OSError:
            return b""
        return (self._unframed(data) or None) if data else b""

    def overrun(self) -> Cap | None:
        return None

    def cause_of_end(self) -> Cap | str:
        # Asked of the event log, since the container removes itself.
        query = {"since": 1, "filters": {"container": self.name, "event": "oom"}}
        with engine_failures("finish the command"):
            if repeating(lambda: list(self._engine.api.events(until=time.time(), **query))):
                return Cap.MEMORY
        return "the Docker engine dropped the connection, or stopped the container"

    def stop(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def remove(self) -> None:
        if self._attachment:
            # The response goes first: left to the collector, it would flush a closed socket.
            if (response := getattr(self._attachment, "_response", None)) is not None:
                response.close()
            self._attachment.close()
            self._socket.close()
        self._engine.remove(self.name)
        self.after_removal()

    def _unframed(self, data: bytes) -> bytes:
        data = self._unread + data
        pieces = []
        start = 0
        while (end := start + _HEADER + int.from_bytes(data[start + 4 : start + 8])) <= len(data):
            pieces.append(data[start + _HEADER : end])
            start = end
        self._unread = data[start:]
        return b"".join(pieces)


def _contained(config: dict[str, Any], host: dict[str, Any]) -> dict[str, Any]:
    return {
        "Entrypoint": ENTRYPOINT,
        "Cmd": [],
        "WorkingDir": "/",
        "Labels": {OWNER_LABEL: owner_tag()},
        "Healthcheck": {"Test": ["NONE"]},
        "OpenStdin": True,
        "StdinOnce": True,  # the input ends when our connection does
        "NetworkDisabled": True,  # half the start-up time of the network `none`
        **config,
        "HostConfig": {
            "AutoRemove": True,
            "Init": False,
            "ReadonlyRootfs": True,
            "CapDrop": ["ALL"],
            "SecurityOpt": ["no-new-privileges", "label=disable"],
            "LogConfig": {"Type": "none"},
            "NetworkMode": "none",
            "IpcMode": "private",
            "CgroupnsMode": "private",
            **host,
        },
    }
