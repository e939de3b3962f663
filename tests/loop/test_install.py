"""What is shipped runs outside the checkout. Dependencies are borrowed, so no network is used."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from retest.repo.files import WorkTree
from tests.support import Repo

CHECKOUT = Path(__file__).parents[2]


def from_wheel(tmp_path):
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, CHECKOUT]
    subprocess.run(build, check=True, capture_output=True)  # by way of the sdist
    return next(tmp_path.glob("*.whl"))


def from_git(tmp_path):
    origin = Repo(tmp_path / "origin")
    for name in WorkTree(CHECKOUT).files:
        (origin.root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(CHECKOUT / name, origin.root / name)
    origin.commit()
    return f"git+{origin.root.as_uri()}"


@pytest.mark.docker
@pytest.mark.parametrize("source", [from_wheel, from_git])
def test_an_installed_copy_runs_the_demo(tmp_path, source):
    def run(*command):
        done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    venv = tmp_path / "venv"
    python = venv / "bin/python"
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    packages = Path(run(python, "-c", "import site; print(site.getsitepackages()[0])"))
    # A folder named in a .pth has its own .pth files ignored, the editable checkout's among them.
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    offline = ("--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed")
    run(python, "-m", "pip", "install", *offline, os.fspath(source(tmp_path)))

    assert run(python, "-c", "import retest; print(retest.__file__)").startswith(str(venv))
    evidence = json.loads(run(venv / "bin/retest", "demo", "--json"))["evidence"]
    assert {(each["outcome"], each["backend"]) for each in evidence} == {
        ("holds", "docker"),
        ("lapsed", "docker"),
    }
