"""With the hook in two files of settings, a host starts it twice at once for each call."""

from retest.hosts.hook.cache.entries import name_for
from retest.hosts.hook.cache.shared import SharedEntry
from retest.hosts.hook.events import Call, Reply

_MOST_KEPT = 50  # the other copy's reply comes within moments


class _Replies(SharedEntry):
    SUBJECT = "replies"

    digests: list[str]

    def blank(self) -> dict[str, object]:
        return {"digests": []}


def hush_if_told(call: Call, reply: Reply) -> None:
    """Take out what the other has just told of this call. A refusal stands: hosts show only one."""
    digest = name_for(f"{call.id} {reply.refusal} {reply.context}")
    with _Replies(call.session) as replies:
        if digest in replies.digests:
            reply.context, reply.notice, reply.was_told = "", "", True
        replies.digests = [*replies.digests[-_MOST_KEPT:], digest]
