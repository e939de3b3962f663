"""`retest fleet --scheduler`, over TLS, with each process on a host of its own."""

import json
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.docs.examples import ROOT, examples
from tests.fleet import network as hosts
from tests.fleet.fleets import NEEDS_OLD, by_short_name, on_host, records_in, statuses
from tests.support import RETEST, Repo

pytestmark = [pytest.mark.slow, pytest.mark.sandbox]

DASK = Path(sys.executable).with_name("dask")
WORKING = {"RETEST_BACKEND": "unshare"}  # Docker's engine would not see a host's own disk
TRUSTING = WORKING | {"RETEST_TRUST": "all"}
GATE = on_host("gate", "touch ~/waiting; until [ -e ~/go ]; do sleep 0.1; done")
COMMAND = '[directive.built]\nrule = "Build first."\nholds_while = "test -f Makefile"\n'
PROJECTS = {
    "sound": {"retest.toml": NEEDS_OLD + COMMAND, "old": "", "Makefile": ""},
    "gated": {"retest.toml": NEEDS_OLD + GATE},
    "unbuilt": {"retest.toml": COMMAND},
    "prose": {"AGENTS.md": "- Always run `make lint` first.\n", "Makefile": "test:\n\ttrue\n"},
    "broken": {"retest.toml": NEEDS_OLD + "[directive.odd]\nrule = 1\n"},
    "silent": {"README.md": "Hello."},
}


class Cluster:
    def __init__(self, network, folder):
        self._network = network
        self._tls = tls_settings(folder)
        self.client, self._scheduler = network.add("client"), network.add("scheduler")
        self.address = f"tls://{self._scheduler.address}:8786"
        (self.client.disk / "served").mkdir()
        self.client.start("git", "daemon", f"--base-path={network.root}/served", "--export-all")
        listening = ("--host", self.address, "--dashboard-address", "127.0.0.1:8787")
        self.scheduler = self._scheduler.start(DASK, "scheduler", *listening, env=self._tls)

    def serve(self, name, files):
        repo = Repo(self.client.disk / "served" / name)
        repo.commit(files)
        with (self.client.disk / "list").open("a") as listed:
            print(f"git://{self.client.address}/{name}", file=listed)
        return repo

    def start_worker(self, host, env):
        command = (DASK, "worker", self.address, "--nthreads", 1, "--no-dashboard")
        log = host.disk / "worker.log"
        with log.open("w") as file:
            worker = host.start(*command, env=self._tls | env, stderr=file)
        wait_until(lambda: "Registered to" in log.read_text())
        return worker

    def start_fleet(self, *arguments, env=None):
        root = self._network.root
        command = (RETEST, "fleet", root / "list", "--state", root / "state", "--json")
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        options = ("--scheduler", self.address, *arguments)
        return self.client.start(*command, *options, env=self._tls | (env or {}), **pipes)

    def records(self, name):
        (folder,) = self.client.disk.glob(f"state/{name}-*")
        return records_in(folder)


def tls_settings(folder):
    """Made just as the manual says."""
    page = [ROOT / "docs/fleet.md"]
    (command,) = (text for text in examples("sh", page) if text.startswith("openssl"))
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    (settings,) = examples("yaml", page)
    (folder / "tls.yaml").write_text(settings.replace("/etc/dask", str(folder)))
    return {"DASK_CONFIG": str(folder / "tls.yaml")}


def wait_until(condition):
    for _ in range(2400):
        if found := condition():
            return found
        time.sleep(0.05)
    raise AssertionError("it never happened")


def projects_of(fleet):
    out, err = fleet.communicate(timeout=300)
    assert all(line.startswith(b"error: ") for line in err.splitlines()), err.decode()
    return by_short_name(json.loads(out))


def records_on(host, name):
    return [
        r for clone in host.disk.glob(f"home/.cache/*/clones/*/{name}") for r in records_in(clone)
    ]


@pytest.fixture
def network(tmp_path):
    if cause := hosts.why_not():
        pytest.skip(cause)
    with hosts.Network(tmp_path / "hosts") as network:
        yield network


@pytest.fixture
def cluster(network, tmp_path):
    return Cluster(network, tmp_path)


