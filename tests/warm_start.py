"""Runs the real command in a process of its own, forked from one that has done the imports.

Imports and compiling the cues are most of a short command's time. What this can't show, such as a
module that works only once another is loaded, is left to `pytest --cold`.
"""

import atexit
import gc
import importlib
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

_READ_AT_START = ("PYTHON", "LC_", "LANG")  # by Python itself, so too early for a fork to change
_STREAMS = ("stdin", "stdout", "stderr")
_LAZY_LIBRARIES = "filelock json5 numpy.random pathspec rapidfuzz rich.progress tree_sitter yaml"

is_enabled = True
_server_environment = dict(os.environ)
_idle_servers = []


def run(command, stdin, env):
    """As `subprocess.run`, for a command that starts with the path of `retest`."""
    if not is_enabled or _read_at_start(env) != _read_at_start(_server_environment):
        return subprocess.run(command, input=stdin, capture_output=True, text=True, env=env)
    try:
        server = _idle_servers.pop()
    except IndexError:
        server = _start_server()
    with tempfile.TemporaryDirectory() as folder:
        given, out, err = (Path(folder, name) for name in _STREAMS)
        given.write_text(stdin)
        print(json.dumps([command, env, os.getcwd(), folder]), file=server.stdin, flush=True)
        code = server.stdout.readline()
        assert code, "the process that forks `retest` has ended; try --cold"
        _idle_servers.append(server)
        return subprocess.CompletedProcess(command, int(code), out.read_text(), err.read_text())


def stop_servers():
    while _idle_servers:
        _idle_servers.pop().communicate()


def _read_at_start(env):
    return {name: value for name, value in env.items() if name.startswith(_READ_AT_START)}


def _start_server():
    return subprocess.Popen(
        [sys.executable, "-P", __file__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=_server_environment | {"OPENBLAS_NUM_THREADS": "1"},  # a fork takes no threads along
    )


def _import_everything():
    import retest

    package = Path(retest.__file__).parent
    files = (file.relative_to(package.parent) for file in package.rglob("*.py"))
    modules = [".".join(file.with_suffix("").parts).removesuffix(".__init__") for file in files]
    # Each fork would pay for `mcp`, `anthropic` and Dask.
    unwanted = ("retest.__main__", "retest.hosts.server", "retest.memory", "retest.hosts.memory")
    unwanted += tuple(f"retest.operations.fleet.{name}" for name in ("run", "cluster", "task"))
    for name in (*modules, *_LAZY_LIBRARIES.split()):
        if not name.startswith(unwanted):
            importlib.import_module(name)


def _compile_cues():
    from retest.language import cues

    for file in cues.FOLDER.glob("*.toml"):
        for key in cues.cues_in(file.stem):
            cues.cue(f"{file.stem}.{key}")


def _serve():
    """Returns only in a fork, with what it is to run."""
    while request := sys.stdin.readline():
        if not (child := os.fork()):
            return json.loads(request)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
    sys.exit()


def _become(command, env, cwd, folder):
    sys.argv = command
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    for number, name in enumerate(_STREAMS):
        with open(Path(folder, name), "ab" if number else "rb") as file:
            os.dup2(file.fileno(), number)


def _leave(code):
    """Without taking Python apart, which costs a fork as much as a short command does."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(code if isinstance(code, int) else int(code is not None))


if __name__ == "__main__":
    from retest.cli import main

    _import_everything()
    _compile_cues()
    gc.freeze()
    _become(*_serve())
    try:
        main()
    except SystemExit as leaving:
        atexit.register(_leave, leaving.code)  # so that threads are still waited for
        raise
