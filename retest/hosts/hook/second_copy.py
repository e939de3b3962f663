"""With the hook in both the user's and the project's settings, a host starts it twice at once."""

from retest.hosts.hook.cache.entries import Cache, name_for
from retest.hosts.hook.events import Call, Reply

_MOST_KEPT = 50  # replies; a twin's comes within moments


def hush_if_told(call: Call, reply: Reply, for_user: bool) -> None:
    """Take out what the other has just told of this call. A refusal stands: hosts show only one."""
    notes, said = (
        Cache("twins"),
        name_for(f"{call.session} {call.id} {reply.refusal} {reply.context}"),
    )
    try:
        with notes.lock():
            told = notes.read("told").get("replies", [])
            notes.write("told", replies=[*told[-_MOST_KEPT:], [said, for_user]])
    except OSError:  # twice is better than never
        return
    if [said, not for_user] in told:
        reply.context, reply.notice, reply.was_told = "", "", True
