"""What a host sends at each event, and the replies that it takes."""

import json
import os

SESSION_START, TURN_START, STOP = "SessionStart", "UserPromptSubmit", "Stop"
CURSOR = "cursor"
IN_CURSOR = {SESSION_START: "sessionStart", TURN_START: "beforeSubmitPrompt", STOP: "stop"}
SELF_TEST = "retest-hook-check"  # the session id of a payload that no host sent


class Call:
    """One payload, in the same terms for every host. What it lacks is empty."""

    def __init__(self, host: str, payload: dict[str, object]) -> None:
        # Cursor runs Claude Code's hooks too, and not always in the project.
        self.host = CURSOR if "cursor_version" in payload else host
        self.folder = _folder(payload)
        self.event = _event(_text(payload, "hook_event_name"))
        self.session = _text(payload, "conversation_id") or _text(payload, "session_id")
        self.transcript = _text(payload, "transcript_path")
        self.is_self_test = self.session == SELF_TEST
        self.is_from_subagent = bool(payload.get("agent_id"))
        self.was_sent_back = bool(payload.get("stop_hook_active") or payload.get("loop_count"))
        self.was_cut_short = payload.get("status") in ("aborted", "error")


def reply(host: str, event: str, text: str) -> str:
    """At `Stop`, text sends the agent back to work. At any other event it is context.

    No one reply suits all: Codex rejects unknown keys, and Cursor empty output.
    """
    if not text:
        return "{}\n" if host == CURSOR else ""
    body: dict[str, object]
    if host == CURSOR:
        body = {"followup_message" if event == STOP else "additional_context": text}
    elif event == STOP:
        body = {"decision": "block", "reason": text}
    else:
        body = {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}
    return json.dumps(body) + "\n"


def _event(name: str) -> str:
    return next((event for event, alias in IN_CURSOR.items() if name == alias), name)


def _folder(payload: dict[str, object]) -> str:
    match payload:
        case {"cwd": str(folder)} if os.path.isdir(folder):
            return folder
        case {"workspace_roots": [str(folder), *_]} if os.path.isdir(folder):
            return folder
    return ""


def _text(payload: dict[str, object], key: str) -> str:
    value = payload.get(key)
    return value if isinstance(value, str) else ""
