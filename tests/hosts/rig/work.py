"""`work.py AGENT [JSON]`: one adapter at work on the task on stdin. It prints the `Ending`."""

import json
import sys
from pathlib import Path

import msgspec

from retest.hosts.agents import AGENTS
from retest.operations.author.agent import Assignment

name, changes = sys.argv[1:]
usual = {"task": sys.stdin.read(), "root": Path.cwd(), "server": ["retest", "mcp"]}
ending = AGENTS[name]().work(Assignment(**usual | json.loads(changes)), lambda: None)
print(msgspec.json.encode(ending).decode())
