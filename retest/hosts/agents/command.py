"""Any other agent, as a shell command. What it may do is up to the command."""

import json
from collections.abc import Callable

from retest.hosts.agents.shift import Shift
from retest.hosts.agents.usable import ensure_no_cost_bound
from retest.model.errors import RetestError
from retest.model.output import TAIL
from retest.operations.author.agent import Assignment, Ending


class CommandAgent:
    name = "your agent command"

    def __init__(self, cmd: str) -> None:
        self._cmd = cmd

    def ensure_usable(self, max_cost: float | None) -> None:
        if not self._cmd.strip():
            raise RetestError("--agent-command is empty; give the command that starts your agent")
        ensure_no_cost_bound(self.name, max_cost)

    def work(self, assignment: Assignment, meanwhile: Callable[[], None]) -> Ending:
        said = bytearray()

        def hear(line: bytes) -> None:
            said.extend(line + b"\n")
            del said[: -4 * TAIL]

        with Shift.begin(assignment, meanwhile) as shift:
            settings = shift.folder / "mcp.json"
            settings.write_text(json.dumps({"mcpServers": {"retest": shift.server}}))
            code = shift.run(
                ["/bin/sh", "-c", self._cmd],
                hear,
                stdin=assignment.task,
                cwd=assignment.root,
                variables={"RETEST_MCP_CONFIG": str(settings)},
            )
            if code:
                remedy = "see that it runs by itself, with a task on stdin"
                shift.fail(f"{self.name} failed", shift.complaint(code), remedy)
            return shift.ending(said.decode(errors="replace"))
