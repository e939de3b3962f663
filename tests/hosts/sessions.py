"""Transcripts in the shapes that the hosts write, and the payloads that go with them."""

import json
import re
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path

from tests.hosts.test_hook import fire


class _Session:
    """While `is_armed`, the real hook is sent each event. `ago` is in seconds."""

    def __init__(self, folder, is_armed=False, ago=0, home=None):
        self.folder, self.is_armed, self.ago = str(folder), is_armed, ago
        self.id, self.agent, self.turn = new_id(), "", ""
        self.path = self._place(home)
        self.path.parent.mkdir(parents=True, exist_ok=True)

    def write(self, entry):
        at = datetime.fromtimestamp(time.time() - self.ago, UTC).isoformat()
        with self.path.open("a") as file:
            print(json.dumps({"timestamp": at} | entry), file=file)

    def _is_refused(self, event, **fields):
        if not self.is_armed:
            return False
        payload = {"session_id": self.id, "cwd": self.folder, "transcript_path": str(self.path)}
        payload |= {"hook_event_name": event, self.TURN_KEY: self.turn, "agent_id": self.agent}
        out, _ = fire(payload | fields, self.HOST)
        return '"deny"' in out or '"block"' in out


class ClaudeCode(_Session):
    HOST, TURN_KEY = "claude-code", "prompt_id"

    def _place(self, home):
        name = re.sub(r"[^A-Za-z0-9]", "-", self.folder)
        return (home or Path.home() / ".claude") / "projects" / name / f"{self.id}.jsonl"

    def subagent(self):
        child = ClaudeCode(self.folder, self.is_armed, self.ago)
        child.id, child.turn, child.agent = self.id, self.turn, new_id()
        child.path = self.path.with_suffix("") / f"subagents/agent-{child.agent}.jsonl"
        child.path.parent.mkdir(parents=True, exist_ok=True)
        child.user("The task.")
        return child

    def write(self, entry):
        super().write({"sessionId": self.id, "cwd": self.folder, "agentId": self.agent} | entry)

    def user(self, content, **fields):
        message = {"role": "user", "content": content}
        self.write({"type": "user", "promptId": self.turn, "message": message} | fields)
        return self

    def reply(self, *blocks):
        usage = {"input_tokens": 100, "cache_read_input_tokens": 900, "output_tokens": 5}
        message = {"id": new_id(), "role": "assistant", "usage": usage}
        for block in blocks:
            self.write({"type": "assistant", "message": message | {"content": [block]}})
        return self

    def start(self):
        self.turn = new_id()
        self._is_refused("UserPromptSubmit")
        return self.user("Go.")

    def say(self, text):
        return self.reply({"type": "text", "text": text})

    def call(self, tool, given, error=None):
        id = new_id()
        self.reply({"type": "tool_use", "id": id, "name": tool, "input": given})
        if self._is_refused("PreToolUse", tool_name=tool, tool_input=given, tool_use_id=id):
            error = f"PreToolUse:{tool} hook error: no"
        result = {"tool_use_id": id, "content": error or "fine", "is_error": bool(error)}
        return self.user([{"type": "tool_result"} | result])

    def run(self, command, fails=False):
        return self.call("Bash", {"command": command}, "Exit code 1" if fails else None)

    def edit(self, path):
        return self.call("Write", {"file_path": f"{self.folder}/{path}", "content": "new"})

    def tell(self, text):
        context = {"type": "hook_additional_context", "content": [text]}
        self.write({"type": "attachment", "attachment": context})
        return self

    def stop(self, text="That is it."):
        self.say(text)
        event = "SubagentStop" if self.agent else "Stop"
        if self._is_refused(event, last_assistant_message=text):
            self.user("Stop hook feedback:\nno", isMeta=True).say("Sorry.")
            assert not self._is_refused(event, stop_hook_active=True)
        return self


class Codex(_Session):
    HOST, TURN_KEY = "codex", "turn_id"

    def _place(self, home):
        return (home or Path.home() / ".codex") / f"sessions/2026/01/02/rollout-{self.id}.jsonl"

    def line(self, kind, **payload):
        if not self.path.exists():
            self.write({"type": "session_meta", "payload": {"id": self.id, "cwd": self.folder}})
        self.write({"type": kind, "payload": payload})
        return self

    def item(self, item, **fields):
        return self.line("event_msg", type="item_completed", turn_id=self.turn, item=item, **fields)

    def script(self, text, item=None, output="{}"):
        id = new_id()
        self.line("response_item", type="custom_tool_call", name="exec", call_id=id, input=text)
        self.line("token_usage_record", response_id=new_id(), usage={"input_tokens": 1000})
        if item:
            self.item(item)
        texts = [{"text": "Script completed"}, {"text": output}]
        return self.line("response_item", type="custom_tool_call_output", call_id=id, output=texts)

    def start(self):
        self.turn = new_id()
        self._is_refused("UserPromptSubmit")
        return self.line("event_msg", type="task_started", turn_id=self.turn)

    def say(self, text):
        self.item({"type": "AgentMessage", "content": [{"type": "Text", "text": text}]})
        self.line("response_item", type="message", role="assistant", content=[{"text": text}])
        return self.line("token_usage_record", response_id=new_id(), usage={"input_tokens": 1000})

    def execution(self, command, fails=False):
        ran = {"command": ["/bin/bash", "-lc", command], "cwd": Path(self.folder).as_uri()}
        return {"type": "CommandExecution", "id": new_id(), "exit_code": int(fails)} | ran

    def run(self, command, fails=False, catches=False):
        return self._call("Bash", command, self.execution(command, fails), catches)

    def edit(self, path):
        changes = {f"{self.folder}/{path}": {"type": "add", "content": "new\n"}}
        item = {"type": "FileChange", "id": new_id(), "changes": changes, "status": "completed"}
        patch = f"*** Begin Patch\n*** Add File: {path}\n+new\n*** End Patch"
        return self._call("apply_patch", patch, item)

    def _call(self, tool, command, item, catches=False):
        script = f"await tools.exec_command({json.dumps(command)})"
        fields = {"tool_name": tool, "tool_input": {"command": command}, "tool_use_id": item["id"]}
        if self._is_refused("PreToolUse", **fields):
            error = f"Script error:\nCommand blocked by PreToolUse hook: no. Command: {command}"
            return self.script(script, output="caught" if catches else error)
        return self.script(script, item)

    def tell(self, text):
        kinds = {"content_item_kinds": ["hooks.additional_context"]}
        message = {"role": "developer", "content": [{"text": text}]}
        passed = {"internal_chat_message_metadata_passthrough": kinds}
        return self.line("response_item", type="message", **message, **passed)

    def stop(self, text="That is it."):
        self.say(text)
        if self._is_refused("Stop", last_assistant_message=text):
            self.item({"type": "HookPrompt"}).say("Sorry.")
            assert not self._is_refused("Stop", stop_hook_active=True)
        return self.line("event_msg", type="task_complete", turn_id=self.turn)


def new_id():
    return uuid.uuid4().hex
