"""An agent for --agent-command. `scripted_agent.py FOLDER` makes the calls in FOLDER/calls.json.

Each start takes the first list of calls off that file, and adds its task and replies to log.jsonl.
"""

import json
import os
import sys
from pathlib import Path

import anyio
from mcp import Client, StdioServerParameters


async def main(folder):
    task = sys.stdin.read()
    calls, *later = json.loads((folder / "calls.json").read_text()) or [[]]
    (folder / "calls.json").write_text(json.dumps(later))
    server = json.loads(Path(os.environ["RETEST_MCP_CONFIG"]).read_text())["mcpServers"]["retest"]
    process = StdioServerParameters(command=server["command"], args=server["args"])
    replies = []
    async with Client(process) as client:
        for tool, arguments in calls:
            result = await client.call_tool(tool, arguments)
            replies.append(result.structured_content or result.content[0].text)
    with (folder / "log.jsonl").open("a") as log:
        log.write(json.dumps({"task": task, "replies": replies}) + "\n")


anyio.run(main, Path(sys.argv[1]))
