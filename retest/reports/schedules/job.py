"""What the set-ups share, and the sweep as a scheduler on this machine must start it."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from retest.model.directive import digest
from retest.model.errors import RetestError
from retest.sandbox import toolchains

HOUR = 3

# These say which engine, machine name and settings are meant. RETEST_TRUST is never carried over.
OWN_VARIABLES = (
    "RETEST_BACKEND",
    "RETEST_MACHINE",
    "DOCKER_HOST",
    "DOCKER_CONTEXT",
    "DOCKER_CONFIG",
    "DOCKER_CERT_PATH",
    "DOCKER_TLS_VERIFY",
)
_HOSTS_FOLDERS = ("CLAUDE_CONFIG_DIR", "CODEX_HOME")
_SET_BY_SCHEDULERS = ("USER", "LOGNAME", "SHELL")


class Setup(Struct, frozen=True):
    files: dict[str, str]  # by name
    notes: tuple[str, ...] = ()  # what might keep it from working


class Job(Struct, frozen=True):
    root: Path
    command: list[str]
    environment: dict[str, str]
    replay: list[str] | None = None  # comes first, so that the sweep takes what it moves up


def local_job(root: Path, budget: str | None, sources: Sequence[Path], replay: bool = False) -> Job:
    """A sweep that sees the toolchain that this shell does. With no `budget`, retest.toml's."""
    retest, given = [*_program(), "-C", str(root)], []
    for source in sources:
        path = source.expanduser().absolute()
        if not path.exists():
            raise RetestError(f"--source {path}: no such file or folder")
        given += ["--source", str(path)]
    limit = ["--budget", budget] if budget else []
    command = [*retest, "sweep", "--quiet", "--audit", *limit, *given]
    first = [*retest, "replay", "--quiet", *given] if replay else None
    job = Job(root, command, _environment(_HOSTS_FOLDERS if replay else ()), first)
    for text in (*command, *job.environment.values()):
        if not text.isprintable():
            raise RetestError(f"{text!a} has a character that a schedule can't hold; rename it")
    return job


def minute_for(root: Path) -> int:
    """Never on the hour, when schedulers are busiest, and seldom the same for two projects."""
    return 1 + int(digest(str(root)), 16) % 59


def _program() -> list[str]:
    script = Path(sys.executable).with_name("retest")
    return [str(script)] if script.is_file() else [sys.executable, "-P", "-m", "retest"]


def _environment(further: Sequence[str]) -> dict[str, str]:
    # A relative folder would mean another one to the job, and a missing one only takes room.
    folders = (each for each in os.get_exec_path() if os.path.isabs(each) and os.path.isdir(each))
    variables = toolchains.variables(network=False)
    variables |= {name: os.environ.get(name, "") for name in (*OWN_VARIABLES, *further)}
    variables["PATH"] = os.pathsep.join(dict.fromkeys(folders))
    kept = sorted(variables.keys() - _SET_BY_SCHEDULERS, key=lambda name: (name != "PATH", name))
    return {name: variables[name] for name in kept if variables[name]}
