"""A program and all that it starts, which end with retest however that ends."""

import os
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

# Its stdin closes even if retest is killed outright, and an agent left alone would go on spending.
_WATCHER = 'read _; kill -TERM "-$0" && sleep 5 && kill -KILL "-$0"'


class Family:
    def __init__(self, command: Sequence[str], **options: Any) -> None:
        # In a session of its own, so that Ctrl-C reaches only retest, which ends things in order.
        self.head: subprocess.Popen[bytes] = subprocess.Popen(
            command, start_new_session=True, **options
        )
        self._watcher = subprocess.Popen(
            ["/bin/sh", "-c", _WATCHER, str(self.head.pid)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self._sessions = {self.head.pid}

    def send(self, number: signal.Signals) -> None:
        for group in self._groups():
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(group, number)

    def kill(self) -> None:
        self.send(signal.SIGKILL)
        self.head.wait()
        self._watcher.kill()
        self._watcher.communicate()

    def _groups(self) -> set[int]:
        """The head's process group and, where there is a /proc, those of its descendants.

        Their sessions are remembered, since the first signal may make orphans of them.
        """
        everyone = _processes()
        while True:
            ours = {pid for pid, (_, _, session) in everyone.items() if session in self._sessions}
            begun = {session for parent, _, session in everyone.values() if parent in ours}
            if begun <= self._sessions:
                return {self.head.pid} | {everyone[pid][1] for pid in ours}
            self._sessions |= begun


def _processes() -> dict[int, tuple[int, int, int]]:
    """The parent, group and session of each."""
    found = {}
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, ValueError):
            _, parent, group, session, *_ = (
                (folder / "stat").read_bytes().rpartition(b")")[2].split()
            )
            found[int(folder.name)] = int(parent), int(group), int(session)
    return found


def how_it_ended(code: int) -> str:
    return f"exit code {code}" if code >= 0 else f"killed by signal {-code}"
