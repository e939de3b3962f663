"""Claude Code's transcripts: a line for each block of a reply, and for each result."""

from collections.abc import Iterator

from retest.hosts.guards.acts import Act
from retest.hosts.transcripts.events import (
    CLAUDE_CODE,
    CallResult,
    Compacted,
    Delivered,
    Entry,
    Event,
    Said,
    ToolCall,
    TurnEnd,
    TurnStart,
    UnreadLine,
    Usage,
    Where,
    text_at,
    texts_in,
    time_of,
    total_at,
)

_TOKENS_IN = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_SENT_BACK = "Stop hook feedback:"
_INTERRUPTED = "[Request interrupted by user"
_NOT_THE_MODEL = "<synthetic>"  # the host's own words


class ClaudeCodeReader:
    def __init__(self) -> None:
        self._where = Where(CLAUDE_CODE)
        self._waiting: dict[str, tuple[ToolCall, str]] = {}  # for results; with their replies' ids
        self._message = ""  # the id of the last reply
        self._stopped: Where | None = None  # the last thing was a reply that called no tool

    def read(self, entry: Entry, line: int) -> Iterator[Event]:
        match entry:
            case {"type": "assistant", "isApiErrorMessage": True}:
                self._stopped = None  # no hook is asked about a turn that fails
            case {"type": "assistant", "message": dict(message)} if _has_content(message):
                yield from self._reply(message, self._move(entry, line))
            case {"type": "user", "message": {"content": str() | list() as content}}:
                yield from self._input(content, entry, line)
            case {"type": "assistant" | "user"} | {"uuid": _, "message": {"content": _}}:
                yield UnreadLine(Where(line=line))
            case {"type": "attachment", "attachment": dict(attachment)}:
                yield from _attached(attachment, self._placed(entry, line))
            case {"type": "system", "subtype": "compact_boundary"}:
                yield Compacted(self._placed(entry, line))

    def finish(self) -> Iterator[Event]:
        replies = set()
        for call, reply in self._waiting.values():
            yield call._replace(result=CallResult.QUEUED) if reply and reply in replies else call
            replies.add(reply)
        self._waiting.clear()
        if self._stopped:
            yield TurnEnd(self._stopped)
        self._stopped = None

    def _placed(self, entry: Entry, line: int) -> Where:
        last = self._where
        # A fork copies its parent's lines under its own id, and keeps the first under another key.
        session = text_at(entry, "requestSessionId", "sessionId") or last.session
        agent, folder = text_at(entry, "agentId"), text_at(entry, "cwd") or last.folder
        is_copy = session != (text_at(entry, "sessionId") or session)
        return Where(CLAUDE_CODE, session, agent, last.turn, folder, time_of(entry), line, is_copy)

    def _move(self, entry: Entry, line: int) -> Where:
        self._where = self._placed(entry, line)
        return self._where

    def _reply(self, message: Entry, where: Where) -> Iterator[Event]:
        if message.get("model") == _NOT_THE_MODEL:
            return
        id, usage, content = text_at(message, "id"), message.get("usage"), message["content"]
        if not id or id != self._message:  # each block's line repeats the usage
            used = usage if isinstance(usage, dict) else {}
            yield Usage(where, id, total_at(used, *_TOKENS_IN))
        self._message = id
        for block in content if isinstance(content, list) else [content]:
            match block:
                case str(text) | {"type": "text", "text": str(text)}:
                    self._stopped = None if message.get("stop_reason") == "tool_use" else where
                    yield Said(where, text)
                case {"type": "tool_use", "name": str(tool), "input": given, **rest}:
                    self._stopped = None
                    act = Act(tool, given, where.folder)
                    call = ToolCall(where, str(rest.get("id") or ""), act, CallResult.UNKNOWN)
                    if call.id:
                        self._waiting[call.id] = call, id
                    else:
                        yield call
                case {"type": "tool_use" | "text"}:
                    yield UnreadLine(where)

    def _input(self, content: object, entry: Entry, line: int) -> Iterator[Event]:
        blocks = content if isinstance(content, list) else []
        results = [each for each in blocks if isinstance(each, dict) and "tool_use_id" in each]
        text = "".join(texts_in(content)[:1])
        if results:
            yield from self._results(results, entry)
            self._move(entry, line)
        elif text.startswith(_INTERRUPTED):
            self._stopped = None
        elif text.startswith(_SENT_BACK) or "hookFeedback" in entry:
            if self._stopped:
                yield TurnEnd(self._stopped, was_refused=True)
            self._stopped = None
        elif "turnPosition" in entry or not (entry.get("isMeta") or entry.get("isCompactSummary")):
            yield from self.finish()
            self._where = self._where._replace(turn=text_at(entry, "turnPromptId", "promptId"))
            yield TurnStart(self._move(entry, line))

    def _results(self, results: list[Entry], entry: Entry) -> Iterator[ToolCall]:
        for block in results:
            if (id := text_at(block, "tool_use_id")) in self._waiting:
                call, _ = self._waiting.pop(id)
                # An earlier call of the same reply may have changed folder.
                act = Act(call.act.tool, call.act.given, self._where.folder)
                yield call._replace(act=act, result=_result(block, entry))


def _has_content(message: Entry) -> bool:
    return isinstance(message.get("content"), str | list)


def _result(block: Entry, entry: Entry) -> CallResult:
    if not block.get("is_error"):
        match entry.get("toolUseResult"):
            case {"backgroundTaskId": _} | {"interrupted": True}:
                return CallResult.UNKNOWN
        return CallResult.SUCCEEDED
    text = "".join(texts_in(block.get("content"))[:1])
    if text.startswith("<tool_use_error>"):  # which a path that the settings deny is, too
        return CallResult.INVALID
    match entry.get("permissionDecision"):
        case {"decision": "reject", "source": source}:
            return CallResult.REFUSED if source == "hook" else CallResult.DECLINED
    if text.startswith("PreToolUse:"):
        return CallResult.REFUSED
    if entry.get("toolCallEnded") == "stopped_before_run":
        return CallResult.INVALID
    return CallResult.DECLINED if "toolDenialKind" in entry else CallResult.FAILED


def _attached(attachment: Entry, where: Where) -> Iterator[Delivered]:
    match attachment:
        case {"type": "hook_additional_context", "content": content}:
            yield Delivered(where, "\n".join(texts_in(content)), is_from_hook=True)
        case {"type": "instructions", "files": list(files)}:
            texts = (text_at(file, "content") for file in files if isinstance(file, dict))
            yield from (Delivered(where, text, is_from_hook=False) for text in texts)
        case {"type": "nested_memory", "content": {"content": str(text)}}:
            yield Delivered(where, text, is_from_hook=False)
