"""A `Sandbox` that isolates nothing: a copy of the project in a temporary folder.

It is for tests of what is made of a result, whose commands are their own and harmless.
"""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from retest.sandbox.protocol import OWN_SHELL, Cap, Ran, Trial


class FakeSandbox:
    backend = "fake"
    unenforced = (Cap.MEMORY, Cap.PROCESSES, Cap.DISK, Cap.OUTPUT)

    def __init__(self, root):
        self._root = root

    def run(self, steps, fetched=None, servers=()):
        assert not servers, "a service needs a real sandbox"
        results = []
        with tempfile.TemporaryDirectory() as copy:
            shutil.copytree(self._root, copy, symlinks=True, dirs_exist_ok=True)
            for step in steps:
                results.append(ran := _run(step, copy, fetched))
                if ran.exit_code != 0:
                    break
        return Trial(tuple(results))

    def run_warm(self, step):
        return None

    @contextmanager
    def fetch(self, step):
        with tempfile.TemporaryDirectory() as folder:
            yield _run(step, folder, folder), Path(folder)

    def difference(self, command):
        return None

    def close(self):
        pass


def _run(step, folder, fetched):
    started = time.monotonic()
    with subprocess.Popen(
        ["/bin/sh", "-c", step.command, OWN_SHELL],
        cwd=folder,
        env=os.environ | ({"RETEST_FETCHED": str(fetched)} if fetched else {}),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        process_group=0,
    ) as shell:
        try:
            output, _ = shell.communicate(timeout=step.timeout)
        except subprocess.TimeoutExpired:
            os.killpg(shell.pid, signal.SIGKILL)
            return Ran(None, shell.communicate()[0], time.monotonic() - started, Cap.TIME)
    return Ran(shell.returncode, output, time.monotonic() - started)
