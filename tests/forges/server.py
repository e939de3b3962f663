"""A forge on loopback, which answers as GitHub's and GitLab's API documents say."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ISSUE = "https://github.com/acme/frob/issues/12"
PATH = "/repos/acme/frob/issues/12"
OPEN = {"state": "open", "state_reason": None}
FIXED = {"state": "closed", "state_reason": "completed", "closed_at": "2026-03-01T10:00:00Z"}


class Forge(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.routes = {}
        self.requests = []  # each one's path and headers
        self.statuses = []
        self.closing = threading.Event()

    def answer(self, path, body=b"", status=200, headers=None):
        """`body` is JSON, bytes, or a function that writes the whole reply."""
        self.routes[path] = body, status, headers or {}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        body, status, headers = self.server.routes.get(self.path, ({"message": "No"}, 404, {}))
        if headers.get("ETag", "") == self.headers.get("If-None-Match"):
            body, status = b"", 304
        self.server.statuses.append(status)
        with suppress(OSError):  # the client has had enough
            if callable(body):
                return body(self.wfile)
            data = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(data)}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)
        return None

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    with Forge() as forge:
        threading.Thread(target=forge.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield forge
        finally:
            forge.closing.set()
            forge.shutdown()
