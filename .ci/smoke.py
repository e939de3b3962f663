"""Runs the retest that is installed beside this Python, and fails at any traceback or warning.

With `--extras`, it also runs the commands that need an extra.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from retest.cli.app import COMMANDS

# retest leaves without collecting its garbage, which would hide a finalizer that fails.
COLLECT_AT_EXIT = "import atexit, gc; atexit.register(lambda: (gc.unfreeze(), gc.collect()))"
ON_THE_DEMO = (
    "audit",
    "census",
    "suggest",
    "sweep --dry-run",
    "export -o evidence.jsonl",
    "import evidence.jsonl",
    "report -o report.html",
    "report -o report.sarif",
    "withdraw tests-from-root --note gone",
    "reinstate tests-from-root --note back",
    "add smoke --rule Smoke. --kind irreversible",
    "schedule cron",
)
WITH_EXTRAS = ("mcp", "simulate --scenario small --seeds 1 --plot plot.png")
MEMORY_TOOL = """
import sys
from retest.memory import MemoryTool
tool, note = MemoryTool(sys.argv[1]), {"path": "/memories/a.md"}
assert "Expired" in tool.call({"command": "create", "file_text": "Valid until 2020-01-31."} | note)
tool.call({"command": "delete"} | note)
"""


def retest(*arguments: str, folder: Path) -> None:
    print("retest", *arguments, flush=True)
    run(Path(sys.executable).with_name("retest"), *arguments, folder=folder)


def run(*command: str | Path, folder: Path) -> None:
    own = {"PYTHONPATH": folder, "TMPDIR": folder, "XDG_DATA_HOME": folder / "data"}
    done = subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        env=os.environ | own,
    )
    if done.returncode or re.search("traceback|exception|warning", done.stderr, re.IGNORECASE):
        sys.exit(f"{done.stdout}{done.stderr}It exited {done.returncode}.")


with tempfile.TemporaryDirectory() as name:
    scratch = Path(name)
    scratch.chmod(0o755)
    (scratch / "sitecustomize.py").write_text(COLLECT_AT_EXIT)
    for group in COMMANDS.values():
        for command in group:
            retest(command, "--help", folder=scratch)
    retest("demo", "--keep", folder=scratch)
    (project,) = scratch.glob("retest-demo-*")
    for line in ON_THE_DEMO + (WITH_EXTRAS if "--extras" in sys.argv else ()):
        retest("-C", str(project), *line.split(), folder=scratch)
    if "--extras" in sys.argv:
        sound = scratch / "sound"
        sound.mkdir()
        (sound / "AGENTS.md").write_text("- Never force-push to main.\n")
        (scratch / "list").write_text(str(sound))
        retest("fleet", str(scratch / "list"), "-o", str(scratch / "fleet.html"), folder=scratch)
        run(sys.executable, "-P", "-c", MEMORY_TOOL, scratch / "notes", folder=scratch)
        retest("-C", str(scratch / "notes"), "status", "--all", folder=scratch)
