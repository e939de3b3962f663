"""The one way that git is run. A failure is an error, and no setting sways it or runs a program."""

import logging
import os
import subprocess
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from retest.model.errors import Unseen
from retest.model.output import masked
from retest.system.timing import timed
from retest.system.worktrees import top_of

log = logging.getLogger(__name__)

# The user's own settings are still read, since `safe.directory` and their ignore rules are there.
_SETTINGS = {
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "core.alternateRefsCommand": "true",
    "core.untrackedCache": "false",
    "core.checkStat": "default",
    "core.trustctime": "true",
    "core.quotePath": "false",
    "submodule.recurse": "false",
    "color.ui": "never",
    "i18n.logOutputEncoding": "UTF-8",
    "log.showSignature": "false",
    "log.showRoot": "true",
    "log.follow": "false",
    "log.diffMerges": "separate",
    "diff.algorithm": "myers",
    "diff.relative": "false",
    "diff.orderFile": os.devnull,
    "diff.ignoreSubmodules": "none",
    "diff.submodule": "short",
    "gc.auto": "0",
    "maintenance.auto": "false",
}
_VARIABLES = {
    "GIT_OPTIONAL_LOCKS": "0",  # we only look
    "GIT_NO_LAZY_FETCH": "1",  # a partial clone's objects are never fetched
    "GIT_ALLOW_PROTOCOL": "none",  # not by an older git either
    "GIT_NO_REPLACE_OBJECTS": "1",
    "LC_ALL": "C",
}
# Git's other variables aim it at another repository, as in a hook, or change what it prints.
_KEPT_VARIABLES = ("GIT_CONFIG_", "GIT_CEILING_", "GIT_DISCOVERY_", "GIT_EXEC_PATH", "GIT_TEST_")
# Any other command may read a file of the work tree, and so would run its filter.
_NEVER_FILTER = {
    "cat-file",
    "check-ignore",
    "config",
    "ls-tree",
    "rev-list",
    "rev-parse",
    "version",
}
# How the user reaches and signs in to a server.
_NETWORK_VARIABLES = ("GIT_SSH", "GIT_ASKPASS", "GIT_SSL_", "GIT_PROXY_", "GIT_HTTP_")
_NETWORK_SETTINGS = {
    "http.lowSpeedLimit": "1",  # give up on a server that sends nothing for a minute
    "http.lowSpeedTime": "60",
    "gc.auto": "6700",  # git's default, since each fetch adds to the clone
    "gc.autoDetach": "false",
    "maintenance.auto": "true",
    "maintenance.autoDetach": "false",
}
_GIVE_LOGIN = r"""!f() { printf 'username=%s\npassword=%s\n' "$GIT_USER" "$GIT_PASSWORD"; }; f"""
_GO_ON_AFTER_ERRORS = {"grep", "checkout"}  # past what they can't read, and exit as usual
_NO_FILTER = {"clean": "", "smudge": "", "process": "", "required": "false"}

_failures: ContextVar[list["GitError"] | None] = ContextVar("failures", default=None)


