"""`relay.py SOCKET`: what an agent starts as its MCP server. It joins stdio to the real one.

It is run as a script with no environment to count on, so it imports nothing of retest's.
"""

import os
import socket
import sys
import threading
from contextlib import suppress

CHUNK = 65536


def _send_requests(server: socket.socket) -> None:
    with suppress(OSError):
        while chunk := os.read(0, CHUNK):
            server.sendall(chunk)
        server.shutdown(socket.SHUT_WR)


def main(address: str) -> None:
    server = socket.socket(socket.AF_UNIX)
    server.connect(address)
    threading.Thread(target=_send_requests, args=[server], daemon=True).start()
    with suppress(ConnectionError, KeyboardInterrupt):
        while chunk := server.recv(CHUNK):
            sys.stdout.buffer.write(chunk)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    main(sys.argv[1])
