"""Places where commands can't be run, and what to do there instead."""

import os
import sys
from contextlib import suppress
from pathlib import Path

NEEDS_WSL = (
    "retest runs no commands on Windows, in an image or not; install it and run it inside WSL 2. "
    "Checks that only read files work here"
)
NEEDS_MCP = (
    "no sandbox can be started inside Codex's own. Use retest's MCP tools, which run outside it: "
    "`attach_check` and `record_rule` do what `retest add` does. A person sets them up as "
    "`retest mcp --help` says, or can run this command in a terminal"
)


def is_windows() -> bool:
    return sys.platform == "win32"


def is_confined_by_codex() -> bool:
    if {"CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED"} & os.environ.keys():
        return True
    # On Linux, with the network allowed, no variable tells its sandbox from full access.
    with suppress(OSError):
        status = Path("/proc/self/status").read_bytes()
        return "CODEX_THREAD_ID" in os.environ and b"NoNewPrivs:\t1" in status
    return False
