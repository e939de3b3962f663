"""Running an installed command line as a host does."""

import json
import os
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from retest.hosts.hook.adapters import ADAPTERS
from retest.hosts.hook.cache.entries import Cache
from retest.hosts.hook.firing import BATCH
from retest.hosts.hook.install.command_line import is_as_we_write_it, is_for_user, lost_program
from retest.hosts.hook.install.hosts import TIMEOUT
from retest.hosts.hook.install.settings import Json
from retest.model.output import masked

_TOO_OLD = "it did not answer; the retest on PATH may be an older one"


class NoAnswer(Exception):
    """The message says why."""


class HookAnswer(Struct, frozen=True):
    reply: str  # as the host would get it
    faults: list[str]
    fired: list[str] = []  # the ids of rules


class CommandLine(Struct, frozen=True):
    """A command line from the settings of a host."""

    root: Path
    host: str
    command: str

    def answer(self, payload: Json) -> HookAnswer:
        """The hook exits 0 whatever happens, so only its record shows that it ran, and how."""
        start, cache = time.time(), Cache(str(self.root))
        done = self._run(payload)
        record = cache.read("checked")
        if record.get("time", 0) >= start:
            failure = record.get("failure")
            return HookAnswer(done.stdout, faults=[str(failure)] if failure else [])
        if said := masked(done.stderr).strip().rpartition("\n")[2]:
            raise NoAnswer(f"it did not run: {said}")
        if not cache.write("checked"):
            raise NoAnswer(f"it can't keep its records in {cache.folder}")
        raise NoAnswer(_TOO_OLD)

    def answers(self, payloads: list[Json]) -> list[HookAnswer]:
        """To each in turn, from as few processes as the hook's deadline allows."""
        answers: list[HookAnswer] = []
        while left := payloads[len(answers) :]:
            before = len(answers)
            with suppress(msgspec.DecodeError):  # at the hook's own reply, which comes last
                for line in self._run(left[0] | {BATCH: left}).stdout.splitlines():
                    answers.append(msgspec.json.decode(line, type=HookAnswer))
            if len(answers) == before:
                raise NoAnswer(_TOO_OLD)
        return answers

    def _run(self, payload: Json) -> subprocess.CompletedProcess[str]:
        remedy = f"run `retest hook install {self.host}{' --user' * is_for_user(self.command)}`"
        if program := lost_program(self.command, self.host):
            raise NoAnswer(f"its program, {program}, is not found; {remedy}")
        # Settings arrive by `git pull`, so only a line that we would have written is run.
        if not is_as_we_write_it(self.command, self.host):
            raise NoAnswer(f"its command line is not this retest's, and so was not run; {remedy}")
        homes = {each.home_variable for each in ADAPTERS.values()}  # of an agent that runs us
        try:
            return subprocess.run(
                ["sh", "-c", self.command],
                input=json.dumps(payload),
                cwd=self.root,
                env={name: value for name, value in os.environ.items() if name not in homes},
                capture_output=True,
                text=True,
                errors="replace",
                timeout=TIMEOUT,
            )
        except subprocess.TimeoutExpired:
            raise NoAnswer(f"it gave no reply in {TIMEOUT} seconds") from None
