"""Which server answers for an issue, and whether it gets the user's token."""

import os
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from msgspec import Struct

from retest.model.errors import CannotTell
from retest.model.issue import Address, Forge


class _Conventions(Struct, frozen=True):
    host: str  # of the public one
    api: str
    path: str  # of the API, on any other host
    api_variable: str
    site_variable: str
    token_variables: tuple[str, ...]


_CONVENTIONS = {
    Forge.GITHUB: _Conventions(
        "github.com",
        "https://api.github.com",
        "/api/v3",
        "GITHUB_API_URL",
        "GITHUB_SERVER_URL",
        ("GITHUB_TOKEN", "GH_TOKEN"),
    ),
    Forge.GITLAB: _Conventions(
        "gitlab.com",
        "https://gitlab.com/api/v4",
        "/api/v4",
        "CI_API_V4_URL",
        "CI_SERVER_URL",
        ("GITLAB_TOKEN",),
    ),
}


class ForgeServer(Struct, frozen=True):
    api: str
    token_variables: tuple[str, ...] = ()  # none, unless it is the user's own
    is_stranger: bool = False  # only the project names it

    @property
    def host(self) -> str:
        return _host_of(self.api)

    @property
    def is_on_loopback(self) -> bool:
        return _is_on_loopback(self.api)

    def token(self) -> str | None:
        for name in self.token_variables:
            if token := os.environ.get(name, "").strip():
                if not (token.isascii() and token.isprintable()):
                    raise CannotTell(f"{name} has characters that no token has")
                return token
        return None


def server_for(address: Address) -> ForgeServer:
    """A token belongs to the server that the environment names, or else to the public one."""
    usual = _CONVENTIONS[address.forge]
    named = os.environ.get(usual.api_variable, "").strip().rstrip("/")
    if named and not _host_of(named):
        raise CannotTell(f"{usual.api_variable} is not an http or https address")
    if named and _answers_for(named, address.host, usual):
        is_private = urlsplit(named).scheme == "https" or _is_on_loopback(named)
        return ForgeServer(named, usual.token_variables if is_private else ())
    if address.host == usual.host:
        return ForgeServer(usual.api, () if named else usual.token_variables)
    return ForgeServer(f"{address.scheme}://{address.host}{usual.path}", is_stranger=True)


def is_stranger(address: Address) -> bool:
    with suppress(CannotTell):  # its test will say why
        return server_for(address).is_stranger
    return False


def _answers_for(api: str, host: str, usual: _Conventions) -> bool:
    """A company's forge may have a project of the same name as a public one, with other issues."""
    stands_in_for = usual.host if _is_on_loopback(api) else None
    site = _host_of(os.environ.get(usual.site_variable, "")) or stands_in_for
    return host == site or _host_of(api) in (host, f"api.{host}")


def _is_on_loopback(url: str) -> bool:
    name = urlsplit(url).hostname or ""
    with suppress(ValueError):
        return name == "localhost" or ip_address(name).is_loopback
    return False


def _host_of(url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and "@" not in parts.netloc:
            return parts.netloc.lower()
    return ""