class GitError(Unseen):
    """Git gave no answer. The message has its own words for why."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        if (failures := _failures.get()) is not None:
            failures.append(self)


class Login(NamedTuple):
    server: str  # such as `https://example.com`; no other is given it
    user: str
    password: str

    def __repr__(self) -> str:
        return f"Login({self.server!r})"


def git_bytes(root: Path, *arguments: str, stdin: bytes = b"", no: Container[int] = ()) -> bytes:
    """What git prints. `no` are the exit codes by which this command says that it found nothing."""
    done = _run(root, arguments, stdin)
    skipped_some = arguments[0] in _GO_ON_AFTER_ERRORS and b"error: " in done.stderr
    if skipped_some or (done.returncode and done.returncode not in no):
        raise _failure(arguments[0], done.stderr)
    return done.stdout


def git(root: Path, *arguments: str, no: Container[int] = ()) -> str:
    return os.fsdecode(git_bytes(root, *arguments, no=no)).removesuffix("\n")


def git_paths(
    root: Path, *arguments: str, stdin: bytes = b"", no: Container[int] = ()
) -> list[str]:
    """The NUL-separated output of a command that was given `-z`."""
    return os.fsdecode(git_bytes(root, *arguments, stdin=stdin, no=no)).split("\0")[:-1]


def git_online(root: Path, *arguments: str, login: Login | None = None) -> str:
    """The only call that may use the network. A login is in no argument, and is never stored."""
    settings = _SETTINGS | _NETWORK_SETTINGS
    variables = {k: v for k, v in os.environ.items() if k.startswith(_NETWORK_VARIABLES)}
    variables |= {"GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh", "GIT_TERMINAL_PROMPT": "0"}
    ways: list[dict[str, str]] = [{}]
    if login:
        variables |= {"GIT_USER": login.user, "GIT_PASSWORD": login.password}
        ways = [{"credential.helper": "", f"credential.{login.server}.helper": _GIVE_LOGIN}]
        if not login.password:  # if that is no token, it is a name for the user's own helper
            ways.append({f"credential.{login.server}.username": login.user})
    complaint = b""
    for way in ways:
        done = _start(root, arguments, b"", _environment(settings | way) | variables)
        if not done.returncode:
            return os.fsdecode(done.stdout)
        complaint = complaint or done.stderr  # a later one may quote the token
    raise _failure(arguments[0], complaint)


def in_repository(root: Path) -> bool:
    """Raises GitError for a repository that git refuses, or whose files are somewhere else."""
    if top_of(root) is None:
        return False
    done = _run(root, ("rev-parse", "--is-inside-work-tree"))
    if b"not a git repository (or any" in done.stderr:  # it has no exit code of its own
        return False
    if done.stdout.strip() != b"true":
        raise _failure("rev-parse", done.stderr or b"core.bare or core.worktree hides these files")
    return True


def head(root: Path) -> str | None:
    """To label a record or a report with. None if that is not known, for whatever cause."""
    with suppress(GitError):
        return git(root, "rev-parse", "--verify", "--quiet", "HEAD")
    return None


def path_in_repository(root: Path) -> str:
    """Such as `services/api/`; empty at the top of a repository, or outside any."""
    top = top_of(root)
    return "" if top in (None, root) else f"{root.relative_to(top or root).as_posix()}/"


@contextmanager
def noting_failures() -> Iterator[list[GitError]]:
    """Yields a list of the errors raised meanwhile in this thread, whoever then caught them."""
    outer, failures = _failures.get(), list[GitError]()
    token = _failures.set(failures)
    try:
        yield failures
    finally:
        _failures.reset(token)
        if outer is not None:
            outer += failures


def _run(
    root: Path, arguments: tuple[str, ...], stdin: bytes = b""
) -> subprocess.CompletedProcess[bytes]:
    settings = _SETTINGS | ({} if arguments[0] in _NEVER_FILTER else _filters_off(root))
    environment = _environment(settings)
    if arguments[0] == "clone":
        environment["GIT_ALLOW_PROTOCOL"] = "file"
    return _start(root, arguments, stdin, environment)


def _start(
    root: Path, arguments: tuple[str, ...], stdin: bytes, environment: dict[str, str]
) -> subprocess.CompletedProcess[bytes]:
    try:
        with timed(log, f"git {' '.join(arguments)[:200]}"):
            command = ["git", "-C", str(root), *arguments]
            return subprocess.run(command, input=stdin, capture_output=True, env=environment)
    except (OSError, ValueError) as error:  # ValueError is a NUL in a path
        raise _failure(arguments[0], f"it could not be started: {error}".encode()) from None


def _filters_off(root: Path) -> dict[str, str]:
    keys = git_paths(root, "config", "-z", "--name-only", "--get-regexp", r"^filter\.", no=[1])
    filters = {key.rpartition(".")[0] for key in keys}
    return {f"{name}.{key}": value for name in filters for key, value in _NO_FILTER.items()}


def _environment(settings: dict[str, str]) -> dict[str, str]:
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(_KEPT_VARIABLES)
    }
    # This is how `git -c` itself is passed on, and unlike that flag it takes a name with `=` in it.
    quoted = (f"{_quoted(key)}={_quoted(value)}" for key, value in settings.items())
    given = environment.get("GIT_CONFIG_PARAMETERS", "")
    return environment | _VARIABLES | {"GIT_CONFIG_PARAMETERS": " ".join([given, *quoted]).strip()}


def _quoted(text: str) -> str:
    return "'" + text.replace("'", r"'\''") + "'"


def _failure(command: str, complaint: bytes) -> GitError:
    cause = " ".join(masked(complaint.decode(errors="replace")).split())[:400]
    return GitError(f"`git {command}` failed: {cause or 'it gave no cause'}")
