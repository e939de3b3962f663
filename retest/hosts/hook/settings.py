"""Putting the hook into a host's settings, and taking it out, with all else kept."""

import json
import os
import re
import shlex
import shutil
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from retest.hosts.hook.firing import DEADLINE, EVENTS
from retest.model.errors import RetestError
from retest.system.text import decode, encoding_of, write_atomically


class Host(NamedTuple):
    settings_file: str
    to_arm: str  # what a user must do before the host will run the hook


HOSTS = {
    "claude-code": Host(
        ".claude/settings.json",
        "Claude Code runs it once you trust the workspace. Cursor runs it too.",
    ),
    "codex": Host(
        ".codex/hooks.json",
        "Codex runs it only once you trust it in /hooks, and again after any edit.",
    ),
}
PROGRAM = "retest"
_OURS = re.compile(r"\bretest\W{0,2} hook fire\b")

Json = dict[str, Any]


def command_for(host: str, program: str) -> str:
    # Where the program is missing or too old, as on a teammate's machine, the host sees no error.
    return f"{shlex.quote(program)} hook fire {host} || true"


def this_program() -> str:
    """The bare name, which suits any machine, if a host would find this program by it."""
    running = Path(getattr(sys.modules["__main__"], "__file__", ""))
    script = running if running.name == PROGRAM else Path(sysconfig.get_path("scripts"), PROGRAM)
    found = shutil.which(PROGRAM)
    # A virtual environment is on PATH only in the shell that activated it.
    lasting = found and not (Path(found).parent.parent / "pyvenv.cfg").exists()
    same = found and os.path.realpath(found) == os.path.realpath(script)
    return PROGRAM if lasting and same else os.path.normpath(script)


class HostSettings:
    def __init__(self, root: Path, host: str) -> None:
        self.name = HOSTS[host].settings_file
        self._host = host
        self._file = root / self.name
        if not self._file.resolve().is_relative_to(root):
            cause = f"{self.name} links outside the project"
            raise RetestError(f"{cause}; edit {self._file.resolve()} by hand")
        self._saved = self._file.read_bytes() if self._file.exists() else b""
        self._settings = self._parsed(decode(self._saved))

    @property
    def command(self) -> str | None:
        """The hook's command line, if it is installed for any event."""
        return next(filter(None, map(self.command_at, (*EVENTS, *self._events))), None)

    def command_at(self, event: str) -> str | None:
        return next((str(hook["command"]) for _, hook in self._ours(event)), None)

    def install(self) -> bool:
        """Whether anything changed. Codex disarms an entry that is edited or moved."""
        command = command_for(self._host, this_program())
        wanting = [event for event in EVENTS if self.command_at(event) != command]
        for event in wanting:
            if ours := self._ours(event):
                ours[0][1]["command"] = command
                self._remove(event, ours[1:])
            else:
                hook = {"type": "command", "command": command, "timeout": DEADLINE + 2}
                events = self._settings.setdefault("hooks", {})
                events.setdefault(event, []).append({"hooks": [hook]})
        if wanting:
            self._write()
        return bool(wanting)

    def uninstall(self) -> bool:
        if self.command is None:
            return False
        for event in self._events:
            self._remove(event, self._ours(event))
        if self._settings or self._file.is_symlink():
            self._write()
        else:
            self._file.unlink()
            with suppress(OSError):  # it holds other files
                self._file.parent.rmdir()
        return True

    @property
    def _events(self) -> list[str]:
        events = self._settings.get("hooks", {})
        return [event for event, groups in events.items() if isinstance(groups, list)]

    def _ours(self, event: str) -> list[tuple[Json, Json]]:
        """Each of our hooks, after the group that holds it."""
        return [
            (group, hook)
            for group in self._settings.get("hooks", {}).get(event, [])
            if isinstance(group, dict) and isinstance(group.get("hooks"), list)
            for hook in group["hooks"]
            if isinstance(hook, dict) and _OURS.search(str(hook.get("command")))
        ]

    def _remove(self, event: str, hooks: list[tuple[Json, Json]]) -> None:
        """With whatever that leaves empty."""
        for group, hook in hooks:
            events = self._settings["hooks"]
            group["hooks"].remove(hook)
            if not group["hooks"]:
                events[event].remove(group)
            if not events[event]:
                del events[event]
            if not events:
                del self._settings["hooks"]

    def _parsed(self, text: str) -> Json:
        try:
            settings = json.loads(text.strip() or "{}", object_pairs_hook=_without_repeats)
            hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
            for event in EVENTS:
                if not (isinstance(hooks, dict) and isinstance(hooks.get(event, []), list)):
                    raise ValueError(f'it must be shaped like {{"hooks": {{"{event}": [...]}}}}')
        except (ValueError, RecursionError) as error:
            raise RetestError(f"{self.name} was left as it is; mend it first: {error}") from None
        return dict(settings)

    def _write(self) -> None:
        """In the file's own indentation, line ends and encoding."""
        encoding = encoding_of(self._saved)
        before = self._saved.decode(encoding, errors="replace")
        indent = re.search(r'^([ \t]+)"', before, re.MULTILINE)
        escaped = "\\u" in before and before.isascii()
        text = json.dumps(self._settings, indent=indent[1] if indent else 2, ensure_ascii=escaped)
        text += "\n" if before.endswith("\n") or not before else ""
        text = text.replace("\n", "\r\n") if "\r\n" in before else text
        mark = "\ufeff" if before.startswith("\ufeff") else ""
        write_atomically(self._file, (mark + text).encode(encoding, errors="backslashreplace"))


def _without_repeats(pairs: list[tuple[str, Any]]) -> Json:
    table: Json = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f'it has the key "{key}" twice, and one would be lost')
        table[key] = value
    return table
