"""Codex's transcripts, which it calls rollouts.

A `response_item` is what the model sent or was sent, and an item of an `event_msg` is what the host
did. Most models call tools from a script, so that only the items show the calls.
"""

import json
import re
from collections.abc import Iterator

from retest.hosts.guards.acts import Act
from retest.hosts.transcripts.codex_calls import call_in, refused_in, result_in
from retest.hosts.transcripts.events import (
    CODEX,
    CallResult,
    CodexScript,
    Compacted,
    Delivered,
    Entry,
    Event,
    Said,
    ToolCall,
    TurnEnd,
    TurnStart,
    UnreadLine,
    Unreplayed,
    Usage,
    Where,
    text_at,
    texts_in,
    time_of,
    total_at,
)

_CALLS_A_TOOL = r"\btools\s*(?:\[|\.(?:exec_command|shell|apply_patch|mcp_))"
_TYPES_INTO_A_PROGRAM = r"""\bchars["']?\s*:\s*+(?!""|'')"""  # which no item records
_IS_FROM_HOOK = {"hooks.additional_context": True, "agents_md.instructions": False}


class CodexReader:
    def __init__(self) -> None:
        self._where = Where(CODEX)
        self._first_own = 0  # a subagent's file starts with a copy of its parent's history
        self._waiting: dict[str, ToolCall] = {}  # for their results
        self._running: dict[str, Where] = {}  # scripts that no call has come from yet
        self._silent: list[tuple[Where, float]] = []  # and those that ended so, with when
        self._said = ("", "")  # the last text, and the type of its line: there are two
        # No hook is asked about the end of a review, or of any other of Codex's own subagents.
        self._is_internal = self._is_review = False
        self._has_usage_records = False
        self._tokens_so_far: object = None

    def read(self, entry: Entry, line: int) -> Iterator[Event]:
        payload = entry["payload"]
        if not isinstance(payload, dict):
            yield UnreadLine(Where(line=line))
            return
        if total_at(entry, "ordinal") < self._first_own:
            return
        self._where = self._where._replace(at=time_of(entry), line=line)
        match entry["type"]:
            case "session_meta" if not self._where.session:
                self._begin(payload)
            case "turn_context":
                self._where = self._where._replace(
                    folder=text_at(payload, "cwd") or self._where.folder
                )
            case "token_usage_record":
                self._has_usage_records = True
                yield self._usage(text_at(payload, "response_id"), payload.get("usage"))
            case "compacted":
                yield Compacted(self._where, text_at(payload, "message"))
            case "event_msg":
                yield from self._event(payload)
            case "response_item":
                yield from self._response(payload)

    def finish(self) -> Iterator[Event]:
        yield from self._waiting.values()
        yield from map(Unreplayed, [*(where for where, _ in self._silent), *self._running.values()])

    def _begin(self, meta: Entry) -> None:
        own = text_at(meta, "id")
        session = text_at(meta, "session_id", "parent_thread_id") or own
        agent = own if own != session else ""
        self._where = self._where._replace(
            session=session, agent=agent, folder=text_at(meta, "cwd")
        )
        self._first_own = total_at(meta, "subagent_history_start_ordinal")
        match meta.get("source"):
            case {"subagent": {"thread_spawn": _}}:
                pass
            case {"subagent": _} | {"internal": _}:
                self._is_internal = True

    def _event(self, payload: Entry) -> Iterator[Event]:
        match payload:
            case {"type": "task_started"}:
                self._where = self._where._replace(turn=text_at(payload, "turn_id"))
                self._said, self._is_review = ("", ""), False
                yield TurnStart(self._where)
            case {"type": "task_complete"}:
                if not (payload.get("error") or self._is_internal or self._is_review):
                    yield TurnEnd(self._where)
            case {"type": "item_completed", "item": {"type": "ExitedReviewMode"}}:
                self._is_review = True
            case {"type": "item_completed", "item": {"type": "HookPrompt"}}:
                yield TurnEnd(self._where, was_refused=True)
            case {"type": "item_completed", "item": {"type": "AgentMessage", "content": content}}:
                yield from self._say(content, "item")
            case {"type": "item_completed", "item": dict(item)}:
                yield from self._item(item, payload)
            case {"type": "token_count", "info": dict(info)} if not self._has_usage_records:
                if (total := info.get("total_token_usage")) != self._tokens_so_far:
                    self._tokens_so_far = total
                    yield self._usage("", info.get("last_token_usage"))

    def _item(self, item: Entry, payload: Entry) -> Iterator[Event]:
        began = total_at(payload, "started_at_ms") / 1000 or self._where.at
        where = self._where._replace(at=began, turn=text_at(payload, "turn_id") or self._where.turn)
        event = call_in(item, where)
        if isinstance(event, ToolCall):
            if direct := self._waiting.pop(event.id, None):
                event = direct._replace(result=event.result)
            else:
                self._credit_script(began)
        if event:
            yield event

    def _credit_script(self, began: float) -> None:
        """No item names its script, and a slow command's comes after the script has ended."""
        for at in reversed(range(len(self._silent))):
            where, ended = self._silent[at]
            if ended < began:
                break
            if where.at <= began:
                del self._silent[at]
                return
        if self._running:
            del self._running[next(iter(self._running))]

    def _response(self, payload: Entry) -> Iterator[Event]:
        id = text_at(payload, "call_id")
        match payload:
            case {"type": "message", "role": "assistant", "content": content}:
                yield from self._say(content, "response")
            case {"type": "message"}:
                yield from self._told(payload)
            case {"type": "custom_tool_call", "name": "exec", "input": str(script)}:
                yield CodexScript(self._where, script)
                if "write_stdin" in script and re.search(_TYPES_INTO_A_PROGRAM, script):
                    yield Unreplayed(self._where)
                elif re.search(_CALLS_A_TOOL, script):
                    self._running[id] = self._where
            case {"type": "custom_tool_call" | "function_call" | "local_shell_call"}:
                yield from self._direct_call(id, payload)
            case {"type": "custom_tool_call_output" | "function_call_output"}:
                yield from self._output(id, texts_in(payload.get("output")))

    def _direct_call(self, id: str, payload: Entry) -> Iterator[Event]:
        try:
            given = payload.get("input") or payload.get("action")
            given = given or json.loads(text_at(payload, "arguments"))
        except (ValueError, RecursionError):
            yield UnreadLine(self._where)
            return
        tool, space = text_at(payload, "name") or "shell", text_at(payload, "namespace")
        if space.startswith("mcp__"):
            tool = f"{space.removesuffix('__')}__{tool}"
        call = ToolCall(self._where, id, Act(tool, given, self._where.folder), CallResult.UNKNOWN)
        if id:
            self._waiting[id] = call
        else:
            yield call

    def _output(self, id: str, texts: list[str]) -> Iterator[Event]:
        call, script = self._waiting.pop(id, None), self._running.pop(id, None)
        if call:
            yield call._replace(result=result_in("".join(texts[:1])))
        # A script's failure comes in its own output, or in that of a later `wait` for it.
        if refused := refused_in(texts, self._where):
            yield refused
        elif script:
            self._silent.append((script, self._where.at))

    def _say(self, content: object, kind: str) -> Iterator[Said]:
        text = "\n".join(texts_in(content))
        is_copy = text == self._said[0] and kind != self._said[1]
        self._said = ("", "") if is_copy else (text, kind)
        if text and not is_copy:
            yield Said(self._where, text)

    def _told(self, message: Entry) -> Iterator[Delivered]:
        match message.get("internal_chat_message_metadata_passthrough"):
            case {"content_item_kinds": list(kinds)}:
                for kind, text in zip(kinds, texts_in(message.get("content")), strict=False):
                    if isinstance(kind, str) and kind in _IS_FROM_HOOK:
                        yield Delivered(self._where, text, _IS_FROM_HOOK[kind])

    def _usage(self, id: str, usage: object) -> Usage:
        used = usage if isinstance(usage, dict) else {}
        return Usage(self._where, id, total_at(used, "input_tokens"))
