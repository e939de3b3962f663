"""What an agent is told as it starts. Nothing is checked again while no file has changed."""

import os

from retest.hosts.hook.cache.entries import Cache
from retest.hosts.hook.events import SESSION_START, Call, Reply
from retest.hosts.hook.evidence.cached import BRIEFING, if_fresh
from retest.hosts.hook.evidence.told import Told
from retest.system.root import has_used_retest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MOST_CLOSED = 10


def at_start(call: Call, reply: Reply, root: str) -> None:
    """Check the rules, and tell of the lapses that this agent has not heard of."""
    if call.is_self_test:
        reply.context = current(root)
    elif is_wanted(root):
        is_session = call.event == SESSION_START
        occasion = "a session started" if is_session else "a subagent started"
        briefing = _checked(root, occasion, reply)
        with Told(call) as told:
            if is_session and call.source != "resume":
                told.forget()
            reply.context = _news(root, briefing, told)


def current(root: str) -> str:
    """What the stored evidence has to tell an agent. No check is run."""
    if not is_wanted(root):
        return ""
    if not (briefing := if_fresh(root, BRIEFING)):
        from retest.hosts.hook.evidence.checking import Checker

        briefing = Checker(root).recall()
    return str(briefing["text"])


def renew(root: str) -> None:
    """Do the slow part now, if the hook is in use here, so that no agent waits for it."""
    if os.path.isdir(Cache(root).folder) and not if_fresh(root, BRIEFING):
        from contextlib import suppress

        from retest.hosts.hook.evidence.checking import Checker

        with suppress(Exception):  # the hook will meet the same fault, and record it
            if is_wanted(root):
                Checker(root).prepare()


def is_wanted(root: str) -> bool:
    """A hook may fire in any folder, and stores nothing in one that has not asked for retest."""
    return has_used_retest(root) or _has_own_hook(root)


def _has_own_hook(root: str) -> bool:
    from pathlib import Path

    from retest.hosts.hook.install.command_line import starts_the_hook
    from retest.hosts.hook.install.hosts import HOSTS, user_file
    from retest.system.text import decode

    files = {Path(root, each.settings_file) for each in HOSTS.values()} - {*map(user_file, HOSTS)}
    return any(file.is_file() and starts_the_hook(decode(file.read_bytes())) for file in files)


def _checked(root: str, occasion: str, reply: Reply) -> "dict[str, Any]":
    briefing = if_fresh(root, BRIEFING)
    if not briefing.get("is_checked"):
        from retest.hosts.hook.evidence.checking import Checker

        return Checker(root).at_start(occasion, reply.faults)
    if briefing["unmoved"]:
        from pathlib import Path

        from retest.store.handover import leave

        leave(Path(root), briefing["unmoved"], occasion, pressing=False)
        Cache(root).write(BRIEFING, **briefing | {"unmoved": {}})
    return briefing


def _news(root: str, briefing: "dict[str, Any]", told: Told) -> str:
    ids = {key: id for key, id, *_ in briefing["facts"]}
    before = told.swap(root, ids)
    text = str(briefing["text"]) if ids.keys() - before else ""
    if text and ids.keys() & before:
        from retest.hosts.hook.evidence.wording import Fact, in_words

        text = in_words([Fact(*each) for each in briefing["facts"] if each[0] not in before])
    if closed := sorted(set(before.values()) - {"", *ids.values()}):
        more = f" and {len(closed) - _MOST_CLOSED:,} more" if closed[_MOST_CLOSED:] else ""
        named = ", ".join(id[:40] for id in closed[:_MOST_CLOSED]) + more
        text = f"{text}\nretest no longer has an open lapse for: {named}.".lstrip()
    return text
