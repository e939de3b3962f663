"""`replay` on 200 MB of transcripts against 20 MB, with 500 guards."""

import json
import os
import random
import subprocess
import sys
from datetime import UTC, datetime

from benchmarks.harness import RETEST, Row, make_repository

MB = 10**6
EACH = 10 * MB  # of a transcript's ordinary lines
COMMANDS = (
    "git status --short && git diff --stat | tail -{n}",
    "pytest -q tests/test_{n}.py 2>&1 | tail -20",
    "grep -rn 'name_{n}' src | head > /tmp/found",
    "cd src && sed -i 's/old/new_{n}/' part_{n}.py && make lint",
    "make check-{n}",
)
SELDOM = ("tool{n} deploy --force", "git commit -m 'Never tool{n} deploy --force'")


def _entries():
    forms = (
        '{{ runs = "tool{n} deploy", with = ["--force"] }}',
        '{{ edits = "generated_{n}/**" }}',
        '{{ tool = "shell", matches = "DROP TABLE t{n}\\\\b" }}',
        '{{ says = "(?i)part {n} is done" }}',
        '{{ edits = "schema_{n}/*.sql", then = "make check-{n}" }}',
    )
    return "".join(
        f'[directive.r{n}]\nrule = "Mind part {n}."\nguard = {forms[n % 5].format(n=n)}\n'
        for n in range(500)
    )


def _claude_code(root, session, id, command, output):
    def line(kind, block, **message):
        message |= {"role": kind, "content": [block]}
        return {"type": kind, "sessionId": session, "cwd": root, "message": message}

    if command is None:
        yield line("assistant", {"type": "text", "text": output}, id=id)
        yield line("user", {"type": "text", "text": "Go on."}) | {"promptId": id}
        return
    call = {"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}}
    yield line("assistant", call, id=id, usage={"input_tokens": 9000, "output_tokens": 90})
    yield line("user", {"type": "tool_result", "tool_use_id": id, "content": output})


def _codex(root, session, id, command, output):
    def line(kind, **payload):
        return {"type": kind, "payload": payload}

    if command is None:
        yield line("session_meta", id=session, cwd=root)
        yield line("response_item", type="message", role="assistant", content=[{"text": output}])
        yield line("event_msg", type="task_complete")
        yield line("event_msg", type="task_started", turn_id=id)
        return
    script = f"text(await tools.exec_command({json.dumps({'cmd': command})}))"
    ran = {"id": id, "command": ["bash", "-lc", command], "exit_code": 0, "output": output}
    yield line("response_item", type="custom_tool_call", name="exec", call_id=id, input=script)
    yield line("token_usage_record", response_id=id, usage={"input_tokens": 9000})
    yield line("event_msg", type="item_completed", item={"type": "CommandExecution"} | ran)
    yield line("response_item", type="custom_tool_call_output", call_id=id, output="Done.")


def _ordinary(seed):
    """Commands with their outputs, and after every twenty what is said as a turn ends."""
    chance = random.Random(seed)
    while True:
        yield None, f"I changed part {chance.randrange(500)}. " * 20
        for _ in range(20):
            form = chance.choice(SELDOM if chance.random() < 0.02 else COMMANDS)
            yield form.format(n=chance.randrange(500)), "a line of output\n" * chance.randrange(200)


def _very_long():
    """A character outside the basic plane makes Python hold a text at four times its size."""
    while True:
        yield None, "Reading."
        yield "cat large.log", "😀" + "x" * (4 * MB)
        for number in range(10):
            lines = f"😀 tool0 deploy --force {number} {'x' * 100}\n" * (MB // 132)
            yield f"cat > notes.txt <<'END'\n{lines}END", ""
        for times in (12_000, 100_000):  # just under the most that is parsed, and far over
            yield "echo a b c\n" * times + "tool0 deploy --force", ""
        yield "cat huge.log", '😀 "a line" of output\n' * (60 * MB // 26)


def _write(folder, root, size, each, work):
    folder.mkdir()
    for number in range(size // each):
        host, written = (_claude_code, _codex)[number % 2], 0
        with (folder / f"{number}.jsonl").open("wb") as file:
            for step, (command, output) in enumerate(work(number)):
                at = {"timestamp": datetime.now(UTC).isoformat()}
                for entry in host(str(root), f"s{number}", f"{number}-{step}", command, output):
                    written += file.write(
                        json.dumps(at | entry, ensure_ascii=False).encode() + b"\n"
                    )
                if written >= each:
                    break
    return folder


# A child's peak starts from that of its parent, so a small parent stands between.
_MEASURED = """
import os, resource, subprocess, sys
code = subprocess.run(sys.argv[1:]).returncode
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(code, used.ru_utime + used.ru_stime, used.ru_maxrss, file=sys.stderr)
"""


def _replay(root, folder):
    """Seconds of processor time, megabytes at the peak, and what was counted."""
    command = [sys.executable, "-c", _MEASURED, RETEST, "replay", "--json", os.fspath(folder)]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, check=True)
    code, seconds, peak = done.stderr.splitlines()[-1].split()
    assert code in ("0", "1"), done.stderr
    found = json.loads(done.stdout)
    assert (len(found["directives"]), found["counts"]["unread_lines"]) == (500, 0)
    note = f"{found['counts']['calls']:,} calls, {len(found['hits']):,} hits"
    return float(seconds), int(peak) * (1 if sys.platform == "darwin" else 1024) / MB, note


def measure(scratch):
    root = make_repository(scratch / "project", {"retest.toml": _entries()}).resolve()
    small = _write(scratch / "small", root, 20 * MB, EACH, _ordinary)
    large = _write(scratch / "large", root, 200 * MB, EACH, _ordinary)
    long = _write(scratch / "long", root, 150 * MB, 75 * MB, lambda _: _very_long())
    _replay(root, small)  # warms the cache
    base, _, _ = _replay(root, small)
    seconds, peak, note = _replay(root, large)
    times = f"{seconds:.1f} s against {base:.1f} s"
    yield Row("replay of 200 MB, against 20 MB", seconds / base, 11, note=times)
    yield Row("memory for that", peak, 150, " MB", note)
    seconds, peak, note = _replay(root, long)
    yield Row("memory for lines of up to 60 MB", peak, 150, " MB", f"{note}, {seconds:.1f} s")
