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
    joined,
)
from retest.hosts.hook.guards import screening
from retest.hosts.hook.guards.session import Session
from retest.system.root import project_root


def _at_start(call: Call, reply: Reply) -> None:
    from retest.hosts.hook.evidence import briefing

    here, roots = project_root(call.folder), screening.projects_of(call, Session(call))
    briefing.at_start(call, reply, here if here in roots else roots[0])


def _at_turn_start(call: Call, reply: Reply) -> None:
    from retest.hosts.hook.new_lines import turn

    if call.is_from_subagent:
        return
    with Session(call) as session:
        if is_new_turn := not session.is_mid_turn:
            session.begin_turn(project_root(call.folder))
    session.catch_up(reply)
    if is_new_turn:
        turn.begin(call)
    list(screening.guards_of_projects(call, reply, session))  # to tell of any fault in them now


def _before_tool(call: Call, reply: Reply) -> None:
    session = Session(call)
    screening.before_tool(call, reply, session)
    session.catch_up(reply)


def _after_tool(call: Call, reply: Reply) -> None:
    Session(call).catch_up(reply)


def _after_message(call: Call, _: Reply) -> None:
    with Session(call) as session:
        session.hear(call.said)


def _at_stop(call: Call, reply: Reply) -> None:
    """The agent is sent back once, for its guards and its new lines together."""
    from retest.hosts.hook.new_lines import turn

    session = Session(call)
    screening.at_stop(call, reply, session)
    reply.refusal = joined(reply.refusal, turn.end(call))
    if not (reply.refusal or call.is_self_test):
        with session:
            session.end_turn()


def _at_subagent_stop(call: Call, reply: Reply) -> None:
    screening.at_stop(call, reply, Session(call))


HANDLERS = {
    SESSION_START: _at_start,
    SUBAGENT_START: _at_start,
    TURN_START: _at_turn_start,
    BEFORE_TOOL: _before_tool,
    AFTER_TOOL: _after_tool,
    AFTER_MESSAGE: _after_message,
    STOP: _at_stop,
    SUBAGENT_STOP: _at_subagent_stop,
}
