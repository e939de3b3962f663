"""The real Claude Code and Codex, run against a scripted model with no account and no network.

    rig = Rig(tmp_path / "rig")
    run = rig.run(["claude", "-p"], cwd=repo.root, stdin="Go.", script=["Hello."])
    assert "Go." in run.requests[0].text

Whatever is run has a network namespace with only loopback, a /tmp of its own, a throwaway $HOME
whose settings name the model, and no variable of the machine's. The only hosts on its PATH are
those of `make hosts`.
"""

import functools
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.hosts.rig.model import Call, HttpError, Model, Native, Request
from tests.support import RETEST, Reply

__all__ = ["HOSTS", "KEY", "Call", "HttpError", "Native", "Rig"]

HOSTS = ("claude-code", "codex")
KEY = "dummy-key-of-the-rig"

_PACKAGES = Path(__file__).parents[3] / ".venv/hosts"
_PROGRAMS = {"claude": "claude_agent_sdk/_bundled/claude", "codex": "codex_cli_bin/bin/codex"}
_SYSTEM_FOLDERS = ("/usr/bin", "/bin", "/usr/sbin", "/sbin")
_PORT = 8100  # always free, since each run has its own loopback
_URL = f"http://127.0.0.1:{_PORT}"
_PATIENCE = 240  # seconds, after which a run is taken to hang

_CLAUDE_SETTINGS = {"env": {"ANTHROPIC_BASE_URL": _URL}}
_CODEX_SETTINGS = f"""\
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false

[model_providers.scripted]
name = "scripted"
base_url = "{_URL}/v1"
env_key = "SCRIPTED_API_KEY"
"""


@dataclass
class Run(Reply):
    requests: list[Request]


class Rig:
    """Making one skips the test if the hosts, or a namespace, can't be had."""

    def __init__(self, folder):
        if reason := _why_not():
            pytest.skip(reason)
        self.home, self.bin, self.tmp = folder / "home", folder / "bin", folder / "tmp"
        self.claude_settings = self.home / ".claude/settings.json"
        self.codex_settings = self.home / ".codex/config.toml"
        for each in (self.claude_settings.parent, self.codex_settings.parent, self.bin, self.tmp):
            each.mkdir(parents=True)
        self.claude_settings.write_text(json.dumps(_CLAUDE_SETTINGS))
        self.codex_settings.write_text(_CODEX_SETTINGS)
        (self.home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.invalid\n")
        (self.bin / "retest").symlink_to(RETEST)
        for name, program in _PROGRAMS.items():
            (self.bin / name).symlink_to(_PACKAGES / program)
        clean = [f for f in _SYSTEM_FOLDERS if not any(Path(f, p).exists() for p in _PROGRAMS)]
        self.environment = {
            "PATH": os.pathsep.join([str(self.bin), *clean]),
            "HOME": str(self.home),
            "TMPDIR": str(self.tmp),
            "LANG": "C.UTF-8",
            "ANTHROPIC_API_KEY": KEY,
            "SCRIPTED_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "RETEST_BACKEND": "unshare",  # Docker's socket would be a way out of the namespace
        }

    def run(self, command, *, cwd, script=(), stdin="", env=None):
        with self.start(command, cwd=cwd, script=script, stdin=stdin, env=env) as started:
            return started.wait()

    @contextmanager
    def start(self, command, *, cwd, script=(), stdin="", env=None):
        """As `run`, for a test that acts meanwhile. In `env`, None unsets a variable."""
        variables = {k: v for k, v in (self.environment | (env or {})).items() if v is not None}
        ours, theirs = socket.socketpair()
        enter = [sys.executable, "-IS", Path(__file__).with_name("enter.py"), theirs.fileno()]
        kept = _tops_in_tmp(cwd, self.home, __file__, _PACKAGES, sys.prefix, sys.base_prefix)
        with ours, theirs, tempfile.TemporaryFile() as given:
            given.write(stdin.encode())
            given.seek(0)
            process = subprocess.Popen(
                [*_unshare(), *map(str, [*enter, _PORT, kept, *command])],
                cwd=cwd,
                env=variables,
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
            theirs.close()
            _, sent, _, _ = socket.recv_fds(ours, 1, 2)
        assert sent, process.communicate()
        listener, namespace = sent
        started = Started(process, Model(script, socket.socket(fileno=listener)), namespace)
        try:
            yield started
        finally:
            started.close()


class Started:
    def __init__(self, process, model, namespace):
        self.process, self._model = process, model
        self._namespace = namespace  # held open, so that no later one is given its number

    def wait(self):
        out, err = self.process.communicate(timeout=_PATIENCE)
        return Run(self.process.returncode, out, err, self._model.requests)

    def processes(self):
        """The command line of each process that is alive in the namespace, by its id."""
        found = {}
        for folder in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if os.path.samestat(os.stat(folder / "ns/net"), os.fstat(self._namespace)):
                    found[int(folder.name)] = (folder / "cmdline").read_text().replace("\0", " ")
        return found

    def close(self):
        for pid in self.processes():
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self.process.communicate()
        self._model.close()
        os.close(self._namespace)


def _tops_in_tmp(*paths):
    """The names of the folders of /tmp that hold these, joined by slashes."""
    parts = (Path(each).resolve().parts for each in paths)
    return "/".join({each[2] for each in parts if each[1:2] == ("tmp",)})


def _unshare():
    as_root = ["--map-root-user"] if os.geteuid() else []
    return [shutil.which("unshare"), "--net", "--mount", *as_root]


@functools.cache
def _why_not():
    if not all((_PACKAGES / program).exists() for program in _PROGRAMS.values()):
        return "Claude Code and Codex are not installed for the tests; run `make hosts`"
    if not shutil.which("unshare") or subprocess.run([*_unshare(), "true"]).returncode:
        return "`unshare` can't make namespaces here"
    return None
