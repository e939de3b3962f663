"""What each host would send, for `hook check`. Nothing that a payload names is run or written."""

import json
import os
import re
from pathlib import Path

from retest.hosts.guards.acts import EDIT, READ, SHELL, Act, is_mcp
from retest.hosts.hook.adapters import ADAPTERS
from retest.hosts.hook.events import (
    AFTER_MESSAGE,
    AFTER_TOOL,
    BEFORE_TOOL,
    SELF_TEST,
    SESSION_START,
    STOP,
    SUBAGENT_START,
    SUBAGENT_STOP,
    TURN_START,
)
from retest.hosts.hook.install.hosts import CLAUDE_CODE, CODEX, CURSOR, GEMINI
from retest.hosts.hook.install.settings import Json

_TOOLS = {
    CLAUDE_CODE: {SHELL: "Bash", EDIT: "Write", READ: "Read"},
    CODEX: {SHELL: "Bash", EDIT: "apply_patch"},  # it reads files through the shell
    CURSOR: {SHELL: "Shell", EDIT: "Write", READ: "Read"},
    GEMINI: {SHELL: "run_shell_command", EDIT: "write_file", READ: "read_file"},
}
_MCP_NAMES = {CURSOR: r"MCP:\2", GEMINI: r"mcp_\1_\2"}


class Payloads:
    """Those of one made-up session."""

    def __init__(self, host: str, root: Path) -> None:
        self._host, self._root = host, str(root)
        self._session = f"{SELF_TEST}-{os.urandom(8).hex()}"

    def at(self, event: str, *, act: Act | None = None, said: str = "") -> Json:
        fields = self._common() | {"hook_event_name": ADAPTERS[self._host].events[event]}
        if event in (BEFORE_TOOL, AFTER_TOOL):
            return fields | self._call_of(act or Act(SHELL, {"command": ""}, self._root))
        return fields | self._fields(event, said)

    def has_tool_for(self, act: Act) -> bool:
        return act.tool not in (SHELL, EDIT, READ) or act.tool in _TOOLS[self._host]

    def is_refusal(self, event: str, reply: str) -> bool:
        """As the host would read it, and so not by way of the adapter that wrote it."""
        match self._host, event == BEFORE_TOOL, json.loads(reply or "{}"):
            case "cursor", True, body:
                return bool(body.get("permission") == "deny")
            case "cursor", False, body:
                return bool(body.get("followup_message"))
            case "gemini", _, {"decision": "deny", "reason": reason}:
                return bool(reason)
            case "claude-code" | "codex", False, {"decision": "block", "reason": reason}:
                return bool(reason)
            case "claude-code" | "codex", True, {"hookSpecificOutput": specific}:
                is_denied = specific.get("permissionDecision") == "deny"
                return bool(is_denied and specific.get("permissionDecisionReason"))
        return False

    def _common(self) -> Json:
        if self._host == CURSOR:
            ids = {"conversation_id": self._session, "generation_id": SELF_TEST}
            rest = {"workspace_roots": [self._root], "transcript_path": None}
            return {**ids, "cursor_version": "0.0.0", **rest}
        transcript = None if self._host == CODEX else f"{self._root}/{SELF_TEST}.jsonl"
        return {"session_id": self._session, "cwd": self._root, "transcript_path": transcript}

    def _fields(self, event: str, said: str) -> Json:
        if event in (STOP, SUBAGENT_STOP) and self._host == CURSOR:
            return {"status": "completed", "loop_count": 0}
        last = "prompt_response" if self._host == GEMINI else "last_assistant_message"
        stop: Json = {"stop_hook_active": False, last: said}
        agent: Json = {"agent_id": SELF_TEST, "agent_type": "default"}
        return {
            SESSION_START: {"source": "startup"},
            SUBAGENT_START: agent,
            TURN_START: {"prompt": ""},
            AFTER_MESSAGE: {"text": said},
            STOP: stop,
            SUBAGENT_STOP: stop | agent,
        }[event]

    def _call_of(self, act: Act) -> Json:
        tool, given = _TOOLS[self._host].get(act.tool, act.tool), act.given
        if is_mcp(tool) and self._host in _MCP_NAMES:
            tool = re.sub(r"^mcp__(.+?)__(.+)", _MCP_NAMES[self._host], tool)
        if tool == "apply_patch" and isinstance(given, dict):
            added = "".join(f"+{line}\n" for line in given["content"].split("\n"))
            head = f"*** Begin Patch\n*** Add File: {given.get('file_path', SELF_TEST)}\n"
            given = {"command": f"{head}{added}*** End Patch"}
        return {"tool_name": tool, "tool_input": given, "tool_use_id": SELF_TEST}
