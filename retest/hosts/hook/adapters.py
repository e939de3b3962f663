"""What each host sends, and the replies that it takes. No one reply suits all.

None ever answers "allow", which can skip the prompt that asks a person for permission.
"""

# ruff: noqa: RUF012 (`ClassVar` would import `typing`)

import json
import os

from retest.hosts.guards.acts import Act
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

Json = dict[str, object]


class Adapter:
    """The dialect that Claude Code began, and that the others vary."""

    name = ""
    # Those to install the hook for, each with the host's name for it.
    events = {
        each: each
        for each in (SESSION_START, SUBAGENT_START, TURN_START, BEFORE_TOOL, STOP, SUBAGENT_STOP)
    }
    takes_context: tuple[str, ...] = (SESSION_START, SUBAGENT_START, TURN_START, BEFORE_TOOL)
    home_variable = ""  # it names the folder where the session began
    silence = ""  # the reply that raises no objection

    def read(self, payload: Json) -> Call:
        call, name = Call(), _text(payload, "hook_event_name")
        call.host = self.name
        call.event = next((ours for ours, theirs in self.events.items() if theirs == name), name)
        call.takes_context = call.event in self.takes_context
        call.homes = tuple(filter(os.path.isdir, self.homes(payload)))
        call.folder = self.folder(payload)
        call.session = _text(payload, "conversation_id", "session_id")
        call.agent = _text(payload, "agent_id", "subagent_id")
        call.turn = _text(payload, "turn_id", "prompt_id", "generation_id")
        call.id = _text(payload, "tool_use_id")
        call.source = _text(payload, "source")
        call.transcript = _text(payload, "transcript_path")
        call.prompt = _text(payload, "prompt")
        call.said = _text(payload, "last_assistant_message", "prompt_response", "text", "summary")
        rounds = payload.get("loop_count") or payload.get("stop_hook_active")
        call.times_sent_back = int(rounds) if isinstance(rounds, int) else 0
        call.was_cut_short = payload.get("status") in ("aborted", "error")
        if call.event == SUBAGENT_STOP:
            call.agent = call.agent or "subagent"
            call.transcript = _text(payload, "agent_transcript_path")
            call.is_housekeeping = payload.get("agent_type") == ""
        if tool := _text(payload, "tool_name"):
            call.act = Act(tool, payload.get("tool_input"), os.path.abspath(call.folder))
        return call

    def folder(self, payload: Json) -> str:
        return _text(payload, "cwd")

    def homes(self, payload: Json) -> list[str]:
        """A host that names no folder runs its hooks in the session's."""
        return [os.environ.get(self.home_variable) or os.curdir]

    def write(self, event: str, reply: Reply) -> str:
        body = self.body(event, reply)
        return json.dumps(body) + "\n" if body else self.silence

    def body(self, event: str, reply: Reply) -> Json:
        body: Json = {"systemMessage": reply.notice} if reply.notice else {}
        specific: Json = {"additionalContext": reply.context} if reply.context else {}
        if reply.refusal and event == BEFORE_TOOL:
            specific |= {"permissionDecision": "deny", "permissionDecisionReason": reply.refusal}
        elif reply.refusal:
            body |= {"decision": "block", "reason": reply.refusal}
        if specific:
            body["hookSpecificOutput"] = {"hookEventName": self.events.get(event, event)} | specific
        return body


class ClaudeCode(Adapter):
    name = "claude-code"
    home_variable = "CLAUDE_PROJECT_DIR"


class Codex(Adapter):
    name = "codex"

    def body(self, event: str, reply: Reply) -> Json:
        if reply.was_told or not (reply.refusal and event == BEFORE_TOOL):
            return super().body(event, reply)
        # The model calls tools from a script, where a `catch` hides the reason but not context.
        context = joined(reply.refusal, reply.context)
        return super().body(
            event, Reply(refusal=reply.refusal, context=context, notice=reply.notice)
        )


class Cursor(Adapter):
    name = "cursor"
    events = {
        SESSION_START: "sessionStart",
        TURN_START: "beforeSubmitPrompt",
        BEFORE_TOOL: "preToolUse",
        AFTER_TOOL: "postToolUse",
        AFTER_MESSAGE: "afterAgentResponse",
        STOP: "stop",
        SUBAGENT_STOP: "subagentStop",
    }
    takes_context = (SESSION_START, AFTER_TOOL)
    silence = "{}\n"  # no output at all is bad JSON to it, and can block the call

    def read(self, payload: Json) -> Call:
        if payload.get("hook_event_name") == "beforeShellExecution":
            as_tool = {"tool_name": "Shell", "tool_input": {"command": payload.get("command")}}
            payload = payload | as_tool | {"hook_event_name": BEFORE_TOOL}
        return super().read(payload)

    def folder(self, payload: Json) -> str:
        return super().folder(payload) or "".join(self.homes(payload)[:1])

    def homes(self, payload: Json) -> list[str]:
        roots = payload.get("workspace_roots")
        return [each for each in roots if isinstance(each, str)] if isinstance(roots, list) else []

    def body(self, event: str, reply: Reply) -> Json:
        if reply.refusal and event == BEFORE_TOOL:
            shown = joined(reply.refusal, reply.notice)
            return {"permission": "deny", "agent_message": reply.refusal, "user_message": shown}
        if reply.refusal:
            return {"followup_message": reply.refusal}
        return {"additional_context": reply.context} if reply.context else {}


class Gemini(Adapter):
    name = "gemini"
    events = {
        SESSION_START: "SessionStart",
        TURN_START: "BeforeAgent",
        BEFORE_TOOL: "BeforeTool",
        AFTER_TOOL: "AfterTool",
        STOP: "AfterAgent",
    }
    takes_context = (SESSION_START, TURN_START, AFTER_TOOL)
    home_variable = "GEMINI_PROJECT_DIR"
    silence = "{}\n"

    def body(self, event: str, reply: Reply) -> Json:
        told = super().body(event, Reply(context=reply.context, notice=reply.notice))
        return told | {"decision": "deny", "reason": reply.refusal} if reply.refusal else told


ADAPTERS = {each.name: each for each in (ClaudeCode(), Codex(), Cursor(), Gemini())}


def adapter_for(host: str, payload: Json) -> Adapter:
    """Cursor runs Claude Code's hooks too. For an unknown host, it is one with no name."""
    return ADAPTERS.get(Cursor.name if "cursor_version" in payload else host) or Adapter()


def _text(payload: Json, *keys: str) -> str:
    """Under the first of these keys that has any."""
    return next((value for key in keys if isinstance(value := payload.get(key), str) and value), "")
