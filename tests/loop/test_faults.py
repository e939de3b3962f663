"""Sweeps that are killed or stopped part of the way through."""

import random
import re
import signal
import subprocess
import time
import uuid
from contextlib import closing, suppress
from pathlib import Path

import docker
import pytest

from retest.store.ledger import Ledger
from tests.loop.entries import declare
from tests.support import RETEST

pytestmark = pytest.mark.docker


def start_sweep(repo):
    command = [RETEST, "-C", repo.root, "sweep", "--jobs=2"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def processes_with(mark):
    found = []
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            found += [file.parent.name] * (mark.encode() in file.read_bytes())
    return found


def containers_of(home):
    """This test's own: each mounts something from its throwaway folders."""
    with closing(docker.from_env()) as client:
        listed = client.api.containers(all=True)
    return [container for container in listed if str(home) in str(container)]


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.1)
    return condition()


def endless():
    """A command that outlasts the test, and the mark by which to find it."""
    mark = f"600.{uuid.uuid4().int % 10**9}"
    return f"sleep {mark}", mark


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("on_host", [False, True])
def test_ctrl_c_and_sigterm_stop_cleanly(repo, home, stop, on_host):
    command, mark = endless()
    quick = {"holds_while": {"exists": "retest.toml"}}
    declare(repo, quick=quick, slow={"holds_while": command, "on_host": on_host})
    repo.retest("trust", "--all")
    sweep = start_sweep(repo)
    assert "quick" in sweep.stdout.readline()
    assert eventually(lambda: processes_with(mark))
    assert bool(containers_of(home)) != on_host
    sweep.send_signal(stop)
    _, err = sweep.communicate(timeout=60)
    assert (sweep.returncode, "stopped" in err, "Traceback" in err) == (128 + stop, True, False)
    assert eventually(lambda: not processes_with(mark))
    assert containers_of(home) == []
    assert repo.statuses() == {"quick": "holding", "slow": "untested"}


def test_fifty_kills_lose_nothing_and_leave_nothing(repo, home):
    command, mark = endless()
    entries = {f"file-{n}": {"holds_while": {"exists": "retest.toml"}} for n in range(150)}
    entries |= {f"probe-{n}": {"holds_while": f"sleep 0.0{n}"} for n in range(10)}
    entries |= {
        f"arms-{n}": {"violation": {"obey": "true", "violate": command, "slower_than": "500ms"}}
        for n in range(2)
    }
    declare(repo, '[retest]\npolicy = "random"', **entries)
    start = time.monotonic()
    assert repo.retest("sweep", "--jobs=2").code == 0
    whole = time.monotonic() - start

    chance, printed = random.Random(5), len(entries)
    for _ in range(50):
        sweep = start_sweep(repo)
        time.sleep(chance.uniform(0, whole))
        sweep.kill()
        ids = re.findall(r"^\w+ +(\S+)  \(", sweep.communicate()[0], re.MULTILINE)
        with closing(Ledger(repo.root)) as ledger:
            stored = ledger.verify()
            assert set(ids) <= {record.directive for record in list(ledger.records())[printed:]}
        printed = stored
    assert printed > 2 * len(entries)

    assert eventually(lambda: not processes_with(mark))
    assert eventually(lambda: all(each["State"] != "running" for each in containers_of(home)))
    assert repo.retest("sweep").code == 0
    assert containers_of(home) == []
