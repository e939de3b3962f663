"""Starting a box's services, and noticing when one fails.

A second shell looks after them. It can be another user, and it still answers while the first is
held up by a command that ran out of time. They need no stopping, as they end with the box.
"""

import os
import time
from collections.abc import Sequence
from pathlib import Path

from retest.sandbox.accounts import PASSWD, as_nobody, may_serve
from retest.sandbox.box import Box, ShellLink
from retest.sandbox.channel import run_own_script
from retest.sandbox.plan import Plan
from retest.sandbox.protocol import Outage, Ran, Server
from retest.sandbox.shell import entering, in_sh

_FUNCTIONS = Path(__file__).with_name("services.sh").read_text(encoding="utf-8")
_NOT_FOUND = 127
_LOOK_SECONDS = 0.02
_LONGEST_PAUSE = 1
_DYING_SECONDS = 5  # from a server's last answer to the end of its process


class Services:
    def __init__(self, box: Box, plan: Plan) -> None:
        if not may_serve(plan.user, run_own_script(box, f"cat {PASSWD}")):
            run_own_script(box, 'chmod a+rwx . "$HOME"; chmod 1777 /tmp /var/tmp')
            plan = as_nobody(plan)
        self._line = box.second_shell(plan.user)
        self._services: list[_Service] = []
        run_own_script(self._line, f"{entering(plan)}\n{_FUNCTIONS}")

    def start(self, servers: Sequence[Server]) -> Outage | None:
        """Each in turn, so that one may use those before it."""
        for server in servers:
            self._services.append(service := _Service(self._line, server))
            if not service.wait_until_ready(server.timeout):
                return service.outage(was_ready=False)
        return None

    def outage(self) -> Outage | None:
        """The first that has gone down since."""
        down = (each.outage(was_ready=True) for each in self._services if each.has_gone_down())
        return next(down, None)


class _Service:
    def __init__(self, line: ShellLink, server: Server) -> None:
        self._line = line
        self._server = server
        self._process = _Job(line, server.start)
        self._refusal: _Job | None = None  # the latest `ready` to fail, or else one that hangs

    def has_ended(self) -> bool:
        return self._process.exit_code() is not None

    def has_gone_down(self) -> bool:
        """`start` may outlive its server, so a refusal counts too. Silence may only be slowness."""
        is_ready = self.wait_until_ready(_DYING_SECONDS)
        is_refused = not is_ready and self._refusal and self._refusal.exit_code()
        return bool(is_refused) or self.has_ended()

    def wait_until_ready(self, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        self._refusal = None

        def is_worth_waiting() -> bool:
            return time.monotonic() < deadline and not self.has_ended()

        while is_worth_waiting():
            asking = _Job(self._line, self._server.ready)
            while (code := asking.exit_code()) is None and is_worth_waiting():
                time.sleep(_LOOK_SECONDS)
            if code == 0:
                return True
            if code or not self._refusal:
                self._refusal = asking
            if code == _NOT_FOUND:
                break
            # Asking can cost as much as starting, so leave the server most of the time.
            time.sleep(min(_LOOK_SECONDS + 3 * asking.seconds, _LONGEST_PAUSE))
        return False

    def outage(self, was_ready: bool) -> Outage:
        start = self._process.so_far()
        ready = self._refusal.so_far() if self._refusal and start.exit_code is None else None
        return Outage(self._server, was_ready, start, ready)


class _Job:
    """A command in the background, with its output in a file."""

    def __init__(self, line: ShellLink, command: str) -> None:
        self._line = line
        self._log = os.urandom(6).hex()
        self._started = time.monotonic()
        self.seconds = 0.0
        self._exit_code: int | None = None
        self._pid = self._answer(f"launch {self._log} {in_sh(command)}; echo $!").strip()

    def exit_code(self) -> int | None:
        if self._exit_code is None:
            code = self._answer(f"look_at {self._pid}; echo $_code").strip()
            self._exit_code = int(code) if code else None
            self.seconds = time.monotonic() - self._started
        return self._exit_code

    def so_far(self) -> Ran:
        return Ran(self.exit_code(), self._answer(f"print_log {self._log}"), self.seconds)

    def _answer(self, script: str) -> str:
        # The shell's own remarks, such as that a job was killed, are no part of it.
        return run_own_script(self._line, f"{{ {script}; }} 2>/dev/null").decode(errors="replace")
