"""What Codex trusts, as its `config.toml` records it."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

from retest.hosts.hook.events import STOP, TURN_START
from retest.hosts.hook.install.hosts import CODEX, checkouts_of, user_file, values_in
from retest.hosts.hook.install.settings import HookEntry, HostSettings
from retest.repo.settings_files import table_at

_DEFAULTS = {"timeout": 600, "async": False}
_HASHED = ("type", "command", "timeout", "async", "statusMessage", "additionalContextLimit")


def codex_config() -> Path:
    return user_file(CODEX).with_name("config.toml")


class CodexTrust:
    def __init__(self, root: Path) -> None:
        self._root, self._config = root, values_in(codex_config())

    def covers(self, settings: HostSettings, entry: HookEntry) -> bool:
        return self._state(settings, entry).get("trusted_hash") == _hash(entry)

    def why_off(self, settings: HostSettings, entry: HookEntry) -> str | None:
        if self._config is None:
            return f"{codex_config()}, which says what Codex trusts, can't be read"
        if settings.file != user_file(CODEX) and not self._covers_project():
            return "Codex does not trust this project; start it here, then trust the hook in /hooks"
        state = self._state(settings, entry)
        if state.get("enabled") is False:
            return "it is switched off in Codex's /hooks"
        if self.covers(settings, entry):
            return None
        if "trusted_hash" in state:
            return "its entry was edited or moved since Codex trusted it; trust it again in /hooks"
        return "it is untrusted, so Codex skips it in silence; trust it in /hooks"

    def _covers_project(self) -> bool:
        projects = table_at(self._config, "projects")
        places = (str(each) for each in (self._root, *(checkouts_of(self._root) or ())))
        levels = (
            table_at(projects[each]).get("trust_level") for each in places if each in projects
        )
        return next(levels, None) == "trusted"

    def _state(self, settings: HostSettings, entry: HookEntry) -> dict[str, Any]:
        _, _, group, _, place = entry.keys
        key = f"{settings.file}:{_snake_case(entry.event)}:{group}:{place}"
        return table_at(table_at(self._config, "hooks.state").get(key))


def _snake_case(name: str) -> str:
    return re.sub(r"\B(?=[A-Z])", "_", name).lower()


def _hash(entry: HookEntry) -> str:
    """As `hooks/list` gives it in `codex app-server`, to which a test holds this."""
    hook = _DEFAULTS | {key: entry.hook[key] for key in _HASHED if entry.hook.get(key) is not None}
    identity = {"event_name": _snake_case(entry.event), "hooks": [hook]}
    if entry.group.get("matcher") is not None and entry.event not in (TURN_START, STOP):
        identity["matcher"] = entry.group["matcher"]
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode(errors='replace')).hexdigest()}"
