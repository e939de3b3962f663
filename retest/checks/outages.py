"""Saying why a service failed."""

from retest.model.units import format_duration
from retest.sandbox.diagnosis import failure, last_words, quoted, spoilt
from retest.sandbox.protocol import Outage


def in_words(outage: Outage) -> str:
    """Its commands must have been `examined`."""
    start, ready = outage.start, outage.ready
    subject = f"the service {outage.server.name}"
    if start.exit_code is not None:
        when = "died during the test" if outage.was_ready else "ended before it was ready"
        if start.exit_code == 0 and not spoilt(start):
            return f"{subject} {when}: `start` exits 0, and must stay in the foreground"
        return f"{subject} {when}: `start` {failure(start)}"
    if ready and outage.was_ready:
        return f"{subject} was no longer ready after the test: `ready` {failure(ready)}"
    if ready and ready.exit_code == 127:
        return f"{subject} can't be asked whether it is ready: `ready` {failure(ready)}"
    late = f"{subject} was not ready within the `timeout`, {format_duration(outage.server.timeout)}"
    if ready is None:
        return f"{late}{last_words(start)}"
    answer = "never ended" if ready.exit_code is None else failure(ready)
    return f"{late}: {quoted(ready.command)} {answer}"
