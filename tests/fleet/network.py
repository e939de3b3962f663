"""Several hosts on this machine. Each has a network namespace, and a disk that no other sees."""

import os
import shutil
import signal
import subprocess
from contextlib import ExitStack, suppress


def why_not():
    if os.geteuid() or not all(map(shutil.which, ("unshare", "nsenter", "ip", "openssl"))):
        return "it needs root, util-linux, iproute2 and openssl"
    if subprocess.run(["unshare", "--net", "--mount", "true"]).returncode:
        return "`unshare` can't make namespaces here"
    return None


class Host:
    """It sees its own `disk` in the place of the folder that holds every host's."""

    def __init__(self, network, name, address):
        self.address = address
        self.disk = network.root / name
        self._network = network
        (self.disk / "home").mkdir(parents=True, exist_ok=True)
        script = 'mount --bind "$1" "$2" && hostname "$3" && ip link set lo up && echo && exec cat'
        command = ["unshare", "--net", "--mount", "--uts", "sh", "-c", script, "-"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        holder = network.start([*command, self.disk, network.root, name], **pipes)
        assert holder.stdout.readline()
        self.pid = holder.pid

    def start(self, *command, env=None, **options):
        enter = ["nsenter", "--net", "--mount", "--uts", "--target", self.pid]
        own = {"HOME": str(self._network.root / "home"), **(env or {})}
        return self._network.start([*enter, *command], env=os.environ | own, **options)

    def ip(self, line):
        assert self.start("ip", *line.split()).wait() == 0


class Network(ExitStack):
    """No host has a route to this machine's own network."""

    def __init__(self, root):
        super().__init__()
        self.root = root
        self._hosts = []

    def add(self, name):
        host = Host(self, name, f"10.77.0.{len(self._hosts) + 1}")
        if self._hosts:
            self._hosts[0].ip(f"link add name to-{name} type veth peer name eth0 netns {host.pid}")
            self._hosts[0].ip(f"link set to-{name} master eth0 up")
        else:
            host.ip("link add eth0 type bridge")
        host.ip(f"address add {host.address}/24 dev eth0")
        host.ip("link set eth0 up")
        self._hosts.append(host)
        return host

    def start(self, command, **options):
        process = subprocess.Popen(list(map(str, command)), start_new_session=True, **options)
        self.enter_context(process)
        self.callback(kill, process)
        return process


def kill(process):
    if process.poll() is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
