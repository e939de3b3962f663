"""Reading JSON from one server, within limits of time and size. No request leaves that server."""

import http.client
import logging
import threading
import time
import urllib.request
from collections.abc import Mapping
from concurrent.futures import Future
from email.message import Message
from pathlib import Path
from typing import NamedTuple, TypeVar
from urllib.parse import urljoin, urlsplit

import msgspec

from retest import __version__
from retest.model.errors import CannotTell
from retest.model.units import format_duration, format_size
from retest.system.cache import Kept
from retest.system.forges.servers import ForgeServer

LONGEST_WAIT = 20  # seconds for all that is asked about one issue
LARGEST_REPLY = 8 * 2**20
MOST_REDIRECTS = 5
_REDIRECTS = (301, 302, 303, 307, 308)

T = TypeVar("T")

log = logging.getLogger(__name__)


class _Reply(NamedTuple):
    status: int
    headers: Message
    body: bytes


class _AsItComes(urllib.request.HTTPErrorProcessor):
    """Left to itself, urllib follows a redirect to any host, and takes the token along."""

    def http_response(self, request: urllib.request.Request, response: T) -> T:
        return response

    https_response = http_response


class Client:
    def __init__(self, server: ForgeServer, root: Path) -> None:
        self._server = server
        self._root = root
        self._limited: str | None = None
        self.token = server.token()
        self.allow(LONGEST_WAIT)

    def allow(self, seconds: float) -> None:
        """Start the clock for the requests to come."""
        self._seconds = min(seconds, LONGEST_WAIT)
        self._deadline = time.monotonic() + self._seconds

    def get(self, path: str, kind: type[T], headers: Mapping[str, str]) -> T:
        """Raises CannotTell. What has not changed is not sent again, and costs no quota."""
        url = self._server.api + path
        for _ in range(MOST_REDIRECTS + 1):
            kept = Kept[tuple[str, T]](self._root, url, tuple[str, kind], self.token)  # type: ignore[valid-type]
            known = kept.get()
            reply = self._exchange(
                url, {**headers, **({"If-None-Match": known[0]} if known else {})}
            )
            log.debug("%s answers %d", url, reply.status)
            if reply.status in _REDIRECTS:
                url = self._redirected(url, reply.headers.get("Location", ""))
                continue
            if reply.status == 304 and known:
                return known[1]
            value = self._decoded(reply, kind)
            if (tag := reply.headers.get("ETag", "")) and tag.isascii() and tag.isprintable():
                kept.put((tag, value))
            return value
        raise CannotTell(f"{self._server.host} redirects more than {MOST_REDIRECTS} times")

    def _exchange(self, url: str, headers: Mapping[str, str]) -> _Reply:
        """In a thread, since a socket's timeout bounds neither a look-up nor a trickle."""
        if self._limited:  # to go on asking is to risk a ban
            raise CannotTell(self._limited)
        host, left = self._server.host, max(self._deadline - time.monotonic(), 0.001)
        reply = Future[_Reply]()

        def fetch() -> None:
            try:
                reply.set_result(self._fetched(url, headers, left))
            except Exception as error:
                reply.set_exception(error)

        threading.Thread(target=fetch, daemon=True).start()
        try:
            return reply.result(left)
        except (OSError, http.client.HTTPException, ValueError) as error:
            cause = getattr(error, "reason", error)
            if isinstance(cause, TimeoutError):
                late = f"did not answer within {format_duration(self._seconds)}"
                raise CannotTell(f"{host} {late}") from None
            words = getattr(cause, "strerror", None) or type(error).__name__
            raise CannotTell(f"{host} could not be asked: {words}") from None

    def _fetched(self, url: str, headers: Mapping[str, str], timeout: float) -> _Reply:
        # A proxy would read the token in plain HTTP, and has a loopback of its own.
        proxies = urllib.request.ProxyHandler({} if self._server.is_on_loopback else None)
        request = urllib.request.Request(
            url, headers={"User-Agent": f"retest/{__version__}", **headers}
        )
        opener = urllib.request.build_opener(proxies, _AsItComes)
        with opener.open(request, timeout=timeout) as response:
            return _Reply(response.status, response.headers, response.read(LARGEST_REPLY + 1))

    def _redirected(self, url: str, location: str) -> str:
        try:
            target = urljoin(url, location)
            if location and urlsplit(target)[:2] == urlsplit(url)[:2]:
                return target
        except ValueError:
            pass
        raise CannotTell(f"{self._server.host} redirects to another server, which is not followed")

    def _decoded(self, reply: _Reply, kind: type[T]) -> T:
        host = self._server.host
        if reply.status != 200:
            raise CannotTell(self._refusal(reply))
        if len(reply.body) > LARGEST_REPLY:
            raise CannotTell(f"{host} sent more than {format_size(LARGEST_REPLY)}")
        try:
            return msgspec.json.decode(reply.body, type=kind)
        except (ValueError, msgspec.DecodeError, RecursionError):
            raise CannotTell(f"{host} sent something other than an issue") from None

    def _refusal(self, reply: _Reply) -> str:
        host, variables = self._server.host, self._server.token_variables
        remedy = f"; set {variables[0]}" if variables and not self.token else ""
        is_spent = (
            reply.headers.get("X-RateLimit-Remaining") == "0" or "Retry-After" in reply.headers
        )
        match reply.status:
            case 429 | 403 if reply.status == 429 or is_spent or b"rate limit" in reply.body:
                self._limited = f"the rate limit of {host} is used up{remedy}"
                return self._limited
            case 401 if self.token:
                return f"{host} refuses the token in {' or '.join(variables)}"
            case 401 | 403:
                return f"{host} does not let it be read{remedy}"
            case 404:
                return f"{host} does not find it, so it is private, deleted or misspelt{remedy}"
            case 410:
                return "it was deleted"
        return f"{host} answers with status {reply.status}"
