"""Claude Code, with the user's login, model and provider, and no tool of its own."""

import json
import signal
from collections.abc import Callable

import msgspec
from msgspec import Struct

from retest.hosts.agents.shift import START_SECONDS, TOOL_SECONDS, Shift
from retest.hosts.agents.usable import ensure_installed
from retest.operations.author.agent import Assignment, Ending

_VARIABLES = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or `@.env` in the task would send that file
    "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",  # or a long call would be left running behind
    "CLAUDE_CODE_DISABLE_ADVISOR_TOOL": "1",
    "ENABLE_TOOL_SEARCH": "false",  # which is a tool of its own
    "CLAUDE_CODE_MAX_MCP_DESCRIPTION_LENGTH": "20000",  # the tools' descriptions are its manual
    "MCP_TIMEOUT": str(START_SECONDS * 1000),
    "MCP_TOOL_TIMEOUT": str(TOOL_SECONDS * 1000),
    "CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT": str(TOOL_SECONDS * 1000),
}
# The user's settings are kept, since they may hold the login. These override them.
_SETTINGS = {"disableAllHooks": True, "env": _VARIABLES}
_ARGUMENTS = (
    *("--print", "--verbose", "--input-format=stream-json", "--output-format=stream-json"),
    *("--setting-sources=user", "--settings", json.dumps(_SETTINGS), "--no-session-persistence"),
    *("--tools", "", "--disable-slash-commands", "--no-chrome", "--strict-mcp-config"),
    *("--permission-mode=dontAsk", "--allowedTools=mcp__retest"),
)
_TOKENS = (
    "input_tokens",
    "cache_creation_input_tokens",
    "cache_read_input_tokens",
    "output_tokens",
)


class ClaudeCodeAgent:
    name = "Claude Code"

    def ensure_usable(self, max_cost: float | None) -> None:
        ensure_installed(self.name, "claude")

    def work(self, assignment: Assignment, meanwhile: Callable[[], None]) -> Ending:
        with Shift.begin(assignment, meanwhile) as shift:
            servers = {"mcpServers": {"retest": shift.server | {"alwaysLoad": True}}}
            command = ["claude", *_ARGUMENTS, "--mcp-config", json.dumps(servers)]
            if assignment.dollars is not None:
                command.append(f"--max-budget-usd={max(assignment.dollars, 1e-6):f}")
            report = _Report(shift)
            # After SIGINT it still says what it has spent.
            code = shift.run(
                command,
                report.hear,
                stdin=_verbatim(assignment.task),
                variables=_VARIABLES,
                ask_with=signal.SIGINT,
            )
            return report.ending(code)


def _verbatim(task: str) -> str:
    message = {"role": "user", "content": task}
    return json.dumps({"type": "user", "message": message, "client_composed": True}) + "\n"


class _Server(Struct):
    name: str
    status: str


class _Message(Struct):
    id: str = ""
    usage: dict[str, object] = {}


class _Denial(Struct):
    tool_name: str


class _Event(Struct):
    type: str
    subtype: str = ""
    mcp_servers: list[_Server] = []
    message: _Message | str | None = None
    error: object = None
    attempt: int = 0
    is_error: bool = False
    result: str | None = None
    errors: list[str] = []
    permission_denials: list[_Denial] = []
    total_cost_usd: float | None = None
    usage: dict[str, object] = {}


class _Report:
    """What its stream of events has said so far."""

    def __init__(self, shift: Shift) -> None:
        self._shift = shift
        self._tokens: dict[str, int] = {}  # by message, each of whose blocks repeats them
        self._result: _Event | None = None

    def hear(self, line: bytes) -> None:
        try:
            event = msgspec.json.decode(line, type=_Event)
        except (msgspec.DecodeError, UnicodeDecodeError):
            return
        if event.type == "result":
            self._result = event
        elif event.subtype == "init":
            self._expect_server(event)
        # It would try for minutes. One more try is enough for it to renew a login.
        elif event.error == "authentication_failed" and event.attempt != 1:
            remedy = "run `claude auth login`, or set ANTHROPIC_API_KEY"
            self._shift.fail("Claude Code is not logged in, or its key is refused", "", remedy)
        elif event.type == "assistant" and isinstance(event.message, _Message):
            self._tokens[event.message.id] = _total(event.message.usage)

    def _expect_server(self, init: _Event) -> None:
        status = next((each.status for each in init.mcp_servers if each.name == "retest"), "absent")
        if status != "connected":
            remedy = "see that `retest mcp` starts, and that no managed setting forbids it"
            self._shift.fail("Claude Code could not reach retest's MCP server", status, remedy)

    def ending(self, code: int) -> Ending:
        result = self._result or _Event("result", is_error=True)
        out_of_money = result.subtype == "error_max_budget_usd"
        if (code or result.is_error) and not out_of_money:
            said = result.result or "\n".join(result.errors) or self._shift.complaint(code)
            remedy = "see that `claude -p hello` works, and that `claude` is up to date"
            self._shift.fail("Claude Code failed", said, remedy)
        if denied := sorted({each.tool_name for each in result.permission_denials}):
            remedy = "take them out of `permissions.ask` and `permissions.deny` in its settings"
            self._shift.fail("Claude Code was denied retest's tools", ", ".join(denied), remedy)
        return self._shift.ending(
            "" if result.is_error else result.result or "",
            tokens=max(_total(result.usage), sum(self._tokens.values())) or None,
            dollars=result.total_cost_usd,
            out_of_money=out_of_money,
        )


def _total(usage: dict[str, object]) -> int:
    return sum(count for name in _TOKENS if isinstance(count := usage.get(name), int))
