"""The hook before a tool and at the end of a turn, with 500 guards on rules that have checks."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from benchmarks.harness import RETEST, Row, make_repository, ratio, wall_seconds

GUARDS = 500
FOLDERS = 1000
FORMS = (
    '{ runs = "git push", with = ["--force-#", "--mirror-#"] }',
    '{ runs = "tool# wipe", without = ["--dry-run"] }',
    '{ edits = "src/part#/generated/**" }',
    "{ tool = 'shell', matches = 'DROP TABLE ledger_#\\b' }",
    "{ tool = 'mcp__tracker__close_#' }",
    "{ says = '(?i)part # is done', without = 'I ran' }",
    '{ edits = "schema#/*.sql", then = "make models#" }',
)
ENTRY = """\
[directive.r#]
source = "AGENTS.md"
rule = "Never disturb part # of the shop"
holds_while = { exists = "src/part#" }
guard = """


def measure(scratch: Path) -> Iterator[Row]:
    def for_each(text):
        return "".join(text(n).replace("#", f"{n:03}") for n in range(GUARDS))

    files = {
        "AGENTS.md": for_each(lambda _: "- Never disturb part # of the shop, as tills use it.\n"),
        "retest.toml": for_each(lambda n: f"{ENTRY}{FORMS[n % len(FORMS)]}\n"),
        **{f"src/part{n:03}/main.py": "" for n in range(FOLDERS)},
    }
    root = make_repository(scratch / "project", files)
    numbers = count()

    def fire(event, refused_by=None, **fields):
        """It exits 0 whatever happens, so a hook that only failed quickly must not pass."""
        payload = {"hook_event_name": event, "cwd": str(root), "session_id": "s", **fields}
        command, given = [RETEST, "hook", "fire", "claude-code"], json.dumps(payload).encode()
        start = time.perf_counter()
        said = subprocess.check_output(command, input=given, cwd=root).decode()
        seconds = time.perf_counter() - start
        if not (
            f"- {refused_by} " in said and "just now, and holds" in said
            if refused_by
            else said == ""
        ):
            sys.exit(f"the hook's reply to {payload} was {said[:400]!r}")
        return seconds

    def call(tool, refused_by=None, **given):
        fields = {"tool_name": tool, "tool_input": given}
        return lambda: fire("PreToolUse", refused_by, tool_use_id=f"c{next(numbers)}", **fields)

    def write(path, refused_by=None):
        return call("Write", refused_by, file_path=str(root / path), content="pass\n" * 200)

    harmless = call("Bash", command="git status --short && pytest -q tests 2>&1 | tail -20")

    def after_a_new_file():
        (root / f"new{next(numbers)}.py").touch()
        return harmless()

    def after_an_edit():
        (root / "retest.toml").touch()
        return harmless()

    def end_of_turn():
        fire("UserPromptSubmit")
        return fire("Stop", last_assistant_message="That is all for now.")

    def python():
        return wall_seconds([sys.executable, "-c", "pass"])

    def status():
        return wall_seconds([RETEST, "status"], cwd=root)

    fire("SessionStart", source="startup")
    fire("UserPromptSubmit")
    rows = {
        "a command that hits none": (harmless, 3),
        "an edit that hits none": (write("src/part000/main.py"), 3),
        "a command that hits none, after a file was made": (after_a_new_file, 3),
        "a command that hits": (call("Bash", "r001", command="cd src && tool001 wipe"), 25),
        "an edit that hits": (write("src/part002/generated/a.py", "r002"), 25),
        "a pattern that hits": (
            call("Bash", "r003", command="psql -c 'DROP TABLE ledger_003'"),
            25,
        ),
        "a command that only quotes one": (call("Bash", command="echo 'tool001 wipe'"), 25),
        "the end of a turn that hits none": (end_of_turn, 6),
    }
    for work, (ours, bar) in rows.items():
        yield ratio(f"guards, {work}, against `python -c pass`", ours, python, bar=bar, rounds=25)
    # It has to read the project, so its bar is the plainest command that does.
    first = "guards, first call after an edit, against `retest status`"
    miss = ratio(first, after_an_edit, status, bar=1.25)
    miss.note += f"; {ratio('', after_an_edit, python, bar=0).measured:.0f}x `python -c pass`"
    yield miss
