"""Answering a host. Whatever happens it exits 0, in time, with a reply that the host accepts."""

import _thread  # `threading` is slow to import
import json
import os
import sys
import time

from retest.hosts.hook.adapters import adapter_for
from retest.hosts.hook.cache.entries import Cache
from retest.hosts.hook.events import BEFORE_TOOL, SESSION_START, STOP, SUBAGENT_STOP, Call, Reply
from retest.hosts.hook.guards.screening import projects_of
from retest.hosts.hook.guards.session import Session
from retest.hosts.hook.handlers import HANDLERS
from retest.system.root import has_used_retest

DEADLINE = 8  # seconds
_SECONDS_TO_RECORD = 1
LARGEST_PAYLOAD = 16 * 2**20  # it holds whatever the user pasted
BATCH = "batch"  # the key under which `hook check` sends many payloads in one


def fire(host: str, for_user: bool = False) -> None:
    """Reply to the payload on stdin, and end the process."""
    try:
        firing = _Firing(host, for_user)
        # So that a locked ledger, or a pipe that never closes, can be walked away from.
        _thread.start_new_thread(firing.give_up_after, (DEADLINE,))
        firing.answer()
    finally:
        os._exit(0)


def firing_note(host: str, event: str) -> str:
    """The name of the cache's entry for when a host last sent an event."""
    return f"fired-{host}" if event == SESSION_START else f"fired-{host}-{event}"


class _Firing:
    def __init__(self, host: str, for_user: bool) -> None:
        self._for_user = for_user
        self._host, self._adapter = host, adapter_for(host, {})
        self._call, self._reply = Call(), Reply()
        self._last_word = _thread.allocate_lock()

    def answer(self) -> None:
        try:
            payload = _payload()
            self._adapter = adapter_for(self._host, payload)
            self._call = self._adapter.read(payload)
            self._ensure_usable(self._call)
            if self._call.is_self_test and isinstance(batch := payload.get(BATCH), list):
                from retest.hosts.hook.check.batch import answer_all

                answer_all(self._host, batch)
            elif self._is_wanted():
                HANDLERS[self._call.event](self._call, self._reply)
                self._tell_once(self._call, self._reply)
        except Exception as error:
            self._finish(str(error) or type(error).__name__)
        self._finish()

    def give_up_after(self, seconds: float) -> None:
        time.sleep(seconds)
        sys.setswitchinterval(1e-4)  # or the busy thread costs each system call below 5 ms
        _thread.start_new_thread(self._finish, (f"it gave up after {seconds} seconds",))
        time.sleep(_SECONDS_TO_RECORD)  # the log may be the very thing that is stuck
        os._exit(0)

    def _is_wanted(self) -> bool:
        """The user's own hook is started in every folder, and leaves most of them alone."""
        if not self._for_user or self._call.is_self_test:
            return True
        return any(map(has_used_retest, self._roots()))

    def _roots(self) -> list[str]:
        return projects_of(self._call, Session(self._call))

    def _tell_once(self, call: Call, reply: Reply) -> None:
        if call.id and (reply.refusal or reply.context) and not call.is_self_test:
            from retest.hosts.hook.second_copy import hush_if_told

            hush_if_told(call, reply)

    def _ensure_usable(self, call: Call) -> None:
        if not (call.folder and (call.homes or os.path.isdir(call.folder))):
            raise ValueError("the payload names no folder that exists")
        if not call.host:
            raise ValueError(f"there is no host named {self._host[:40]!r}")
        if call.event not in HANDLERS:
            events = ", ".join(self._adapter.events.values())
            raise ValueError(f"the event is {call.event[:40]!r}; the hook is for {events}")

    def _finish(self, fault: str = "") -> None:
        self._last_word.acquire()
        try:
            sys.stdout.write(self._adapter.write(self._call.event, self._reply))
            sys.stdout.flush()
            for root in self._roots() if self._is_wanted() else ():
                self._record(root, fault)
        finally:
            os._exit(0)

    def _record(self, root: str, fault: str) -> None:
        """`fault` is the one that cut the work short."""
        call, host = self._call, self._adapter.name or "unknown"
        cache, failure = Cache(root), "; ".join(filter(None, [*self._reply.faults, fault])) or None
        if call.is_self_test:
            cache.write("checked", failure=failure)
            return
        if call.event in HANDLERS:
            cache.write(firing_note(host, call.event), failure=failure)
        if failure:
            cache.write("failed", host=host, failure=failure)
        if fault and call.event in (BEFORE_TOOL, STOP, SUBAGENT_STOP):
            from retest.hosts.hook.guards.hit_log import log_fault

            log_fault(call, root)


def _payload() -> dict[str, object]:
    data = b"" if sys.stdin.isatty() else sys.stdin.buffer.read(LARGEST_PAYLOAD + 1)
    if len(data) > LARGEST_PAYLOAD:
        raise ValueError(f"the payload is over {LARGEST_PAYLOAD:,} bytes")
    try:
        payload = json.loads(data)
    except ValueError as error:
        raise ValueError(f"the payload is not JSON: {error}") from None
    if not isinstance(payload, dict):
        raise ValueError("the payload is not a JSON object")
    return payload