def test_a_worker_that_dies_costs_a_retry_and_no_record(cluster, network, home):
    repos = {name: cluster.serve(name, files) for name, files in PROJECTS.items()}
    machines = [network.add("one"), network.add("two")]
    workers = {host: cluster.start_worker(host, TRUSTING) for host in machines}

    fleet = cluster.start_fleet()
    (doomed,) = wait_until(lambda: [h for h in machines if (h.disk / "home/waiting").exists()])
    (survivor,) = set(machines) - {doomed}
    stranded = wait_until(lambda: records_on(doomed, "gated"))
    (survivor.disk / "home/go").touch()
    hosts.kill(workers[doomed])
    projects = projects_of(fleet)

    (home / "go").touch()
    for name, repo in repos.items():
        alone = repo.retest("sweep", "--json", env=TRUSTING)
        assert statuses(projects[name]) == statuses(alone.json), name
        assert projects[name]["exit_code"] == alone.code, name
    assert [each["exit_code"] for each in projects.values()] == [0, 1, 1, 1, 2, 3]
    assert (fleet.returncode, projects["gated"]["worker"]) == (2, survivor.disk.name)

    # The dead one comes back, and must both learn what it missed and hand in what it had.
    hosts.kill(workers[survivor])
    (doomed.disk / "home/go").touch()
    cluster.start_worker(doomed, TRUSTING)
    repos["unbuilt"].commit({"Makefile": ""})
    assert statuses(projects_of(cluster.start_fleet("--budget", "5m"))["unbuilt"]) == {
        "built": "holding"
    }
    assert stranded[0] in cluster.records("gated")
    for name in PROJECTS:
        made = {record["id"] for host in machines for record in records_on(host, name)}
        assert {record["id"] for record in cluster.records(name)} == made


def test_the_clients_trust_and_disk_stay_with_the_client(cluster, network):
    cluster.serve("api", {"retest.toml": on_host("a", "touch ~/ran")})
    with (cluster.client.disk / "list").open("a") as listed:
        print(network.root / "served/api/.git/hooks", file=listed)
    host = network.add("one")
    cluster.start_worker(host, WORKING)
    out, _ = cluster.start_fleet(env=TRUSTING).communicate(timeout=300)
    api, folder = json.loads(out)["projects"]
    assert (statuses(api), (host.disk / "home/ran").exists()) == ({"a": "inconclusive"}, False)
    assert "there is no folder" in folder["error"]

    assert host.start(RETEST, "-C", api["folder"], "trust", "a").wait() == 0
    out, _ = cluster.start_fleet().communicate(timeout=300)
    assert statuses(json.loads(out)["projects"][0]) == {"a": "holding"}


def test_a_cluster_that_refuses_is_empty_or_dies_is_named(cluster, network, tmp_path):
    cluster.serve("gated", PROJECTS["gated"])
    assert (
        "no worker for 2s" in projects_of(cluster.start_fleet("--timeout", "2s"))["gated"]["error"]
    )

    (tmp_path / "stranger").mkdir()
    hasty = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "2s"}
    stranger = cluster.start_fleet(env=tls_settings(tmp_path / "stranger") | hasty)
    assert b"no Dask scheduler answers" in stranger.communicate(timeout=300)[1]

    host = network.add("one")
    cluster.start_worker(host, TRUSTING)
    fleet = cluster.start_fleet(env=hasty)
    wait_until((host.disk / "home/waiting").exists)
    hosts.kill(cluster.scheduler)
    assert "the scheduler was lost" in projects_of(fleet)["gated"]["error"]
    assert fleet.returncode == 3
    (host.disk / "home/go").touch()


def test_results_arrive_over_a_slow_link(cluster, network):
    entries = (NEEDS_OLD.replace("directive.old", f"directive.r{n}") for n in range(600))
    cluster.serve("large", {"retest.toml": "".join(entries), "old": ""})
    host = network.add("one")
    cluster.start_worker(host, WORKING)
    limit = "tc qdisc add dev eth0 root tbf rate 1mbit burst 16k latency 1s"
    if host.start(*limit.split()).wait():
        pytest.skip("this kernel can't slow a link")
    project = projects_of(cluster.start_fleet())["large"]
    assert (project["error"], len(cluster.records("large"))) == (None, 600)
    assert set(statuses(project).values()) == {"holding"}


def test_a_worker_that_lacks_retest_is_named_and_lives_on(cluster, network, tmp_path):
    (cluster.client.disk / "list").write_text("http://me:sesame@git.invalid/sound")
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['retest'] = None")
    host = network.add("one")
    cluster.start_worker(host, {"PYTHONPATH": str(tmp_path)})
    assert "install retest" in projects_of(cluster.start_fleet())["sound"]["error"]
    log = (host.disk / "worker.log").read_text()
    assert "Stopping worker" not in log
    assert "sesame" not in log
