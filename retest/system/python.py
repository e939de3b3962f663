"""Running one of retest's functions in a new Python."""

import os
import subprocess
import sys
from collections.abc import Callable
from typing import Any


def start_python(function: Callable[[], None], **options: Any) -> "subprocess.Popen[bytes]":
    """`options` are those of `Popen`."""
    name = function.__name__
    # With -P, no module of the project that is being looked at can stand in for one of ours.
    command = [sys.executable, "-P", "-c", f"from {function.__module__} import {name}; {name}()"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    return subprocess.Popen(command, env=environment, **options)
