import functools
import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests import warm_start
from tests.browser import browser, open_file  # noqa: F401 (fixtures)
from tests.hosts.rig import Rig
from tests.support import Repo

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")

_OUTER_VARIABLES = ("RETEST_", "XDG_", "GITHUB_", "CLAUDE_", "CODEX_")
# Or each commit would start a second git, to see whether its repository needs tidying.
_GIT_CONFIG = "[user]\nname = Test\nemail = test@example.invalid\n[maintenance]\nauto = false\n"

_NOT_QUICK = ("sandbox", "browser", "slow")
_MARKERS_OF_FIXTURES = {"way": "sandbox", "browser": "browser", "rig": "slow"}


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help=f"leave out: {', '.join(_NOT_QUICK)}")
    parser.addoption("--cold", action="store_true", help="start each `retest` in a new Python")


def pytest_configure(config):
    warm_start.is_enabled = not config.getoption("cold")
    # A suite that a script started with `&` would hand an ignored Ctrl-C to all that it starts.
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_unconfigure():
    warm_start.stop_servers()


def pytest_itemcollected(item):
    for fixture, marker in _MARKERS_OF_FIXTURES.items():
        if fixture in item.fixturenames:
            item.add_marker(marker)
    if item.get_closest_marker("docker"):
        item.add_marker("sandbox")


def pytest_collection_modifyitems(config, items):
    if config.getoption("quick"):
        left_out = {item for item in items if any(map(item.get_closest_marker, _NOT_QUICK))}
        config.hook.pytest_deselected(items=list(left_out))
        items[:] = [item for item in items if item not in left_out]


@functools.cache
def engine_trouble():
    import docker

    try:
        docker.from_env(timeout=10).ping()
    except Exception as error:
        return f"no Docker engine answers: {error}"
    return None


def pytest_runtest_setup(item):
    # The only reason to skip: once an engine answers, a sandbox that won't start is a failure.
    if item.get_closest_marker("docker") and engine_trouble():
        pytest.skip(engine_trouble())


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch, pytestconfig):
    """A throwaway $HOME, and none of the variables that would change what retest does."""
    for variable, folder in (("PYENV_ROOT", ".pyenv"), ("RUSTUP_HOME", ".rustup")):
        if variable not in os.environ and (Path.home() / folder).is_dir():
            monkeypatch.setenv(variable, str(Path.home() / folder))
    for variable in list(os.environ):
        if variable.startswith(_OUTER_VARIABLES) or variable in ("CI", "COLUMNS", "NO_COLOR"):
            monkeypatch.delenv(variable)
    if pytestconfig.getoption("quick"):  # so that a test which lacks its marker says so
        monkeypatch.setenv("RETEST_BACKEND", "none")
    folder = tmp_path_factory.mktemp("home")
    (folder / ".gitconfig").write_text(_GIT_CONFIG)
    monkeypatch.setenv("HOME", str(folder))
    return folder


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "project")


@pytest.fixture
def rig(tmp_path):
    return Rig(tmp_path / "rig")
