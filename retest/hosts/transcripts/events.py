"""What happened in a session, in the same terms for both hosts."""

from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from retest.hosts.guards.acts import Act

CLAUDE_CODE, CODEX = "claude-code", "codex"
_LATEST = 2**35  # seconds. No true time is later, and no true count is as large


class Where(NamedTuple):
    """The ids are those that the host gives its hooks. What a transcript lacks is empty, or 0."""

    host: str = ""
    session: str = ""  # a subagent has its parent's
    agent: str = ""  # empty but for a subagent
    turn: str = ""
    folder: str = ""
    at: float = 0.0  # seconds since the epoch
    line: int = 0
    is_copy: bool = False  # made for a fork of `session`. Its `folder` is the fork's


class CallResult(StrEnum):
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    REFUSED = "refused"  # by a hook
    DECLINED = "declined"  # by a person, or by the host's permissions
    INVALID = "invalid"  # the host threw it out before any hook could see it
    QUEUED = "queued"  # behind a call that has no result, so no hook may have seen it yet
    UNKNOWN = "unknown"


class ToolCall(NamedTuple):
    """It comes when its result does, so a slow one may follow the end of its turn."""

    where: Where
    id: str  # empty where Codex refused a call inside a script
    act: Act
    result: CallResult
    is_rebuilt: bool = False  # from its effects, so its raw input is not what a hook was sent


class CodexScript(NamedTuple):
    """JavaScript through which Codex calls tools. The calls that it made are events too."""

    where: Where
    text: str


class Unreplayed(NamedTuple):
    """A script that may have done something of which there is no record."""

    where: Where


class Said(NamedTuple):
    where: Where
    text: str


class Delivered(NamedTuple):
    """Text that a hook, or an instruction file, put before the model."""

    where: Where
    text: str
    is_from_hook: bool


class TurnStart(NamedTuple):
    where: Where


class TurnEnd(NamedTuple):
    """The agent stopped of its own accord. If a hook refused that, the same turn goes on."""

    where: Where
    was_refused: bool = False


class Compacted(NamedTuple):
    """The host replaced all that came before with a summary."""

    where: Where
    summary: str = ""

    def has_summary(self, text: str) -> bool:
        """Codex first records it as if the agent had said it."""
        return self.summary.endswith(text)


class Usage(NamedTuple):
    """One call of the model."""

    where: Where
    id: str
    tokens_in: int  # cached or not


class UnreadLine(NamedTuple):
    where: Where
    is_partly_read: bool = False  # it was so long that its longest texts were cut


Event = (
    ToolCall
    | CodexScript
    | Unreplayed
    | Said
    | Delivered
    | TurnStart
    | TurnEnd
    | Compacted
    | Usage
    | UnreadLine
)
Entry = dict[str, object]  # a line of a transcript


def text_at(entry: Entry, *keys: str) -> str:
    """Under the first of the keys that has one."""
    for key in keys:
        if (value := entry.get(key)) and isinstance(value, str):
            return value
    return ""


def total_at(entry: Entry, *keys: str) -> int:
    values = map(entry.get, keys)
    return sum(each for each in values if isinstance(each, int) and 0 < each < _LATEST * 1000)


def texts_in(content: object) -> list[str]:
    """Content is a text, or a list of texts and blocks."""
    parts = content if isinstance(content, list) else [content]
    texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
    return [text for text in texts if isinstance(text, str)]


def time_of(entry: Entry) -> float:
    try:
        at = datetime.fromisoformat(text_at(entry, "timestamp")).timestamp()
    except (ValueError, OverflowError):
        return 0.0
    return at if 0 < at < _LATEST else 0.0
