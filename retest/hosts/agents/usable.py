"""What an agent is refused for, before it is started."""

import shutil

from retest.model.errors import RetestError


def ensure_installed(name: str, program: str) -> None:
    if not shutil.which(program):
        remedy = "install it, or name another agent"
        raise RetestError(f"{name} is not installed: there is no `{program}` on PATH; {remedy}")


def ensure_no_cost_bound(name: str, max_cost: float | None) -> None:
    if max_cost is not None:
        remedy = "bound it with --budget or --max"
        raise RetestError(f"{name} does not say what it spends, so --max-cost can't work; {remedy}")
