"""A killed parent, and an engine whose connection fails."""

import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from retest.model.config import Profile
from retest.sandbox.backends import open_sandbox
from retest.sandbox.protocol import Step, Unavailable
from retest.sandbox.stage import owner_tag
from tests.sandbox.rigs import (
    base_image,
    engine,
    eventually,
    is_running,
    output_of,
    run,
    unique_sleep,
)

_PARENT = """
import pathlib, sys
from retest.model.config import Profile
from retest.sandbox.backends import open_sandbox
from retest.sandbox.protocol import Step
open_sandbox(Profile(), pathlib.Path.cwd()).run([Step(sys.argv[1], 100)])
"""


def tag_of(pid):
    return f"{owner_tag().partition('-')[0]}-{pid}"


def containers_of(tag):
    return engine().containers(all=True, filters={"label": f"retest.owner={tag}"})


def stages_of(tag):
    return list(Path(tempfile.gettempdir()).glob(f"retest-sandbox-{tag}-*"))


def test_a_killed_parent_leaves_nothing_running_and_the_next_clears_up(backend, way, repo):
    neighbour, sleep = backend(), unique_sleep()
    command = f"mkdir locked; chmod 0 locked; trap '' TERM HUP; setsid {sleep} & {sleep}"
    with subprocess.Popen([sys.executable, "-c", _PARENT, command], cwd=repo.root) as parent:
        tag = tag_of(parent.pid)
        try:
            assert eventually(lambda: is_running(sleep))
            backend()  # which must spare what a live process has
            assert is_running(sleep)
            assert stages_of(tag)
        finally:
            parent.kill()
    assert eventually(lambda: not is_running(sleep))
    assert way != "docker" or eventually(lambda: not containers_of(tag))
    backend()
    assert eventually(lambda: not stages_of(tag))  # another test's process may be at it
    assert output_of(neighbour, "echo unharmed") == "unharmed\n"


@pytest.mark.docker
def test_a_container_that_never_started_is_cleared_once_its_owner_is_dead(repo):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as owner:
        tag = tag_of(owner.pid)
        engine().create_container(base_image(), "sh", labels={"retest.owner": tag})
        open_sandbox(Profile(), repo.root).close()
        assert containers_of(tag)
    open_sandbox(Profile(), repo.root).close()
    assert not containers_of(tag)


@pytest.mark.docker
def test_close_leaves_no_container_volume_or_folder(repo):
    with closing(open_sandbox(Profile(), repo.root)) as sandbox:
        sandbox.run_warm(Step("true", 30))
        made = containers_of(owner_tag())
        run(sandbox, "sleep 60", timeout=0.1)
    volumes = {m["Name"] for container in made for m in container["Mounts"] if "Name" in m}
    assert volumes
    assert not volumes & {volume["Name"] for volume in engine().volumes()["Volumes"] or ()}
    assert not containers_of(owner_tag())
    assert not stages_of(owner_tag())


@pytest.mark.docker
def test_boxes_outlive_the_container_that_keeps_their_disks(repo):
    with closing(open_sandbox(Profile(), repo.root)) as sandbox:
        sandbox.run_warm(Step("true", 30))
        [keeper] = [
            container["Id"]
            for container in containers_of(owner_tag())
            if not any(mount["Destination"] == "/tmp" for mount in container["Mounts"])
        ]
        engine().remove_container(keeper, v=True, force=True)
        assert sandbox.run_warm(Step("touch mark", 30)).exit_code == 0
        assert sandbox.run_warm(Step("test -e mark", 30)).exit_code == 1
    assert not containers_of(owner_tag())


@pytest.mark.docker
@pytest.mark.parametrize("for_good", [False, True])
def test_a_dropped_connection_is_named_and_the_command_is_not_run_again(repo, proxy, for_good):
    sleep = unique_sleep()
    with closing(open_sandbox(Profile(), repo.root)) as sandbox, ThreadPoolExecutor() as threads:
        trial = threads.submit(run, sandbox, sleep, timeout=60)
        assert eventually(lambda: is_running(sleep))
        proxy.requests.clear()
        proxy.drop_connections(for_good)
        with pytest.raises(Unavailable, match=r"engine dropped the conn|connection to the engine"):
            trial.result()
        assert eventually(lambda: not is_running(sleep))
        assert not [request for request in proxy.requests if "/start" in request]
        if not for_good:
            assert output_of(sandbox, "echo back") == "back\n"
    assert eventually(lambda: not containers_of(owner_tag()))


@pytest.mark.docker
def test_a_lost_reply_is_asked_for_again_only_where_that_is_safe(repo, proxy):
    with closing(open_sandbox(Profile(), repo.root)) as sandbox:
        proxy.lose_reply_to = "/containers/create"
        assert output_of(sandbox, "echo once") == "once\n"
        proxy.lose_reply_to = "/start"
        with pytest.raises(Unavailable, match="connection to the engine failed"):
            run(sandbox, "true")
    starts = [request for request in proxy.requests if "/start" in request]
    assert len(starts) == len(set(starts))
    assert not containers_of(owner_tag())
