"""Prints what Codex itself makes of the hooks in this folder."""

import json
import os
from subprocess import PIPE, Popen

with Popen(["codex", "app-server"], stdin=PIPE, stdout=PIPE, text=True) as server:
    for method, given in (
        ("initialize", {"clientInfo": {"name": "test", "version": "0"}}),
        ("hooks/list", {"cwds": [os.getcwd()]}),
    ):
        request = {"id": method, "method": method, "params": given}
        print(json.dumps(request), file=server.stdin, flush=True)
        reply = next(each for each in map(json.loads, server.stdout) if each.get("id") == method)
    server.terminate()
print(json.dumps(reply["result"]["data"][0]["hooks"]))
