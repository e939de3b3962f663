"""The hook at each event, with 1,000 directives of which a tenth have lapsed."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from benchmarks.harness import RETEST, Row, make_repository, ratio, wall_seconds
from retest.hosts.hook.firing import DEADLINE

RULES = 1000
FOLDERS = 1000


def measure(scratch: Path) -> Iterator[Row]:
    rules = [f"Always load part {n} before its users" for n in range(RULES)]
    entry = (
        '[directive.r{}]\nsource = "AGENTS.md"\nrule = "{}"\nholds_while = {{ exists = "{}" }}\n'
    )
    files = {
        "AGENTS.md": "".join(f"- {rule}, or they find nothing.\n" for rule in rules),
        "retest.toml": "".join(
            entry.format(n, rule, "parts" if n % 10 else "gone") for n, rule in enumerate(rules)
        ),
        "parts": "",
        **{f"src/part{n}/main.py": "" for n in range(FOLDERS)},
    }
    root = make_repository(scratch / "project", files)
    options = {"cwd": root, "env": os.environ | {"XDG_CACHE_HOME": str(scratch / "cache")}}
    payload = json.dumps({"hook_event_name": "SessionStart", "cwd": str(root)}).encode()

    def hook():
        return wall_seconds([RETEST, "hook", "fire", "codex"], input=payload, **options)

    def sweep():
        return wall_seconds([RETEST, "sweep", "--quiet"], exits=(1,), **options)

    def after_sweep():
        sweep()
        return hook()

    def after_edit():
        (root / "AGENTS.md").touch()
        return hook()

    def python():
        return wall_seconds([sys.executable, "-c", "pass"])

    def status():
        return wall_seconds([RETEST, "status"], **options)

    wall_seconds([RETEST, "hook", "install", "codex"], **options)
    yield ratio("hook, first after a sweep, against `python -c pass`", after_sweep, python, bar=6)
    yield ratio("hook, nothing changed, against `python -c pass`", hook, python, bar=6, rounds=25)
    # A miss has to read the project and run its checks, so its bar is the command that does.
    miss = ratio("hook, first after an edit, against `retest sweep`", after_edit, sweep, bar=1)
    miss.note += f"; {ratio('', after_edit, python, bar=0).measured:.0f}x `python -c pass`"
    yield miss

    yield from _turns(root, options, python, status)

    # It exits 0 whatever happens, so a hook that only failed quickly would pass the rows above.
    said = subprocess.check_output([RETEST, "hook", "fire", "codex"], input=payload, **options)
    if f"lapse for {RULES // 10} rules".encode() not in said:
        sys.exit(f"the hook did not tell of the lapses: {said[:200]}")


def _turns(root, options, python, status):
    numbers = count()

    def payload(event):
        return json.dumps({"hook_event_name": event, "cwd": str(root), "session_id": "s"}).encode()

    def fire(event):
        return wall_seconds([RETEST, "hook", "fire", "codex"], input=payload(event), **options)

    def start():
        return fire("UserPromptSubmit")

    def end_after_coding():
        start()
        (root / f"src/new{next(numbers)}").mkdir()
        (root / f"src/part0/notes{next(numbers)}.md").write_text("No instructions.\n")
        return fire("Stop")

    def write_a_line():
        start()
        with (root / "AGENTS.md").open("a") as file:
            file.write(f"- There are {next(numbers)} parts.\n")

    def end_after_writing():
        write_a_line()
        if (seconds := fire("Stop")) > DEADLINE:
            sys.exit("the hook gave up, so its time says nothing")
        return seconds

    def status_after_writing():
        write_a_line()
        return status()

    bare = "against `python -c pass`"
    yield ratio(f"hook, start of a turn, {bare}", start, python, bar=6, rounds=25)
    yield ratio(f"hook, end of a turn of code, {bare}", end_after_coding, python, bar=6, rounds=25)
    asking = "hook, end of a turn that wrote a line, against `retest status`"
    yield ratio(asking, end_after_writing, status_after_writing, bar=1.5)

    write_a_line()
    said = subprocess.check_output(
        [RETEST, "hook", "fire", "codex"], input=payload("Stop"), **options
    )
    if b"wrote 1 line" not in said:
        sys.exit(f"the hook did not ask about the line: {said[:200]}")
