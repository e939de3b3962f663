"""The MCP server. A tool's docstring is what an agent reads of it."""

from collections.abc import Callable
from functools import wraps
from inspect import getdoc
from pathlib import Path
from typing import Any

from mcp.server import MCPServer
from mcp.types import ToolAnnotations

from retest import __version__
from retest.hosts.server.reading import ReadingTools
from retest.hosts.server.tools import Tools
from retest.operations.author.journal import Event, Journal, JournalStep
from retest.operations.author.task import probe_guide

_INSTRUCTIONS = """\
retest re-tests the rules in this project's instruction files. A rule has a reason, and the reason
holds only while some condition does. A check tests that condition, never whether the rule is
obeyed: for "use the venv; the system Python lacks X", test that importing X there still fails.
Start with list_rules(status="no-check"), then try_check and attach_check. A line that describes the
project takes record_claim. Leave irreversible rules alone. A lapse is evidence for a person to
decide on; the rule stands until then."""

Tool = Callable[..., Any]


def server(root: Path, journal: Journal | None = None) -> MCPServer:
    """With the journal of a run of `author`, whose agent has no other way to read the project."""
    tools, files = Tools(root, journal), ReadingTools(root)
    looking: list[Tool] = [tools.list_rules, tools.show_rule]
    looking += [files.read_file, files.search, files.list_files] if journal else []
    # try_check stores nothing, but it runs any command, which no host should take for a read.
    acting: list[Tool] = [tools.try_check, tools.attach_check, tools.record_rule, tools.run_rule]
    acting += [
        tools.record_claim,
        tools.leave_unchecked,
        tools.name_needless,
        tools.propose_wording,
        tools.propose_guard,
    ]
    served = MCPServer("retest", version=__version__, instructions=_INSTRUCTIONS, log_level="ERROR")
    for tool in (*looking, *acting):
        looks = tool in looking
        hints = ToolAnnotations(read_only_hint=looks, destructive_hint=False, open_world_hint=False)
        served.add_tool(
            _noted(tool, journal) if journal else tool,
            description=(getdoc(tool) or "").replace("{probes}", probe_guide()),
            annotations=hints,
            structured_output=False if getattr(tool, "__self__", None) is files else None,
        )
    return served


def _noted(tool: Tool, journal: Journal) -> Tool:
    @wraps(tool)
    def call(**arguments: Any) -> Any:
        journal.note(Event(JournalStep.CALLED))
        return tool(**arguments)

    return call
