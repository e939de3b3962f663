"""The hook's entries in one file of a host's settings."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from retest.hosts.hook.adapters import ADAPTERS
from retest.hosts.hook.events import BEFORE_TOOL
from retest.hosts.hook.install.command_line import starts_the_hook
from retest.hosts.hook.install.hosts import HOSTS, shown
from retest.hosts.hook.install.json_text import JsonText, Keys
from retest.model.errors import RetestError
from retest.system.text import decode, encoding_of, write_atomically

_FLAT_START = {"version": 1}
_MATCH_ALL = (None, "", "*", ".*")

Json = dict[str, Any]


class HookEntry(NamedTuple):
    keys: Keys
    group: Json  # in flat settings, the hook itself
    hook: Json

    @property
    def event(self) -> str:
        """By the host's name for it."""
        return str(self.keys[1])

    @property
    def command(self) -> str:
        return str(self.hook["command"])

    @property
    def sees_every_call(self) -> bool:
        is_filtered = self.group.get("matcher") not in _MATCH_ALL or "if" in self.hook
        return not (is_filtered or self.hook.get("async"))  # which is not waited for


class HostSettings:
    """One file. Raises RetestError if it could not be edited and kept whole."""

    def __init__(self, host: str, file: Path, root: Path) -> None:
        self.host, self.file, self.name = host, file, shown(file, root)
        self._events = ADAPTERS[host].events
        saved = file.read_bytes() if file.is_file() else b""
        self.encoding = encoding_of(saved)
        try:
            text = saved.decode(self.encoding, errors="surrogateescape")
            self.has_byte_order_mark = text.startswith("\ufeff")
            self._json = JsonText(text.removeprefix("\ufeff"))
            self._ensure_shape()
            self._values_before, self._commands_before = self.values, self._commands()
        except (ValueError, RecursionError) as error:
            raise RetestError(f"{self.name} was left as it is; mend it first: {error}") from None

    @classmethod
    def with_hook(cls, host: str, file: Path, root: Path) -> "HostSettings | None":
        """A fault in a file that does not name the hook is no business of ours."""
        if not (file.is_file() and "hook fire" in decode(file.read_bytes())):
            return None
        settings = cls(host, file, root)
        return settings if settings.command else None

    @property
    def values(self) -> Json:
        return dict(self._json.data)

    @property
    def command(self) -> str | None:
        """The hook's command line, if it is installed for any event."""
        return next(iter(self._commands()), None)

    @property
    def dropped_commands(self) -> list[str]:
        """The hook's command lines that the file had when it was read, and no longer has."""
        return [each for each in self._commands_before if each not in self._commands()]

    def entries(self, event: str) -> list[HookEntry]:
        """Ours, at one of our events."""
        return list(self._entries(self._events[event])) if event in self._events else []

    def add(self, event: str, command: str) -> None:
        """Unless it is there. It goes last, since Codex disarms an entry that is moved."""
        if any(each.sees_every_call or event != BEFORE_TOOL for each in self.entries(event)):
            return
        host, name = HOSTS[self.host], self._events[event]
        hook = {"command": command, "timeout": host.timeout}
        group = hook if host.is_flat else {"hooks": [{"type": "command", **hook}]}
        for key in _FLAT_START.keys() - self.values.keys() if host.is_flat else ():
            self._json.add((), _FLAT_START[key], key)
        if "hooks" not in self.values:
            self._json.add((), {name: [group]}, "hooks")
        elif name not in self.values["hooks"]:
            self._json.add(("hooks",), [group], name)
        else:
            self._json.add(("hooks", name), group)

    def set_command(self, entry: HookEntry, command: str) -> None:
        self._json.replace((*entry.keys, "command"), command)

    def remove_all(self) -> bool:
        """With whatever that leaves empty. Returns whether another program's hook has moved."""
        has_moved = False
        for entry in reversed(self._all_entries()):
            keys = entry.keys
            while keys[1:] and (len(self._at(keys[:-1])) == 1 or keys[3:] == ("hooks",)):
                keys = keys[:-1]
            if isinstance(place := keys[-1], int):
                has_moved |= place + 1 < len(self._at(keys[:-1]))
            self._json.remove(keys)
        return has_moved

    def save(self) -> bool:
        """Whether anything changed. A file with nothing left in it is deleted."""
        if self.values == self._values_before:
            return False
        is_bare = self.values in ({}, _FLAT_START) and not self._json.has_comments
        if is_bare and not self.file.is_symlink():
            self.file.unlink()
            with suppress(OSError):  # it holds other files
                self.file.parent.rmdir()
        else:
            text = "\ufeff" * self.has_byte_order_mark + self._json.text
            write_atomically(self.file, text.encode(self.encoding, errors="surrogateescape"))
        return True

    def _at(self, keys: Keys) -> Any:
        value = self._json.data
        for key in keys:
            value = value[key]
        return value

    def _commands(self) -> list[str]:
        return list(dict.fromkeys(entry.command for entry in self._all_entries()))

    def _all_entries(self) -> list[HookEntry]:
        return [entry for name in self.values.get("hooks", {}) for entry in self._entries(name)]

    def _entries(self, name: str) -> Iterator[HookEntry]:
        for place, group in _tables(self.values.get("hooks", {}).get(name)):
            keys = ("hooks", name, place)
            found = [
                HookEntry((*keys, "hooks", n), group, h) for n, h in _tables(group.get("hooks"))
            ]
            for entry in [HookEntry(keys, group, group)] if HOSTS[self.host].is_flat else found:
                if starts_the_hook(entry.hook.get("command")):
                    yield entry

    def _ensure_shape(self) -> None:
        host, data = HOSTS[self.host], self._json.data
        if self._json.has_comments and not host.takes_comments:
            raise ValueError(f"it has comments, and {host.title} ignores a file that has any")
        hooks = data.get("hooks", {}) if isinstance(data, dict) else None
        for name in self._events.values():
            if not (isinstance(hooks, dict) and isinstance(hooks.get(name, []), list)):
                raise ValueError(f'it must be shaped like {{"hooks": {{"{name}": [...]}}}}')


def _tables(listed: object) -> list[tuple[int, Json]]:
    """Each with its place."""
    places = enumerate(listed) if isinstance(listed, list) else ()
    return [(place, each) for place, each in places if isinstance(each, dict)]
