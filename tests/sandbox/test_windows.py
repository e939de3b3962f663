"""Windows is only simulated here: by its name, its separator and what its `os` lacks."""

import ntpath
import os
import sys
from pathlib import PureWindowsPath

import pytest

from retest.checks.on_host import Unsandboxed
from retest.model.config import Profile
from retest.repo.files import Secret, WorkTree
from retest.sandbox.backends import open_sandbox
from retest.sandbox.protocol import Step, Unavailable
from tests.sandbox.rigs import write


def test_no_command_is_run_and_the_refusal_points_to_wsl(tmp_path, monkeypatch):
    with monkeypatch.context() as windows:
        windows.delenv("RETEST_BACKEND", raising=False)
        windows.setattr(sys, "platform", "win32")
        windows.delattr(os, "geteuid")
        for profile in (Profile(), Profile(image="any")):
            with pytest.raises(Unavailable, match="inside WSL 2"):
                open_sandbox(profile, tmp_path)
        with pytest.raises(Unavailable, match="inside WSL 2"):
            Unsandboxed(tmp_path).run([Step("true", 30)])


def test_a_folder_that_is_no_repository_is_listed_with_slashes(tmp_path, monkeypatch):
    tree = WorkTree(write(tmp_path, {".claude/rules/a.md": ""}))
    assert tree.index is None
    with monkeypatch.context() as windows:
        windows.setattr(os, "sep", "\\")
        windows.setattr(os.path, "relpath", ntpath.relpath)
        files = tree.files
    assert files == {".claude/rules/a.md"}


def test_a_path_with_a_drive_is_inside_its_project(tmp_path, monkeypatch):
    tree = WorkTree(tmp_path)
    tree.root = PureWindowsPath(r"C:\work\loaf")
    monkeypatch.setattr(tree, "resolve", lambda path: tree.root / path)
    assert tree.shown("docs/AGENTS.md") == "docs/AGENTS.md"


def test_secrets_are_found_without_a_unix_find(tmp_path, monkeypatch):
    tree = WorkTree(write(tmp_path / "project", {"deep/.env": "planted"}))
    with monkeypatch.context() as windows:
        windows.setenv("PATH", str(write(tmp_path / "bin", {"find": "#!/bin/sh\nexit 2"})))
        windows.setattr(sys, "platform", "win32")
        with pytest.raises(Secret):
            tree.read_bytes("deep/.env")
