"""Engines that differ from a local Docker which runs as root."""

import json
import os
import shlex
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import docker
import pytest

from retest.model.config import Profile
from retest.sandbox import any_image
from retest.sandbox.backends import open_sandbox
from retest.sandbox.protocol import Cap, Unavailable
from tests.sandbox import rigs
from tests.sandbox.rigs import eventually, output_of, run, write
from tests.support import RETEST

pytestmark = pytest.mark.docker

CHECKOUT = Path(__file__).parents[2]  # mounted again, since it may be in /tmp
RULE = '[directive.a]\nrule = "A."\nholds_while = "test -f retest.toml"\n'
FORTY_MEGABYTES = "dd if=/dev/zero of={} bs=1M count=40"
_PODMAN_SETTINGS = {
    ".config/containers/policy.json": '{"default": [{"type": "insecureAcceptAnything"}]}',
    "containers.conf": """
        [engine]
        cgroup_manager = "cgroupfs"
        events_logger = "file"
        lock_type = "file"
        runtime = "runc"
        """,
}
# The modules that would look for parts of macOS are loaded first.
_AS_MACOS = """
import ctypes, subprocess, sys, sysconfig, urllib.request, uuid, zoneinfo
sys.platform = "darwin"
"""


def in_private_folder(folder, project, config, *arguments):
    """Run retest where `folder` is a new file system, which the engine knows nothing of."""
    if os.geteuid() != 0:
        pytest.skip("only root can mount, and still reach the engine")
    script = f"""
        mount -t tmpfs tmpfs {folder} && mkdir -p {project} "$HOME" "$PWD" &&
        mount --no-canonicalize --rbind . "$PWD" && cd {project} &&
        cat >retest.toml && exec {shlex.join([RETEST, *arguments, "--json"])}
    """
    command = ["unshare", "--mount", "sh", "-c", script]
    done = subprocess.run(command, cwd=CHECKOUT, input=config, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def test_an_engine_that_cannot_see_tmp_is_passed_over_and_doctor_says_why(tmp_path):
    project = tmp_path / "project"
    [seen] = in_private_folder("/tmp", project, RULE, "run", "a")["evidence"]
    assert seen["outcome"] == "holds"
    assert seen["backend"] in ("bubblewrap", "unshare")
    parts = {p["name"]: p for p in in_private_folder("/tmp", project, RULE, "doctor")["parts"]}
    assert not parts["docker"]["works"]
    assert "does not see /tmp as retest does" in parts["docker"]["detail"]


def test_an_image_is_sent_to_an_engine_that_cannot_see_tmp(tmp_path):
    config = f'{RULE}sandbox = "own"\n[sandbox.own]\nimage = "{rigs.base_image()}"\n'
    [seen] = in_private_folder("/tmp", tmp_path / "project", config, "run", "a")["evidence"]
    assert (seen["outcome"], seen["backend"], seen["unenforced"]) == ("holds", "docker", [])


def test_an_engine_that_cannot_see_the_project_is_passed_over(tmp_path):
    parts = {
        p["name"]: p for p in in_private_folder(tmp_path, tmp_path / "a", RULE, "doctor")["parts"]
    }
    assert parts["docker"]["works"]
    assert f"since the Docker engine does not see {tmp_path}/a" in parts["sandbox"]["detail"]


@pytest.mark.parametrize("way", ["unshare"])
def test_a_remote_engine_is_passed_over(opener, proxy, monkeypatch):
    opener()  # skips if this machine can't
    monkeypatch.delenv("RETEST_BACKEND")
    proxy.is_remote = True
    assert opener().backend != "docker"


@pytest.mark.parametrize(
    ("ignored", "is_remote", "unenforced"),
    [
        ((), False, []),
        (("Memory", "MemorySwap", "PidsLimit"), False, ["memory", "processes"]),
        (("DriverConfig",), True, ["disk"]),
    ],
)
def test_a_cap_that_the_engine_ignores_is_reported(repo, proxy, ignored, is_remote, unenforced):
    proxy.ignores, proxy.is_remote = ignored, is_remote
    config = f'[retest]\nsandbox = "own"\n[sandbox.own]\nimage = "{rigs.base_image()}"\n{RULE}'
    repo.write({"retest.toml": config})
    [seen] = repo.retest("run", "a", "--json").json["evidence"]
    assert (seen["outcome"], seen["unenforced"]) == ("holds", unenforced)
    parts = {part["name"]: part for part in repo.retest("doctor", "--json").json["parts"]}
    assert parts["docker"]["unenforced"] == unenforced
    assert ("enforces every cap" in parts["docker"]["detail"]) == (not unenforced)


@pytest.fixture
def podman(monkeypatch):
    """A real Podman as the engine, with an empty store and a network of nothing but loopback."""
    programs = rigs.TOOLCHAINS / "podman/bin"
    if os.geteuid() != 0 or not programs.exists():
        pytest.skip("it needs root, and Podman from .ci/toolchain-setup")
    rigs.engine()  # the machine's own, which has to be found before DOCKER_HOST is set
    with tempfile.TemporaryDirectory() as name:  # a short path, as a socket's must be
        folder = write(Path(name), _PODMAN_SETTINGS)
        store = f"--root {name}/store --runroot {name}/run --tmpdir {name}/tmp --storage-driver vfs"
        serve = f"--network-config-dir {name}/net system service --time 300 unix://{name}/socket"
        command = f"unshare --mount --net podman {store} {serve}".split()
        variables = {"HOME": name, "CONTAINERS_CONF": f"{name}/containers.conf"}
        variables["PATH"] = f"{programs}:/usr/sbin:/usr/bin"
        with subprocess.Popen(command, env=variables) as service:
            try:
                assert eventually((folder / "socket").exists)
                monkeypatch.setenv("DOCKER_HOST", f"unix://{folder}/socket")
                with closing(docker.from_env()) as client:
                    yield client.api
            finally:
                service.terminate()


def copy_base_image(engine):
    list(engine.load_image(b"".join(rigs.engine().get_image(rigs.base_image()))))
    return rigs.base_image()


def test_podman_holds_an_image_to_its_disk_or_says_that_it_cannot(podman, repo, tmp_path):
    profile = Profile(image=copy_base_image(podman), disk="16m")
    with closing(open_sandbox(profile, repo.root)) as sandbox:
        for file in ("big", "/tmp/big", "/run/big"):
            assert run(sandbox, FORTY_MEGABYTES.format(file)).steps[0].hit is Cap.DISK
        script = "echo 'echo runs' >tool; chmod +x tool; ./tool"
        assert (output_of(sandbox, script), sandbox.unenforced) == ("runs\n", ())
    with closing(open_sandbox(profile, write(tmp_path / "a:b", {"file": ""}))) as sandbox:
        output_of(sandbox, FORTY_MEGABYTES.format("big"))
        assert sandbox.unenforced == (Cap.DISK,)


def test_off_linux_the_demo_uses_an_image_that_is_there(podman, repo, tmp_path):
    image = copy_base_image(podman)
    as_macos = {"PYTHONPATH": str(write(tmp_path / "macos", {"sitecustomize.py": _AS_MACOS}))}
    reply = repo.retest("demo", "--json", env=as_macos)
    assert reply.code == 0, reply.err
    assert image in reply.err
    assert {(e["outcome"], e["backend"]) for e in reply.json["evidence"]} == {
        ("holds", "docker"),
        ("lapsed", "docker"),
    }


def test_with_no_image_there_the_demo_pulls_one(podman, repo, monkeypatch):
    monkeypatch.setenv("RETEST_BACKEND", "docker")
    monkeypatch.setattr(any_image, "SMALL_IMAGE", "127.0.0.1:1/absent")
    announced = []
    with pytest.raises(Unavailable, match=r"127\.0\.0\.1:1/absent"):
        any_image.image_instead_of_mirror(repo.root, announced.append)
    assert announced == ["127.0.0.1:1/absent"]
