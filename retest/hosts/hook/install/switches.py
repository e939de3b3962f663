"""Why a host would pass over a hook that is in its settings. No host is started to find out."""

import hashlib
import json
import re
from functools import cached_property
from pathlib import Path
from typing import Any

from retest.hosts.hook.install.settings import (
    CLAUDE_CODE,
    CODEX,
    GEMINI,
    HOSTS,
    Entry,
    Settings,
    checkouts_of,
    personal_file,
    shown,
    user_file,
)
from retest.model.errors import CannotTell
from retest.repo.settings_files import ABSENT, parse_settings, setting, table_at
from retest.system.text import decode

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
_CODEX_DEFAULT_TIMEOUT = 600


class Switches:
    """Those of one host, in one project."""

    def __init__(self, root: Path, host: str) -> None:
        self._root, self._host = root, host

    @cached_property
    def _layers(self) -> dict[Path, Any]:
        return {file: _data(file) for file in self._files() if file}

    def why_off(self, settings: Settings, entry: Entry) -> str | None:
        if not _can_decode(self._host, settings):
            return f"{HOSTS[self._host].title} can't read {settings.name}; save it as UTF-8"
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
        return self._why_off_in_codex(settings, entry) if self._host == CODEX else None

    def is_trusted_by_codex(self, settings: Settings, entry: Entry) -> bool:
        return self._codex_state(settings, entry).get("trusted_hash") == _codex_hash(entry)

    def _why_off_in_codex(self, settings: Settings, entry: Entry) -> str | None:
        if self._layers[_codex_config()] is None:
            return f"{_codex_config()}, which says what Codex trusts, can't be read"
        if settings.has_byte_order_mark:
            return f"Codex can't read {settings.name}; save it with no byte-order mark"
        if unknown := sorted(settings.values.keys() - {"hooks", "description"}):
            return f"Codex can't read {settings.name}; take out its key `{unknown[0]}`"
        if settings.file != user_file(CODEX) and not self._codex_trusts_project():
            return "Codex does not trust this project; start it here, then trust the hook in /hooks"
        state = self._codex_state(settings, entry)
        if state.get("enabled") is False:
            return "it is switched off in Codex's /hooks"
        if self.is_trusted_by_codex(settings, entry):
            return None
        if "trusted_hash" in state:
            return "its entry was edited or moved since Codex trusted it; trust it again in /hooks"
        return "it is untrusted, so Codex skips it in silence; trust it in /hooks"

    def _codex_trusts_project(self) -> bool:
        projects = table_at(self._layers[_codex_config()], "projects")
        places = (str(each) for each in (self._root, *(checkouts_of(self._root) or ())))
        levels = (
            table_at(projects[each]).get("trust_level") for each in places if each in projects
        )
        return next(levels, None) == "trusted"

    def _codex_state(self, settings: Settings, entry: Entry) -> dict[str, Any]:
        _, _, group, _, place = entry.keys
        key = f"{settings.file}:{_codex_event(entry)}:{group}:{place}"
        return table_at(table_at(self._layers.get(_codex_config()), "hooks.state").get(key))

    def _values(self, key: str) -> list[tuple[Path, object]]:
        values = ((file, setting(data, key)) for file, data in self._layers.items())
        return [(file, value) for file, value in values if value is not ABSENT]

    def _files(self) -> list[Path | None]:
        """The one that wins comes first."""
        if self._host == CODEX:
            return [self._root / ".codex/config.toml", _codex_config()]
        personal = personal_file(self._root) if self._host == CLAUDE_CODE else None
        shared = self._root / HOSTS[self._host].settings_file
        return [*map(Path, _MANAGED.get(self._host, ())), personal, shared, user_file(self._host)]


def _can_decode(host: str, settings: Settings) -> bool:
    if host == CLAUDE_CODE and settings.encoding == "utf-16-le":
        return settings.has_byte_order_mark  # as PowerShell saves it
    return not settings.encoding.startswith(("utf-16", "utf-32"))


def _codex_config() -> Path:
    return user_file(CODEX).with_name("config.toml")


def _codex_event(entry: Entry) -> str:
    return re.sub(r"\B(?=[A-Z])", "_", str(entry.keys[1])).lower()


def _codex_hash(entry: Entry) -> str:
    """As `hooks/list` gives it in `codex app-server`, to which a test holds this."""
    hook = {"timeout": _CODEX_DEFAULT_TIMEOUT, "async": False} | entry.hook
    identity = {"event_name": _codex_event(entry), "hooks": [hook]}
    if entry.group.get("matcher") is not None and entry.keys[1] not in ("UserPromptSubmit", "Stop"):
        identity["matcher"] = entry.group["matcher"]
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode(errors='replace')).hexdigest()}"


def _data(file: Path) -> Any:
    """None if it can't be read."""
    try:
        return parse_settings(file.name, decode(file.read_bytes())) if file.is_file() else {}
    except (OSError, CannotTell):
        return None
