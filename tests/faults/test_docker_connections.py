"""A container's connection is closed in good order, and leaves the collector nothing to fail at."""

import subprocess
import sys

import pytest

USE_AND_COLLECT = """
import gc, pathlib
from retest.model.config import Profile
from retest.sandbox.backends import open_sandbox
from retest.sandbox.protocol import Step
sandbox = open_sandbox(Profile(), pathlib.Path.cwd())
sandbox.run([Step("true", 100)])
sandbox.close()
del sandbox
gc.collect()
"""


@pytest.mark.docker
def test_closing_a_sandbox_prints_no_traceback(repo, monkeypatch):
    monkeypatch.setenv("RETEST_BACKEND", "docker")
    # Before Python 3.13, only development mode shows what a file's finalizer raises.
    command = [sys.executable, "-X", "dev", "-c", USE_AND_COLLECT]
    done = subprocess.run(command, cwd=repo.root, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
