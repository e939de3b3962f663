"""A made-up machine: its home folder, programs and system. Its programs are really run."""

import os
import platform
import shutil
import subprocess
import sys

import pytest
from msgspec.structs import replace

from retest.derive.machine import machine_findings, search_path
from retest.instructions.markdown import parse_document
from retest.model.document import About
from retest.repo.files import WorkTree
from retest.sandbox.protocol import Ran

FILES = """
    code/app/README.md notes/today.md bin/sync.sh .npmrc
    Library/Application_Support/App/settings.json
"""
BANNERS = {
    "node": "v20.11.1",
    "jq": "jq-1.7.1",
    "make": "GNU Make 4.3",
    "openssl": "OpenSSL 1.1.1w  11 Sep 2023",
    **dict.fromkeys(["bash", "chromium", "docker", "frobctl", "gh", "rg"], "version 9.9"),
}
DEBIAN = {"ID": "debian", "VERSION_ID": "12", "VERSION_CODENAME": "bookworm"}


class Machine:
    def __init__(self, repo, folder):
        self.repo = repo
        self.folder = folder
        self.commands = []

    def install(self, name, banner, real=None):
        rest = f'exec {real} "$@"' if real else ""
        script = f'#!/bin/sh\n[ "${{1#--}}" = version ] && echo "{banner}" && exit\n{rest}\n'
        (self.folder / name).write_text(script)
        (self.folder / name).chmod(0o755)

    def shell(self, command):
        self.commands.append(command)
        done = subprocess.run(command, shell=True, capture_output=True, text=True)
        return Ran(done.returncode, done.stdout + done.stderr, 0, command=command)

    def findings(self, text, about=About.BOTH):
        note = replace(parse_document("/notes/note.md", text), about=about)
        return machine_findings([note], WorkTree(self.repo.root), self.shell)


@pytest.fixture
def machine(repo, home, tmp_path, monkeypatch):
    repo.commit({"README.md": "Hello."})
    repo.git("branch", "release/2")
    for name in FILES.split():
        file = home / name.replace("_", " ")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    made = Machine(repo, tmp_path / "bin")
    made.folder.mkdir()
    for name, banner in BANNERS.items():
        made.install(name, banner)
    made.install("git", "git version 2.43.0", shutil.which("git"))
    made.install("python3", "Python 3.11.4", os.path.realpath(sys.executable))
    monkeypatch.setenv("PATH", str(made.folder))
    monkeypatch.setattr(search_path, "OUTSIDE_HOME", "")
    monkeypatch.setattr(platform, "system", lambda: "Linux")
    monkeypatch.setattr(platform, "machine", lambda: "x86_64")
    monkeypatch.setattr(platform, "release", lambda: "6.1.0")
    monkeypatch.setattr(platform, "version", lambda: "#1 SMP")
    monkeypatch.setattr(
        platform, "freedesktop_os_release", lambda: DEBIAN | {"PRETTY_NAME": "Debian 12"}
    )
    return made
