"""The list of a fleet's repositories."""

import os
import re
import sys
from pathlib import Path
from urllib.parse import unquote

from msgspec import Struct

from retest.model.directive import digest
from retest.model.errors import RetestError
from retest.model.output import masked
from retest.model.units import format_size
from retest.system.git import Login
from retest.system.root import project_root
from retest.system.text import decode

LARGEST_LIST = 4 * 2**20
LONGEST_LINE = 2000
_SHORTEST_TOKEN = 16

_COMMENT = re.compile(r"(?:^|\s)#.*")
_QUOTED = re.compile(r"""(["'])(.*)\1""")
_URL = re.compile(
    r"(?P<scheme>[A-Za-z][\w+.-]*)://"
    # A password with a bare `/` in it is still one, unlike a port before a path's `/@`.
    r"(?:(?P<login>[^/]*|[^/:]*:(?!\d+/(?:.*/)?@).*)@(?=[^@/]*(?:/|$)))?"
    r"(?P<host>[^/?#]*)(?P<path>[^?#]*)"
)
_SCP_LIKE = re.compile(r"[^/:]{2,}:")  # as git tells `host:path` from a folder, and from `C:`
_BARE_PASSWORD = re.compile(r"^[^/:@]*:[^/]*@")


class Member(Struct, frozen=True):
    name: str  # as it was listed, but for any credentials
    address: str  # a folder's absolute path, or a URL with no credentials
    is_url: bool
    login: Login | None = None

    @property
    def needs_a_clone(self) -> bool:
        is_bare = all(os.path.exists(f"{self.address}/{name}") for name in ("HEAD", "objects"))
        return self.is_url or is_bare

    @property
    def short_name(self) -> str:
        last = re.split(r"[/:\\]", self._identity)[-1]
        return re.sub(r"[^\w.-]", "-", last, flags=re.ASCII).strip(".")[:60] or "project"

    @property
    def key(self) -> str:
        """A name for a folder that is this repository's alone, and the same in every run."""
        return f"{self.short_name}-{digest(self._identity)[:12]}"

    def hide_secrets(self, text: str) -> str:
        """A token is often given as the user's name, with no password."""
        secret = self.login and self.login.password
        if self.login and not secret and len(self.login.user) >= _SHORTEST_TOKEN:
            secret = self.login.user
        return masked(text, (secret,) if secret else ())

    @property
    def _identity(self) -> str:
        return self.address.rstrip("/").removesuffix(".git") if self.is_url else self.address


def read_members(path: Path) -> list[Member]:
    """In order, and each once. `-` is stdin."""
    members: dict[str, Member] = {}
    for number, line in enumerate(_text_of(path).split("\n"), 1):
        line = _COMMENT.sub("", line).strip().removeprefix("\ufeff")
        line = quoted[2] if (quoted := _QUOTED.fullmatch(line)) else line
        if not _is_one_address(line):  # it is not quoted, since it may hold a password
            raise RetestError(f"{path}:{number}: this is no folder or git URL; list one on a line")
        if line:
            member = _member(line, path.parent)
            is_here = not member.needs_a_clone and os.path.isdir(member.address)
            members.setdefault(project_root(member.address) if is_here else member.key, member)
    if not members:
        raise RetestError(f"{path} names no repository; list a folder or git URL on each line")
    return list(members.values())


def _is_one_address(line: str) -> bool:
    if len(line) > LONGEST_LINE or "\0" in line:
        return False
    return line.count("://") == bool(_URL.match(line))


def _text_of(path: Path) -> str:
    if path.is_dir():
        remedy = "LIST is a file with a folder or git URL on each line, as from `ls -d */`"
        raise RetestError(f"{path} is a folder; {remedy}")
    try:
        with sys.stdin.buffer if path == Path("-") else path.open("rb") as file:
            data = file.read(LARGEST_LIST + 1)
    except OSError as error:
        raise RetestError(f"the list {path} can't be read: {error.strerror}") from None
    if len(data) > LARGEST_LIST:
        raise RetestError(f"the list {path} is larger than {format_size(LARGEST_LIST)}")
    return decode(data)


def _member(line: str, beside: Path) -> Member:
    if url := _URL.match(line):
        return _at_url(url["scheme"].lower(), url["login"], url["host"], url["path"])
    typed = os.path.expanduser(line)
    places = (os.path.join(beside, typed), typed)
    found = next(filter(os.path.exists, places), None)
    if not found and _SCP_LIKE.match(line):
        address = _BARE_PASSWORD.sub("", line)
        return Member(address, address, is_url=True)
    return Member(line.rstrip("/") or line, os.path.abspath(found or places[0]), is_url=False)


def _at_url(scheme: str, userinfo: str | None, host: str, path: str) -> Member:
    user, _, password = (userinfo or "").partition(":")
    is_web = scheme in ("http", "https")
    account = f"{user}@" if user and "ssh" in scheme else ""  # such as git@, and no secret
    address = f"{scheme}://{account}{host}{path}"
    login = Login(f"{scheme}://{host}", unquote(user), unquote(password))
    return Member(address, address, is_url=True, login=login if is_web and userinfo else None)
