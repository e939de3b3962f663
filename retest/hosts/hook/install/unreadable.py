"""Settings that are good JSON, but that a host drops whole. Tests hold these to the hosts."""

from typing import Generic, TypeVar

import msgspec
from msgspec import Struct

from retest.hosts.hook.events import BEFORE_TOOL
from retest.hosts.hook.install.hosts import CLAUDE_CODE, CODEX
from retest.hosts.hook.install.settings import HostSettings

Seconds = TypeVar("Seconds", int, float)


class _Hook(Struct, Generic[Seconds]):
    type: str
    command: str | None = None
    timeout: Seconds | None = None

    def __post_init__(self) -> None:
        if self.type == "command" and self.command is None:
            raise ValueError("Object missing required field `command`")


class _ClaudeGroup(Struct):
    hooks: list[_Hook[float]]
    matcher: str | None = None


class _CodexGroup(Struct):
    hooks: list[_Hook[int]] = []
    matcher: str | None = None


def what_to_mend(host: str, settings: HostSettings) -> str | None:
    """Before the host will read the file."""
    if not _can_decode(host, settings):
        return "save it as UTF-8"
    hooks = settings.values["hooks"]
    if host == CLAUDE_CODE:  # at any other event, it drops only the bad hook
        gates = {event: hooks.get(event, []) for event in (BEFORE_TOOL, "PermissionRequest")}
        return _misshapen(gates, list[_ClaudeGroup])
    if host != CODEX:
        return None
    if settings.has_byte_order_mark:
        return "save it with no byte-order mark"
    if unknown := sorted(settings.values.keys() - {"hooks", "description"}):
        return f"take out its key `{unknown[0]}`"
    return _misshapen(hooks, list[_CodexGroup])


def _can_decode(host: str, settings: HostSettings) -> bool:
    if host == CODEX:
        return settings.encoding == "utf-8"
    if host == CLAUDE_CODE and settings.encoding == "utf-16-le":
        return settings.has_byte_order_mark  # as PowerShell saves it
    return not settings.encoding.startswith(("utf-16", "utf-32"))


def _misshapen(events: dict[str, object], shape: type) -> str | None:
    for event, groups in events.items():
        try:
            msgspec.convert(groups, shape)
        except msgspec.ValidationError as error:
            fault, _, place = str(error).partition(" - at `$")
            return f"mend `hooks.{event}{place.rstrip('`')}`: {fault[0].lower()}{fault[1:]}"
    return None
