"""The settings with which a host starts the MCP server, and waits until it is ready."""

import json
import textwrap

from retest.hosts.agents.shift import TOOL_SECONDS
from retest.hosts.hook.install.command_line import this_program, this_script
from retest.reports.schedules.job import OWN_VARIABLES
from retest.sandbox import toolchains

_START_SECONDS = 60
# They say where memory and settings are kept, and how evidence is labelled.
_OTHER_VARIABLES = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME", "CI")


def _for_claude_code() -> str:
    return json.dumps({"command": this_program(), "args": ["mcp"], "alwaysLoad": True})


def _for_codex() -> str:
    """It starts on a new line, since the file that it is added to may not end with one.

    The path is in full: Codex won't start without a required server, whatever its PATH.
    """
    names = sorted({*OWN_VARIABLES, *_OTHER_VARIABLES, *toolchains.VARIABLES})
    listed = textwrap.indent(textwrap.fill(", ".join(map(json.dumps, names)), 96), "  ")
    return f"""
[mcp_servers.retest]
command = {json.dumps(this_script(), ensure_ascii=False)}
args = ["mcp"]
required = true  # or the first request goes without the tools
startup_timeout_sec = {_START_SECONDS}
tool_timeout_sec = {TOOL_SECONDS}  # each check has its own time-out
env_vars = [  # Codex hides every variable that is not named
{listed}
]"""


SERVER_SETTINGS = {"claude-code": _for_claude_code, "codex": _for_codex}
