"""The hook's side of `hook check`: many made-up payloads in one process, a line of reply each."""

import json
import os

from retest.hosts.hook.adapters import adapter_for
from retest.hosts.hook.events import Reply
from retest.hosts.hook.handlers import HANDLERS


def answer_all(host: str, payloads: list[dict[str, object]]) -> None:
    """Each line goes out at once, so that the deadline loses only those that were to come."""
    with open(os.dup(1), "w", buffering=1, encoding="ascii") as out:
        for payload in payloads:
            adapter, reply = adapter_for(host, payload), Reply()
            call = adapter.read(payload)
            if not call.is_self_test:
                raise ValueError("only `hook check` sends a batch")
            try:
                HANDLERS[call.event](call, reply)
            except Exception as error:
                reply.faults.append(str(error) or type(error).__name__)
            written = adapter.write(call.event, reply)
            answer = {"reply": written, "fired": reply.fired, "faults": reply.faults}
            out.write(json.dumps(answer) + "\n")
