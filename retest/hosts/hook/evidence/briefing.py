"""What an agent is told as it starts. Nothing is checked again while no file has changed."""

import os
import time

from retest.hosts.hook.cache.entries import Cache
from retest.hosts.hook.cache.stamps import still_hold, terms
from retest.hosts.hook.events import SESSION_START, Call, Reply
from retest.hosts.hook.evidence.told import Told
from retest.system.root import has_used_retest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NOTE = "briefing"
_MOST_CLOSED = 10


def at_start(call: Call, reply: Reply, root: str) -> None:
    """Check the rules, and tell of the lapses that this agent has not heard of."""
    if call.is_self_test:
        reply.context = current(root)
    elif is_wanted(root):
        is_session = call.event == SESSION_START
        occasion = "a session started" if is_session else "a subagent started"
        briefing = _checked(root, occasion, reply)
        with Told(call) as heard:
            if is_session and call.source != "resume":
                heard.forget()
            reply.context = _news(root, briefing, heard)


def current(root: str) -> str:
    """What the stored evidence has to tell an agent. No check is run."""
    if not is_wanted(root):
        return ""
    if not (briefing := kept(root, NOTE)):
        from retest.hosts.hook.evidence.checking import Checking

        briefing = Checking(root).recall()
    return str(briefing["text"])


def renew(root: str) -> None:
    """Do the slow part now, if the hook is in use here, so that no agent waits for it."""
    if os.path.isdir(Cache(root).folder) and is_wanted(root) and not kept(root, NOTE):
        from contextlib import suppress

        from retest.hosts.hook.evidence.checking import Checking

        with suppress(Exception):  # the hook will meet the same fault, and record it
            Checking(root).rehearse()


def is_wanted(root: str) -> bool:
    """A hook may fire in any folder, and stores nothing in one that has never used retest."""
    return has_used_retest(root) or bool(Cache(root).read("installed"))


def kept(root: str, name: str) -> "dict[str, Any]":
    """A note, or nothing unless it was made today and from the files as they are."""
    notes = Cache(root)
    # A cache folder inside the project could have come by `git pull`.
    if os.path.commonpath([root, notes.folder]) == root:
        return {}
    note = notes.read(name)
    return note if note.get("terms") == todays_terms() and still_hold(note["inputs"]) else {}


def todays_terms() -> list[str]:
    """What a check that runs no command can depend on besides files."""
    names = ("PATH", "RETEST_MACHINE", "CI", "CLAUDE_CONFIG_DIR", "CODEX_HOME")
    return [*terms(), time.strftime("%F"), *(os.environ.get(name, "") for name in names)]


def _checked(root: str, occasion: str, reply: Reply) -> "dict[str, Any]":
    briefing = kept(root, NOTE)
    if not briefing.get("is_checked"):
        from retest.hosts.hook.evidence.checking import Checking

        return Checking(root).at_start(occasion, reply.faults)
    if briefing["unmoved"]:
        from pathlib import Path

        from retest.store.handover import leave

        leave(Path(root), briefing["unmoved"], occasion, pressing=False)
        Cache(root).write(NOTE, **briefing | {"unmoved": {}})
    return briefing


def _news(root: str, briefing: "dict[str, Any]", heard: Told) -> str:
    ids = {key: id for key, id, *_ in briefing["facts"]}
    before = heard.swap(root, ids)
    text = str(briefing["text"]) if ids.keys() - before else ""
    if text and ids.keys() & before:
        from retest.hosts.hook.evidence.wording import Fact, in_words

        text = in_words([Fact(*each) for each in briefing["facts"] if each[0] not in before])
    if closed := sorted(set(before.values()) - {"", *ids.values()}):
        more = f" and {len(closed) - _MOST_CLOSED:,} more" if closed[_MOST_CLOSED:] else ""
        named = ", ".join(id[:40] for id in closed[:_MOST_CLOSED]) + more
        text = f"{text}\nretest no longer has an open lapse for: {named}.".lstrip()
    return text
