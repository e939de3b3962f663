"""A tool call of Codex's, from what the host recorded of its effects."""

import re

from retest.hosts.guards.acts import Act
from retest.hosts.transcripts.events import CallResult, Entry, ToolCall, UnreadLine, Where, text_at

_RESULTS = {
    "completed": CallResult.SUCCEEDED,
    "failed": CallResult.FAILED,
    "declined": CallResult.DECLINED,
}
_NOT_THE_AGENTS = ("user_shell", "unified_exec_interaction")
_REFUSAL = r"(?:Command|Tool call) blocked by PreToolUse hook: "
_EXIT_CODE = r'(?m)^(?:Process exited with code|Exit code:) (-?\d+)|"exit_code": ?(-?\d+)'


def call_in(item: Entry, where: Where) -> ToolCall | UnreadLine | None:
    """None for an item that is no call."""
    id, result = text_at(item, "id"), _RESULTS.get(text_at(item, "status"), CallResult.UNKNOWN)
    match item:
        case {"type": "CommandExecution", "source": source} if source in _NOT_THE_AGENTS:
            return None
        case {"type": "CommandExecution", "command": list() | str() as command}:
            if isinstance(code := item.get("exit_code"), int) and result is not CallResult.DECLINED:
                result = CallResult.FAILED if code else CallResult.SUCCEEDED
            folder = _path(text_at(item, "cwd")) or where.folder
            return ToolCall(where, id, Act("Bash", {"command": command}, folder), result)
        case {"type": "FileChange", "changes": dict(changes)}:
            act = Act("apply_patch", {"command": _patch(changes)}, where.folder)
            return ToolCall(where, id, act, result, is_rebuilt=True)
        case {"type": "McpToolCall", "server": str(server), "tool": str(tool)}:
            act = Act(f"mcp__{server}__{tool}", item.get("arguments") or {}, where.folder)
            return ToolCall(where, id, act, result)
        case {"type": "ImageView", "path": str(path)}:
            act = Act("view_image", {"path": _path(path)}, where.folder)
            return ToolCall(where, id, act, CallResult.SUCCEEDED, is_rebuilt=True)
        case {"type": "CommandExecution" | "FileChange" | "McpToolCall"}:
            return UnreadLine(where)
    return None


def refused_in(output: list[str], where: Where) -> ToolCall | None:
    """A refusal ends a script, and its message is the only record of the call."""
    pattern = rf"(?s)Script error:\s*{_REFUSAL}.*?\. (Command|Tool): (.*)"
    if not (found := re.match(pattern, "".join(output[-1:]))):
        return None
    if found[1] == "Tool":
        return ToolCall(
            where, "", Act(found[2], {}, where.folder), CallResult.REFUSED, is_rebuilt=True
        )
    tool = "apply_patch" if found[2].startswith("*** Begin Patch") else "Bash"
    return ToolCall(where, "", Act(tool, {"command": found[2]}, where.folder), CallResult.REFUSED)


def result_in(output: str) -> CallResult:
    if re.match(_REFUSAL, output):
        return CallResult.REFUSED
    if output.startswith(("failed to parse function arguments", "unsupported call")):
        return CallResult.INVALID
    if found := re.search(_EXIT_CODE, output.partition("\nOutput:")[0]):
        return CallResult.SUCCEEDED if (found[1] or found[2]) == "0" else CallResult.FAILED
    return CallResult.SUCCEEDED if output.startswith("Success.") else CallResult.UNKNOWN


def _patch(changes: Entry) -> str:
    lines = []
    for path, change in changes.items():
        fields = change if isinstance(change, dict) else {}
        verb = {"add": "Add", "delete": "Delete"}.get(text_at(fields, "type"), "Update")
        lines.append(f"*** {verb} File: {path}")
        if moved := text_at(fields, "move_path"):
            lines.append(f"*** Move to: {moved}")
        if verb == "Add":
            lines.append("+" + text_at(fields, "content").removesuffix("\n").replace("\n", "\n+"))
        elif verb == "Update":
            lines.append(text_at(fields, "unified_diff"))
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch"])


def _path(url: str) -> str:
    if not url.startswith("file://"):
        return url
    from urllib.parse import unquote

    return unquote(url.removeprefix("file://"))
