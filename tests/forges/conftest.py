import pytest

from tests.forges.server import serving


@pytest.fixture(autouse=True)
def forge(home, monkeypatch):
    """It stands in for both public forges, so that no test here can reach either."""
    for name in ("GH_TOKEN", "GITLAB_TOKEN", "CI_SERVER_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("no_proxy", "*")
    with serving() as forge:
        monkeypatch.setenv("GITHUB_API_URL", forge.url)
        monkeypatch.setenv("CI_API_V4_URL", f"{forge.url}/api/v4")
        yield forge


@pytest.fixture
def stranger():
    with serving() as forge:
        yield forge
