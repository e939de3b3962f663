"""What the sandbox tests stand on: local images, a proxy for the engine, and ways of looking."""

import functools
import http.server
import io
import os
import re
import shutil
import socket
import subprocess
import tarfile
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import docker
import pytest

from retest.sandbox.protocol import Step

TOOLS = Path("/var/lib/retest-tests/venv/bin")  # made by .ci/sandbox-setup
TOOLCHAINS = Path("/var/lib/retest-tests/toolchains")  # made by .ci/toolchain-setup
NEEDS_SETUP = "run .ci/sandbox-setup as root first"
_IN_BASE_IMAGE = (
    "sh cat chmod chown md5sum dd df env find grep head ln ls mkdir mv perl rm sleep tar touch yes"
)
imported_images = []


def run(sandbox, *commands, timeout=30, fetched=None):
    return sandbox.run([Step(command, timeout) for command in commands], fetched)


def output_of(sandbox, command, **options):
    [ran] = run(sandbox, command, **options).steps
    assert (ran.exit_code, ran.hit) == (0, None), ran.output
    return ran.output


def with_overlays(sandbox):
    if sandbox.run_warm(Step(":", 30)) is None:
        pytest.skip("this bubblewrap can't make overlays")
    return sandbox


def write(folder, files):
    """Write each file. One that starts with #! is made executable."""
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(0o755 if text.startswith("#!") else 0o644)
    return folder


def snapshot(folder):
    return {
        path: (path.lstat().st_mode, path.lstat().st_mtime_ns, path.is_file() and path.read_bytes())
        for path in (folder, *folder.rglob("*"))
    }


def installed(program):
    return shutil.which(program) or pytest.skip(f"{program} is not installed")


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


def unique_sleep():
    """A command that `is_running` can tell from any other, and that ends by itself if leaked."""
    return f"sleep 100.{int.from_bytes(os.urandom(4))}"


def is_running(command):
    wanted = command.replace(" ", "\0").encode() + b"\0"
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            if file.read_bytes() == wanted:
                return True
    return False


@functools.cache
def engine():
    return docker.from_env().api


@functools.cache
def base_image():
    """This machine's own shell, Perl and basic tools, with the libraries that they load."""
    programs = {f"/bin/{name}": installed(name) for name in _IN_BASE_IMAGE.split()}
    loaded = subprocess.run(["ldd", *programs.values()], capture_output=True, text=True).stdout
    libraries = re.findall(r"(/\S+) \(0x", loaded)
    return imported(programs | {path: path for path in sorted(libraries)}, {})


@functools.cache
def busybox_image():
    busybox = shutil.which("busybox") or pytest.skip(f"busybox is not installed; {NEEDS_SETUP}")
    loaded = subprocess.run(["ldd", busybox], capture_output=True, text=True).stdout
    files = {"/bin/busybox": busybox} | {p: p for p in re.findall(r"(/\S+) \(0x", loaded)}
    return imported(files, {f"/bin/{name}": "busybox" for name in _IN_BASE_IMAGE.split()})


def imported(files, links):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w", dereference=True) as archive:
        for name, source in files.items():
            archive.add(source, name)
        for name, target in links.items():
            link = tarfile.TarInfo(name.lstrip("/"))
            link.type, link.linkname = tarfile.SYMTYPE, target
            archive.addfile(link)
    tag = os.urandom(6).hex()  # this process's own, so that it can remove it
    engine().import_image_from_data(content.getvalue(), "retest-test-base", tag, ["ENV PATH=/bin"])
    imported_images.append(f"retest-test-base:{tag}")
    return f"retest-test-base:{tag}"


class Proxy:
    """A private socket in front of the engine's, which can lose requests, replies or everything."""

    def __init__(self, path, upstream):
        self.address = f"unix://{path}"
        self.is_remote = False  # report another kernel, as an engine in a virtual machine does
        self.lose_reply_to = None  # a pattern: the engine gets that request, but no reply returns
        self.ignores = ()  # keys of a container's settings that never reach the engine
        self.requests = []
        self._upstream = upstream
        self._connections = []
        self._down = False
        self._listener = socket.create_server(str(path), family=socket.AF_UNIX)
        threading.Thread(target=self._accept, daemon=True).start()

    def drop_connections(self, for_good=False):
        self._down = for_good
        while self._connections:
            _hang_up(self._connections.pop())

    def close(self):
        _hang_up(self._listener)
        self.drop_connections(for_good=True)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while client := self._listener.accept()[0]:
                if self._down:
                    client.close()
                else:
                    threading.Thread(target=self._serve, args=[client], daemon=True).start()

    def _serve(self, client):
        with client, socket.socket(socket.AF_UNIX) as server:
            server.connect(self._upstream)
            self._connections += [client, server]
            muted = threading.Event()
            replies = threading.Thread(
                target=self._reply, args=[server, client, muted], daemon=True
            )
            replies.start()
            with suppress(OSError):
                while data := client.recv(2**16):
                    line = data.partition(b"\r\n")[0].decode(errors="replace")
                    self.requests.append(line)
                    if self.lose_reply_to and re.search(self.lose_reply_to, line):
                        self.lose_reply_to = None
                        muted.set()
                    for key in self.ignores:
                        data = data.replace(f'"{key}":'.encode(), f'"{key[::-1]}":'.encode())
                    server.sendall(data)
            _hang_up(server)
            replies.join()

    def _reply(self, server, client, muted):
        kernel = b'"KernelVersion":"%s"' % os.uname().release.encode()
        another = b'"KernelVersion":"%s"' % (b"0" * len(os.uname().release))
        with suppress(OSError):
            while (data := server.recv(2**16)) and not muted.is_set():
                client.sendall(data.replace(kernel, another) if self.is_remote else data)
        _hang_up(client)


def _hang_up(connection):
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


@contextmanager
def proxy_to_engine():
    upstream = getattr(getattr(engine(), "_custom_adapter", None), "socket_path", None)
    if not upstream:
        pytest.skip("the Docker engine is not on a unix socket")
    with tempfile.TemporaryDirectory() as folder:  # a short path, as a socket's must be
        proxy = Proxy(Path(folder, "engine"), upstream)
        try:
            yield proxy
        finally:
            proxy.close()


@contextmanager
def serving(folder):
    """Serve a folder on loopback, and yield the port."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


@contextmanager
def mounted_tmpfs(folder):
    folder.mkdir(parents=True)
    if subprocess.run(["mount", "-t", "tmpfs", "tmpfs", folder], capture_output=True).returncode:
        pytest.skip("only root can make a submount")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)
