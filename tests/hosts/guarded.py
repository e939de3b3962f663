"""A session of any host, as its manual gives the payloads, talking to the real hook."""

import json
from itertools import count

from tests.hosts.test_hook import fire

HOSTS = ("claude-code", "codex", "cursor", "gemini")
_EVENTS = {
    "prompt": ("UserPromptSubmit", "UserPromptSubmit", "beforeSubmitPrompt", "BeforeAgent"),
    "before": ("PreToolUse", "PreToolUse", "preToolUse", "BeforeTool"),
    "after": ("PostToolUse", "PostToolUse", "postToolUse", "AfterTool"),
    "stop": ("Stop", "Stop", "stop", "AfterAgent"),
    "substop": ("SubagentStop", "SubagentStop", "subagentStop", None),
}
_SHELLS = ("Bash", "Bash", "Shell", "run_shell_command")
_EDITORS = ("Write", "apply_patch", "Write", "write_file")


def entry(id, guard, rule=None, more=""):
    return f'[directive.{id}]\nrule = "{rule or f"Keep {id}."}"\nguard = {guard}\n{more}\n'


class Agent:
    """`run`, `edit` and `stop` return why they were refused, or nothing."""

    def __init__(self, repo, host="claude-code", session="one"):
        self.root, self.host, self.session = repo.root, host, session
        self.folder, self.transcript = repo.root, repo.root.parent / f"{session}.jsonl"
        self.reply, self._calls, self._turn = {}, count(), 0

    def payload(self, event, **fields):
        common = {"hook_event_name": self._own(_EVENTS[event]) if event in _EVENTS else event}
        if self.host == "cursor":
            common |= {"conversation_id": self.session, "generation_id": f"g{self._turn}"}
            common |= {"cursor_version": "2.4.0", "workspace_roots": [str(self.root)]}
            common |= {"cwd": str(self.folder)} if event in ("before", "after") else {}
        else:
            common |= {"session_id": self.session, "cwd": str(self.folder)}
        path = None if self.host in ("codex", "cursor") else str(self.transcript)
        return common | {"transcript_path": path} | fields

    def send(self, event, installed_for=None, **fields):
        out, err = fire(self.payload(event, **fields), installed_for or self.host)
        assert not err
        assert '"allow"' not in out
        assert out or self.host in ("claude-code", "codex")
        self.reply = json.loads(out or "{}")
        return self.reply

    @property
    def context(self):
        """In the last reply."""
        if self.host == "cursor":
            return self.reply.get("additional_context", "")
        return self.reply.get("hookSpecificOutput", {}).get("additionalContext", "")

    def prompt(self, text="Go.", **fields):
        self._turn += 1
        self.send("prompt", prompt=text, **fields)
        return self

    def call(self, tool, given, **fields):
        id = {} if self.host == "gemini" else {"tool_use_id": f"call-{next(self._calls)}"}
        match self.host, self.send("before", tool_name=tool, tool_input=given, **id | fields):
            case "cursor", {"permission": "deny", "agent_message": reason}:
                return reason
            case "gemini", {"decision": "deny", "reason": reason}:
                return reason
            case "claude-code" | "codex", {
                "hookSpecificOutput": {"permissionDecision": "deny"} as a
            }:
                assert a["hookEventName"] == "PreToolUse"
                return a["permissionDecisionReason"]
        return ""

    def run(self, command, **fields):
        return self.call(self._own(_SHELLS), {"command": command}, **fields)

    def edit(self, path, **fields):
        given = {"file_path": str(self.root / path), "content": "x"}
        if self.host == "codex":
            given = {"command": f"*** Begin Patch\n*** Add File: {path}\n+x\n*** End Patch"}
        return self.call(self._own(_EDITORS), given, **fields)

    def stop(self, said="", rounds=0, event="stop", **fields):
        if self.host == "cursor":
            self.send("afterAgentResponse", text=said)
            fields = {"status": "completed", "loop_count": rounds} | fields
        else:
            last = "prompt_response" if self.host == "gemini" else "last_assistant_message"
            fields = {last: said, "stop_hook_active": bool(rounds)} | fields
        match self.host, self.send(event, **fields):
            case "cursor", {"followup_message": reason}:
                return reason
            case "gemini", {"decision": "deny", "reason": reason}:
                return reason
            case "claude-code" | "codex", {"decision": "block", "reason": reason}:
                return reason
        assert not self.context  # which would send Claude Code back too
        return ""

    def _own(self, names):
        return names[HOSTS.index(self.host)]
