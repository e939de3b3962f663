"""`work.py AGENT [JSON]`: one adapter at work on the task on stdin. It prints the `Ending`."""

import json
import sys
from pathlib import Path

import msgspec

from retest.cli.failures import told_in_words
from retest.hosts.agents import AGENTS
from retest.operations.author.agent import Assignment

name, changes = sys.argv[1:]
usual = {"task": sys.stdin.read(), "root": Path.cwd(), "server": ["retest", "mcp"]}
with told_in_words():
    ending = AGENTS[name]().work(Assignment(**usual | json.loads(changes)), lambda: None)
print(msgspec.json.encode(ending).decode())
