"""The input and output of a process in a container, over a connection to the engine."""

import socket
from contextlib import suppress
from typing import Any

from retest.sandbox.protocol import Cap

_HEADER = 8  # bytes before each piece of output: its stream, then its length


class Stream:
    def __init__(self, attachment: Any) -> None:
        self._attachment = attachment
        # A file-like wrapper, except over TLS or SSH.
        self._socket: socket.socket = getattr(attachment, "_sock", attachment)
        self._unread = b""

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
        return "the Docker engine dropped the connection, or stopped the container"

    def hang_up(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        # The response goes first: left to the collector, it would flush a closed socket.
        if (response := getattr(self._attachment, "_response", None)) is not None:
            response.close()
        self._attachment.close()
        self._socket.close()

    def _unframed(self, data: bytes) -> bytes:
        data = self._unread + data
        pieces = []
        start = 0
        while (end := start + _HEADER + int.from_bytes(data[start + 4 : start + 8])) <= len(data):
            pieces.append(data[start + _HEADER : end])
            start = end
        self._unread = data[start:]
        return b"".join(pieces)
