"""Where the hook is installed for a host, and whether the host would run it. Nothing is run."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from retest.hosts.hook.adapters import ADAPTERS
from retest.hosts.hook.events import BEFORE_TOOL
from retest.hosts.hook.install.command_line import (
    PROGRAM,
    command_for,
    is_for_user,
    lost_program,
)
from retest.hosts.hook.install.hosts import (
    CLAUDE_CODE,
    CODEX,
    CURSOR,
    HOSTS,
    checkouts_of,
    personal_file,
    user_file,
)
from retest.hosts.hook.install.settings import HookEntry, HostSettings
from retest.hosts.hook.install.switches import Switches
from retest.model.errors import RetestError
from retest.system.root import has_used_retest

_NO_PROJECT = (
    "installed with `--user`, it leaves alone a folder with no retest.toml or .retest/; "
    "`retest sweep` makes this one a project"
)


class Wire(NamedTuple):
    """One entry for one event."""

    host: str  # whose settings hold it
    command: str
    off: str | None  # why the host would not run it


class Installation:
    """Raises RetestError if a file that names the hook can't be read."""

    def __init__(self, root: Path, host: str) -> None:
        self.root, self.host = root, host
        self.own = _settings(root, host)
        # Cursor runs Claude Code's hooks too.
        self.files = self.own + (_settings(root, CLAUDE_CODE) if host == CURSOR else [])
        self._switches = Switches(root, host)
        self.wires = {event: self._wires(event) for event in ADAPTERS[host].events}

    @property
    def missing(self) -> list[str]:
        return [event for event, wires in self.wires.items() if not wires]

    def off(self, event: str) -> str | None:
        """Why the host would run none of the entries that the event has."""
        return next((wire.off for wire in self.wires[event]), None)

    @property
    def is_whole(self) -> bool:
        """Whether the host would call the hook at every event."""
        return not self.missing and not any(map(self.off, self.wires))

    @property
    def remedy(self) -> str:
        for_user = bool(self.own) and all(each.file == user_file(self.host) for each in self.own)
        return f"`retest hook install {self.host}{' --user' * for_user}`"

    @property
    def gaps(self) -> list[str]:
        """Where else the host may be started, and would then not run it."""
        checkouts, shared = checkouts_of(self.root), HOSTS[self.host].settings_file
        files = [each.file for each in self.own]
        if self.host == CLAUDE_CODE and files == [self.root / shared]:
            remedy = self.remedy if checkouts else f"`retest hook install {self.host} --user`"
            return [
                f"Claude Code ignores {shared} when it starts in a subfolder; {remedy} mends it."
            ]
        if self.host == CODEX and checkouts and checkouts.this != checkouts.main and not files:
            where = f"the main checkout's hooks, so install it in {checkouts.main} too"
            return [f"In a linked worktree Codex runs {where}."] * (self.root / shared).exists()
        return []

    def _wires(self, event: str) -> list[Wire]:
        """One that the host would run comes first."""
        wires = [
            Wire(settings.host, entry.command, self._why_off(settings, entry, event))
            for settings in self.files
            for entry in settings.entries(event)
        ]
        # The team's line does nothing on a machine that needs a path, and no harm beside one.
        if not shutil.which(PROGRAM):
            wires = [w for w in wires if w.command != command_for(w.host, PROGRAM)] or wires
        return sorted(dict.fromkeys(wires), key=lambda wire: wire.off is not None)

    def _why_off(self, settings: HostSettings, entry: HookEntry, event: str) -> str | None:
        if event == BEFORE_TOOL and not entry.sees_every_call:
            cause = f"its entry in {settings.name} has a `matcher`, `if` or `async`"
            return f"{cause}, which lets calls past it; {self.remedy} adds one that has none"
        if is_for_user(entry.command) and not has_used_retest(str(self.root)):
            return _NO_PROJECT
        return self._switches.why_off(settings, entry)


def is_installed_whole(root: Path) -> bool:
    """For any host, by a program that is there."""
    for host in HOSTS:
        with suppress(RetestError, OSError):
            installed = Installation(root, host)
            if installed.is_whole and not all(
                lost_program(wire.command, wire.host) for wire in installed.wires[BEFORE_TOOL]
            ):
                return True
    return False


def _settings(root: Path, host: str) -> list[HostSettings]:
    shared = root / HOSTS[host].settings_file
    if host == CODEX and shared.parent.is_dir() and (checkouts := checkouts_of(root)):
        shared = checkouts.main / shared.relative_to(checkouts.this)
    files = (shared, personal_file(root) if host == CLAUDE_CODE else None, user_file(host))
    found = (HostSettings.with_hook(host, file, root) for file in dict.fromkeys(files) if file)
    return list(filter(None, found))
