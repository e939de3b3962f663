"""Profiles, the choice of a back end, and `retest doctor`."""

import sys
from contextlib import closing

import pytest

from retest.model.config import Profile
from retest.sandbox.backends import open_sandbox
from retest.sandbox.profiles import bundled_profiles, reach
from retest.sandbox.protocol import Unavailable
from tests.sandbox.rigs import installed, write


@pytest.fixture
def no_engine(monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/absent")


def test_only_what_goes_past_the_default_is_reach():
    assert set(bundled_profiles()) == {"host", "python", "node", "go", "rust"}
    assert not any(map(reach, bundled_profiles().values()))
    assert reach(Profile(env={"A": "1"}, memory="1g", processes=10, disk="2048m")) == []
    assert reach(
        Profile(network=True, mounts=("~/d",), env=("KEY",), disk="3g", processes=2000)
    ) == [
        "uses the network",
        "reads ~/d",
        "reads $KEY",
        "raises the disk limit to 3g",
        "raises the process limit to 2000",
    ]


@pytest.mark.parametrize(
    ("forced", "cause"),
    [
        ("none", "RETEST_BACKEND=none"),
        ("host", "use docker, bubblewrap, unshare or none"),
        ("docker", "no Docker engine answers"),
    ],
)
def test_a_forced_back_end_has_no_fallback(repo, monkeypatch, no_engine, forced, cause):
    monkeypatch.setenv("RETEST_BACKEND", forced)
    with pytest.raises(Unavailable, match=cause):
        open_sandbox(Profile(), repo.root)


@pytest.mark.parametrize("way", ["bubblewrap"])
def test_without_an_engine_each_back_end_is_tried(opener, repo, monkeypatch, no_engine, tmp_path):
    opener()  # skips if this machine can't
    monkeypatch.delenv("RETEST_BACKEND")
    assert opener().backend == "bubblewrap"
    with pytest.raises(Unavailable, match=r"no Docker engine answers.*`image`.* needs Docker"):
        open_sandbox(Profile(image="any"), repo.root)

    tools = write(tmp_path / "bin", {"bwrap": "#!/bin/sh\necho 'not allowed' >&2; exit 1"})
    for name in ("unshare", "find", "git"):
        (tools / name).symlink_to(installed(name))
    monkeypatch.setenv("PATH", str(tools))
    with closing(open_sandbox(Profile(), repo.root)) as sandbox:
        assert sandbox.backend == "unshare"
    (tools / "unshare").unlink()
    with pytest.raises(Unavailable, match=r"no Docker.*not allowed.*`unshare` is not installed"):
        open_sandbox(Profile(), repo.root)


@pytest.mark.parametrize("way", ["bubblewrap-copy"])
def test_a_bubblewrap_without_overlays_comes_after_unshare(
    opener, monkeypatch, no_engine, tmp_path
):
    assert opener().backend == "bubblewrap"
    monkeypatch.delenv("RETEST_BACKEND")
    assert opener().backend == "unshare"
    no_mounts = f'case "$*" in *enter.py*) exit 1 ;; esac; exec {installed("unshare")} "$@"'
    write(tmp_path / "old", {"unshare": f"#!/bin/sh\n{no_mounts}"})
    assert opener().backend == "bubblewrap"


def test_macos_without_an_image_prints_the_entry_to_add(repo, monkeypatch):
    monkeypatch.delenv("RETEST_BACKEND", raising=False)
    repo.write({"package.json": "{}"})
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(Unavailable, match=r'does not run Linux.*sandbox = "node"'):
        open_sandbox(Profile(), repo.root)


@pytest.mark.parametrize("way", ["unshare"])
def test_a_profile_or_a_project_that_cannot_be_used_says_why(opener, home):
    opener()
    for keys, cause in [
        ({"mounts": ("~/absent",)}, "~/absent, in the sandbox's `mounts`, is not on this machine"),
        ({"env": {"A; B": ""}}, '"A; B" in the sandbox\'s `env` is not'),
        ({"disk": "0"}, "must be above zero"),
        ({"root": home}, "holds too much to show to a sandbox"),
    ]:
        with pytest.raises(Unavailable, match=cause):
            opener(**keys)


@pytest.mark.parametrize("way", ["unshare"])
def test_doctor_starts_each_back_end_and_names_what_it_cannot_enforce(opener, repo, no_engine):
    opener()
    reply = repo.retest("doctor", "--json")
    parts = {part["name"]: part for part in reply.json["parts"]}
    assert reply.code == 0
    assert not parts["docker"]["works"]
    assert "no Docker engine answers" in parts["docker"]["detail"]
    assert parts["unshare"]["works"]
    assert "memory" in parts["unshare"]["unenforced"]
    assert "on unshare" in parts["sandbox"]["detail"]


def test_doctor_fails_for_no_sandbox_a_damaged_ledger_or_bad_config(repo, no_engine):
    repo.write({".retest/evidence.db": "not a database" * 100})
    reply = repo.retest("doctor", env={"RETEST_BACKEND": "none"})
    assert reply.code == 3
    assert "ledger fails .retest/evidence.db is damaged" in reply.words
    assert "sandbox fails there is no sandbox" in reply.words
    repo.write({"retest.toml": "[retest]\nbudjet = 1"})
    reply = repo.retest("doctor")
    assert reply.code == 2
    assert "config fails retest.toml:2" in reply.words
