"""An arm edits a source file, then builds and tests, with the real tools and no network.

Each project takes a dependency from a registry on loopback, which is gone before the arm runs.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from retest.sandbox.protocol import Step
from tests.sandbox import rigs
from tests.sandbox.rigs import TOOLCHAINS, output_of, run, snapshot, with_overlays, write
from tests.support import Repo

PYTHON = Path(sys.executable).resolve()
_OF_THIS_MACHINE = ("UV_", "PIP_", "POETRY_", "CARGO_", "GO", "NPM_", "VIRTUAL_ENV")

PYTHON_PROJECT = {
    "src/loaf/__init__.py": "import six\nPRICE = 3\n",
    "test_loaf.py": """
        import unittest, loaf
        class Test(unittest.TestCase):
            def test_price(self):
                self.assertEqual(loaf.PRICE, 40)
        """,
}
EDIT_PYTHON = "sed -i s/3/40/ src/loaf/__init__.py"


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "a loaf, é")


@pytest.fixture
def needs(monkeypatch):
    """Puts a program on PATH, from where the set-up left it if it has a `folder`."""
    for name in [name for name in os.environ if name.upper().startswith(_OF_THIS_MACHINE)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def need(program, folder=None):
        if folder:
            monkeypatch.setenv("PATH", f"{TOOLCHAINS / folder}/bin:{os.environ['PATH']}")
        if not shutil.which(program) or (folder == "python" and not TOOLCHAINS.exists()):
            pytest.skip(f"{program} is not set up; run .ci/toolchain-setup as root first")

    return need


def on_host(folder, command):
    done = subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def assert_the_edit_is_built_and_tested(sandbox, root, edit, command, saying):
    """The test fails before the edit and passes after it, and the host sees nothing of either."""
    before = snapshot(root)
    assert sandbox.difference(f"{edit} && {command}") is None
    trial = run(sandbox, f"! {{ {command}; }}", edit, command, timeout=240)
    assert [(ran.exit_code, ran.hit) for ran in trial.steps] == [(0, None)] * 3, trial.steps
    assert saying in trial.steps[-1].output
    assert snapshot(root) == before
    return trial


def python_index(folder):
    for wheel in (TOOLCHAINS / "wheels").iterdir():
        project = folder / wheel.name.partition("-")[0].replace("_", "-")
        project.mkdir(parents=True)
        shutil.copy(wheel, project)
    return folder


@pytest.fixture
def uv_project(needs, repo, tmp_path, monkeypatch):
    needs("uv", "python")
    manifest = """
        [project]
        name = "loaf"
        version = "1"
        requires-python = ">=3.11"
        dependencies = ["six"]

        [build-system]
        requires = ["hatchling"]
        build-backend = "hatchling.build"
        """
    repo.commit({"pyproject.toml": manifest, **PYTHON_PROJECT})
    monkeypatch.setenv("UV_PYTHON", str(PYTHON))
    with rigs.serving(python_index(tmp_path / "index")) as port:
        monkeypatch.setenv("UV_DEFAULT_INDEX", f"http://127.0.0.1:{port}")
        on_host(repo.root, "uv sync")
    return repo.root


def test_uv(backend, uv_project):
    sandbox = with_overlays(backend())
    command = "uv run python -B -m unittest && uv build --offline --wheel"
    trial = assert_the_edit_is_built_and_tested(sandbox, uv_project, EDIT_PYTHON, command, "OK")
    assert "Installed" not in trial.steps[-1].output
    assert not [path for path in trial.changed if "dist-info" in path]
    # With the environment gone, the cache has a build that is still good.
    said = output_of(sandbox, "touch src/x.py; rm -r .venv; uv sync --offline")
    assert "+ loaf" in said
    assert "Building" not in said


@pytest.mark.parametrize("way", ["unshare"])
def test_uv_rebuilds_just_when_it_would_on_the_host(opener, uv_project, home):
    shutil.rmtree(home / ".cache/uv")
    (home / ".cache/uv").mkdir()

    def is_up_to_date(sandbox, edit):
        ran = sandbox.run_warm(Step(f"{edit}; uv run --offline true", 60))
        assert ran.exit_code == 0 or "Failed to build" in ran.output, ran.output
        return ran.exit_code == 0

    sandbox = opener()
    assert is_up_to_date(sandbox, "touch src/x.py")
    assert not is_up_to_date(sandbox, "touch pyproject.toml")
    assert not is_up_to_date(sandbox, "cp -r src new; rm -r src; mv new src")
    with rigs.mounted_tmpfs(uv_project / "data"):  # so the project is copied
        assert is_up_to_date(opener(), "touch src/x.py")
    on_host(uv_project, "cp -r src new; rm -r src; mv new src")
    assert not is_up_to_date(opener(), "touch src/x.py")


def test_what_is_readied_for_uv_hides_no_trace_of_a_warm_run(backend, uv_project):
    sandbox = with_overlays(backend())
    note = ".venv/lib/*/site-packages/loaf-*/uv_cache.json"
    for leaving, finding in {
        "touch src/new": "test -e src/new",
        "chmod a-w src": "! test -w src",
        "touch .venv/lib/new": "test -e .venv/lib/new",
        f"sed -i s/secs/mark/ {note}": f"grep -q mark {note}",
        f"rm {note}": f"! test -e {note}",
    }.items():
        assert sandbox.run_warm(Step(f"{leaving}; {finding}", 30)).exit_code == 0, leaving
        assert sandbox.run_warm(Step(finding, 30)).exit_code == 1, leaving
    identity = Step("readlink /proc/self/ns/pid; cut -d ' ' -f 22 /proc/1/stat", 30)
    assert sandbox.run_warm(identity).output == sandbox.run_warm(identity).output


@pytest.mark.parametrize("way", ["unshare"])
def test_poetry(opener, needs, repo, home, tmp_path, monkeypatch):
    needs("poetry", "python")
    monkeypatch.setenv("POETRY_KEYRING_ENABLED", "false")
    # Only this setting tells Poetry where the project's environment is.
    on_host(home, f"poetry config virtualenvs.path {home}/.virtualenvs")
    with rigs.serving(python_index(tmp_path / "index")) as port:
        manifest = f"""
            [project]
            name = "loaf"
            version = "1"
            requires-python = ">=3.11"
            dependencies = ["six"]

            [[tool.poetry.source]]
            name = "ours"
            url = "http://127.0.0.1:{port}"

            [build-system]
            requires = ["poetry-core"]
            build-backend = "poetry.core.masonry.api"
            """
        repo.commit({"pyproject.toml": manifest, **PYTHON_PROJECT})
        on_host(repo.root, "poetry install")
    command = "poetry run python -B -m unittest && poetry build"
    assert_the_edit_is_built_and_tested(opener(), repo.root, EDIT_PYTHON, command, "Built loaf-1")


def tarball(path, folder, name):
    path.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(path, "w:gz") as archive:
        archive.add(folder, name)
    return path.read_bytes()


def test_cargo(backend, needs, repo, home, tmp_path, monkeypatch):
    needs("cargo")
    package = '[package]\nname = "{}"\nversion = "1.0.0"\nedition = "2021"\n'
    files = {"Cargo.toml": package.format("flour"), "src/lib.rs": "pub const PRICE: u8 = 1;"}
    registry = tmp_path / "registry"
    crate = tarball(registry / "flour/1.0.0/download", write(tmp_path / "f", files), "flour-1.0.0")
    entry = {"name": "flour", "vers": "1.0.0", "deps": [], "features": {}, "yanked": False}
    entry["cksum"] = hashlib.sha256(crate).hexdigest()
    source = "#[test] fn price() { assert_eq!(flour::PRICE + 3, 41) }"
    dependency = '[dependencies]\nflour = { version = "1", registry = "ours" }\n'
    repo.commit({"Cargo.toml": package.format("loaf") + dependency, "src/lib.rs": source})
    (tmp_path / "target").mkdir()
    monkeypatch.setenv("CARGO_TARGET_DIR", str(tmp_path / "target"))
    monkeypatch.setenv("RUSTFLAGS", "-C debuginfo=0")
    with rigs.serving(registry) as port:
        url = f"http://127.0.0.1:{port}"
        write(registry, {"config.json": json.dumps({"dl": url}), "fl/ou/flour": json.dumps(entry)})
        write(home, {".cargo/config.toml": f'registries.ours.index = "sparse+{url}/"'})
        on_host(repo.root, "cargo test --lib --no-run")
    sandbox, edit = with_overlays(backend()), "sed -i s/3/40/ src/lib.rs"
    trial = assert_the_edit_is_built_and_tested(
        sandbox, repo.root, edit, "cargo test --lib", "1 passed"
    )
    assert "Compiling" not in trial.steps[0].output
    assert "Compiling flour" not in trial.steps[-1].output


@pytest.fixture(scope="session")
def go_cache(tmp_path_factory):
    """Shared, since compiling the standard library is most of the time that Go takes."""
    return tmp_path_factory.mktemp("go-cache")


def test_go(backend, needs, repo, tmp_path, monkeypatch, go_cache):
    needs("go", "go")
    module = "module example.test/flour\n"
    proxy = tmp_path / "proxy"
    versions = write(proxy / "example.test/flour/@v", {"v1.0.0.mod": module})
    write(versions, {"v1.0.0.info": '{"Version": "v1.0.0"}'})
    with zipfile.ZipFile(versions / "v1.0.0.zip", "w") as archive:
        archive.writestr("example.test/flour@v1.0.0/go.mod", module)
        archive.writestr("example.test/flour@v1.0.0/flour.go", "package flour\nconst Price = 1\n")
    repo.commit(
        {
            "go.mod": "module loaf\ngo 1.19\nrequire example.test/flour v1.0.0\n",
            "main.go": """
                package main
                import "example.test/flour"
                const price = flour.Price + 3
                func main() { println("costs", price) }
                """,
            "main_test.go": """
                package main
                import "testing"
                func TestPrice(t *testing.T) { if price != 41 { t.Fail() } }
                """,
        }
    )
    monkeypatch.setenv("GOCACHE", str(go_cache))
    monkeypatch.setenv("GOFLAGS", "-modcacherw")
    monkeypatch.setenv("CGO_ENABLED", "0")
    with rigs.serving(proxy) as port:
        fetch = f"GOPROXY=http://127.0.0.1:{port} GOSUMDB=off go mod tidy"
        on_host(repo.root, f"{fetch} && go test -vet=off -run None")
    command, edit = "go test -vet=off && go build && ./loaf", "sed -i s/3/40/ main.go"
    sandbox = with_overlays(backend())
    assert_the_edit_is_built_and_tested(sandbox, repo.root, edit, command, "costs 41")


def test_nodes_own_test_runner(backend, needs, repo, tmp_path, monkeypatch):
    needs("npm")
    flour = {"name": "flour", "version": "1.0.0"}
    files = {"package.json": json.dumps(flour), "index.js": "exports.price = 1"}
    tarball(tmp_path / "registry/flour.tgz", write(tmp_path / "flour", files), "package")
    scripts = {"build": "mkdir -p dist && cp src/loaf.js dist", "test": "node --test"}
    repo.commit(
        {
            "package.json": json.dumps({"dependencies": {"flour": "1"}, "scripts": scripts}),
            "src/loaf.js": "exports.price = require('flour').price + 3",
            "loaf.test.js": """
                require('node:test')('price', () => {
                  require('node:assert').equal(require('./dist/loaf').price, 41)
                })
                """,
        }
    )
    with rigs.serving(tmp_path / "registry") as port:
        release = flour | {"dist": {"tarball": f"http://127.0.0.1:{port}/flour.tgz"}}
        listing = {"name": "flour", "versions": {"1.0.0": release}}
        write(tmp_path / "registry", {"flour": json.dumps(listing)})
        monkeypatch.setenv("npm_config_registry", f"http://127.0.0.1:{port}")
        on_host(repo.root, "npm install --no-audit --no-update-notifier")
    sandbox, edit = with_overlays(backend()), "sed -i s/3/40/ src/loaf.js"
    command = "npm run build && npm test"
    assert_the_edit_is_built_and_tested(sandbox, repo.root, edit, command, "pass 1")
    assert "added 1 package" in output_of(sandbox, "npm ci --offline", timeout=120)
