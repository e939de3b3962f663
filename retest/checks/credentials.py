"""Asking the user's own, trusted command whether a credential id still exists."""

import shlex
from collections.abc import Callable
from functools import cache
from pathlib import Path

from retest.checks.on_host import Unsandboxed
from retest.checks.permissions import Permissions
from retest.sandbox.protocol import Step

TIMEOUT = 30


def resolver(root: Path, permissions: Permissions) -> Callable[[str], bool | None] | None:
    """None unless a command is both configured and trusted. Its output is thrown away."""
    request = permissions.credential_request()
    if request is None or permissions.refusal(request):
        return None
    (command,) = request.commands.values()

    @cache
    def exists(credential: str) -> bool | None:
        step = Step(f"set -- {shlex.quote(credential)}\n{command}", TIMEOUT)
        exit_code = Unsandboxed(root).run([step]).steps[0].exit_code
        return exit_code == 0 if exit_code in (0, 1) else None

    return exists
