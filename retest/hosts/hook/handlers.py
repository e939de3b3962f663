"""What the hook does at each event."""

from retest.hosts.hook.events import (
    AFTER_MESSAGE,
    AFTER_TOOL,
    BEFORE_TOOL,
    SESSION_START,
    STOP,
    SUBAGENT_START,
    SUBAGENT_STOP,
    TURN_START,
    Call,
    Reply,
)
from retest.system.root import project_root


def _at_start(call: Call, reply: Reply) -> None:
    from retest.hosts.hook import briefing

    briefing.at_start(call, reply, project_root(call.folder))


def _at_turn_start(call: Call, reply: Reply) -> None:
    from retest.hosts.hook import turns

    turns.begin(call)


def _at_stop(call: Call, reply: Reply) -> None:
    from retest.hosts.hook import turns

    reply.refusal = turns.end(call)


def _nothing(call: Call, reply: Reply) -> None:
    pass


HANDLERS = {
    SESSION_START: _at_start,
    SUBAGENT_START: _at_start,
    TURN_START: _at_turn_start,
    BEFORE_TOOL: _nothing,
    AFTER_TOOL: _nothing,
    AFTER_MESSAGE: _nothing,
    STOP: _at_stop,
    SUBAGENT_STOP: _nothing,
}
