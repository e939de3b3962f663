"""Why a host would pass over a hook that is in its settings. No host is started to find out."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

from retest.hosts.hook.install.codex_trust import CodexTrust, codex_config
from retest.hosts.hook.install.hosts import (
    CLAUDE_CODE,
    CODEX,
    GEMINI,
    HOSTS,
    personal_file,
    shown,
    user_file,
    values_in,
)
from retest.hosts.hook.install.settings import HookEntry, HostSettings
from retest.hosts.hook.install.unreadable import what_to_mend
from retest.repo.settings_files import ABSENT, setting

# An administrator's settings, on Linux and on macOS. They win over all others.
_MANAGED = {
    CLAUDE_CODE: (
        "/etc/claude-code/managed-settings.json",
        "/Library/Application Support/ClaudeCode/managed-settings.json",
    ),
    GEMINI: (
        "/etc/gemini-cli/settings.json",
        "/Library/Application Support/GeminiCli/settings.json",
    ),
}
# Each with the value that switches hooks off.
_SWITCHES = {
    CLAUDE_CODE: {"disableAllHooks": True},
    CODEX: {"features.hooks": False, "features.codex_hooks": False},
    GEMINI: {"hooksConfig.enabled": False},
}


class Switches:
    """Those of one host, in one project."""

    def __init__(self, root: Path, host: str) -> None:
        self._root, self._host = root, host
        self._trust = CodexTrust(root) if host == CODEX else None

    def why_off(self, settings: HostSettings, entry: HookEntry) -> str | None:
        if remedy := what_to_mend(self._host, settings):
            return f"{HOSTS[self._host].title} can't read {settings.name}; {remedy}"
        for key, off in _SWITCHES.get(self._host, {}).items():
            for file, value in self._values(key)[:1]:
                if value is off:
                    return f"`{key}` is {json.dumps(off)} in {shown(file, self._root)}"
        for file, value in self._values("allowManagedHooksOnly"):
            if value is True and str(file) in _MANAGED[CLAUDE_CODE]:
                return f"`allowManagedHooksOnly` is true in {file}"
        for file, names in self._values("hooksConfig.disabled") if self._host == GEMINI else ():
            if isinstance(names, list) and entry.hook.get("name", entry.command) in names:
                return f"`hooksConfig.disabled` lists it in {shown(file, self._root)}"
        return self._trust.why_off(settings, entry) if self._trust else None

    def _values(self, key: str) -> list[tuple[Path, object]]:
        """The one that wins comes first."""
        values = ((file, setting(data, key)) for file, data in self._layers.items())
        return [(file, value) for file, value in values if value is not ABSENT]

    @cached_property
    def _layers(self) -> dict[Path, Any]:
        return {file: values_in(file) for file in self._files() if file}

    def _files(self) -> list[Path | None]:
        if self._host == CODEX:
            return [self._root / ".codex/config.toml", codex_config()]
        personal = personal_file(self._root) if self._host == CLAUDE_CODE else None
        shared = self._root / HOSTS[self._host].settings_file
        return [*map(Path, _MANAGED.get(self._host, ())), personal, shared, user_file(self._host)]
