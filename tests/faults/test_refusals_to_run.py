"""A program that declines to work where it finds itself says nothing about a rule."""

import pytest

from tests.faults.commands import observer  # noqa: F401
from tests.sandbox.rigs import write


@pytest.fixture
def failing(repo):
    def failing(message):
        write(repo.root, {"tool": "#!/bin/sh\ncat message >&2; exit 1", "message": message})
        return "./tool"

    return failing


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ("error: Network connectivity is disabled, but a is not cached", "network"),
        ("hint: Packages were unavailable because the network was disabled", "network"),
        ("fatal: network access disabled", "network"),
        ("Networking has been turned off", "network"),
        ("No internet connection", "network"),
        ("attempting to make an HTTP request, but --offline was specified", "network"),
        ("go: module lookup disabled by GOPROXY=off", "network"),
        ("Cannot access central in offline mode", "network"),
        ("initdb: error: cannot be run as root", "root"),
        ('"root" execution of the PostgreSQL server is not permitted.', "root"),
        ("Running as root without --no-sandbox is not supported.", "root"),
        ("Refusing to run as the root user", "root"),
        ("Don't run this as root!", "root"),
        ("This script must not be run with superuser privileges", "root"),
        ("Please run as a non-root user", "root"),
        ("can not run elasticsearch as root", "root"),
        ("Running Homebrew as root is extremely dangerous and no longer supported.", "root"),
        ("Cannot be run with sudo", "root"),
        ("FAILED test_a.py::test_sync - OSError: network is disabled", "network"),
    ],
)
def test_it_is_inconclusive_with_the_cause(observe, failing, message, cause):
    tool = failing(message)
    for seen in (
        observe(tool),
        observe(f"! {tool}"),
        observe({"fails": tool}),
        observe(obey="true", violate=tool),
    ):
        assert seen.startswith("inconclusive")
        assert cause in seen.partition('("')[0]


@pytest.mark.parametrize(
    "message",
    [
        "WARNING: Running pip as the 'root' user can result in broken permissions\nNo match",
        "warning: do not run this as root\n1 failed",
        "E   assert 'network is disabled' in ''",
        "FAILED test_network_disabled",
        "not ok 3 - shows banner when network is disabled",
        "# Subtest: refuses to run as root\nnot ok 1 - refuses to run as root",
        "  ✕ shows banner when network is disabled (3 ms)",
        "cannot find the root of the project",
        "cannot use src as root directory",
    ],
)
def test_other_failures_count(observe, failing, message):
    assert observe(failing(message)).startswith("lapsed")


def test_a_check_may_ask_for_just_that_failure(observe, failing):
    tool = failing("cannot be run as root")
    assert observe({"fails": tool, "saying": "as root"}).startswith("holds")
