"""The start and end of an agent's turn. What appears between them may be its writing."""

import time

from retest.hosts.hook.cache import watch
from retest.hosts.hook.cache.entries import Cache, name_for
from retest.hosts.hook.events import Call
from retest.system.root import project_root

# Turns are not kept by project, since an agent may end one in another folder.
_SESSIONS = "sessions"
_KEPT_FOR = 7 * 86400  # seconds


def begin(call: Call) -> None:
    """Lines that are there by now are no work of this turn."""
    sessions, name, root = Cache(_SESSIONS), _entry_name(call), project_root(call.folder)
    if not sessions.read(name):
        sessions.forget_older_than(_KEPT_FOR)
    # An interrupted turn gets no `Stop`, and must not stay open if what follows fails.
    sessions.write(name, root=root, transcript=call.transcript)
    _time_of_newest_line(root)
    if not call.is_self_test:
        sessions.write(name, root=root, transcript=call.transcript, began=time.time_ns())


def end(call: Call) -> str:
    """A request for checks, or nothing. The turn is closed first, so it is sent back only once."""
    sessions, name = Cache(_SESSIONS), _entry_name(call)
    turn = sessions.read(name)
    root, began = turn.get("root"), turn.get("began")
    if not (isinstance(root, str) and isinstance(began, int)):
        return ""
    sessions.write(name, root=root, transcript=call.transcript)
    if call.was_sent_back or call.was_cut_short or _time_of_newest_line(root) <= began:
        return ""
    from retest.hosts.hook.new_lines.request import ask_for_checks

    others = (sessions.read(each) for each in sessions.names() if each != name)
    beside = [str(each.get("transcript")) for each in others if each.get("root") == root]
    return ask_for_checks(root, began, call, beside)


def _time_of_newest_line(root: str) -> int:
    """When a line was last seen that had never been seen before, as of now."""
    cache = Cache(root)
    with cache.lock():
        if unchanged := watch.if_it_holds(root, cache):
            return int(unchanged["newest"])
        from retest.hosts.hook.new_lines.first_seen import note_lines

        return note_lines(root, cache)


def _entry_name(call: Call) -> str:
    if not call.session:
        raise ValueError(f"the payload of {call.event!r} names no session")
    return name_for(call.session)
