"""Putting what the hook did at one event into its log."""

import time

from retest.hosts.hook.events import Call
from retest.model.errors import RetestError
from retest.store import hits
from retest.store.hits import Done, Hit


def log(call: Call, root: str, done: dict[str, Done]) -> list[str]:
    """`done` is by rule. Returns why it could not be logged, which is no reason to stop."""
    rows = [
        Hit(
            time=time.time(),
            done=what,
            directive=id,
            host=call.host,
            session=call.session,
            agent=call.agent,
            turn=call.turn,
            call=call.id,
            event=call.event,
        )
        for id, what in done.items()
    ]
    try:
        if not call.is_self_test:
            hits.append(root, rows)
    except (OSError, RetestError) as error:
        return [f"its log can't be written: {error}"]
    return []


def log_fault(call: Call, root: str) -> None:
    """Of the whole call, so that `replay` can say why it was missed."""
    log(call, root, {"": Done.FAULT})
