"""Real servers for the tests of services, and ways of seeing them from the host."""

import functools
import re
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from tests.sandbox import rigs

NEEDS_SETUP = "run .ci/service-setup as root first"
POSTGRES = {
    "start": "TZ=UTC initdb -N -A trust -U postgres /tmp/db && exec postgres -D /tmp/db -k /tmp",
    "ready": "pg_isready -h 127.0.0.1",
}
REDIS = {"start": "redis-server --save ''", "ready": "redis-cli ping"}
PSQL = "psql -h 127.0.0.1 -U postgres -v ON_ERROR_STOP=1 -qAt"
TABLE = "create table if not exists fruit (name text);\n"
ROW = "insert into fruit values ('quince');\n"


def postgres_folder():
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    return found[-1].parents[1] if found else pytest.skip(f"no PostgreSQL; {NEEDS_SETUP}")


def need_both():
    postgres_folder()
    if not shutil.which("redis-server"):
        pytest.skip(f"no Redis; {NEEDS_SETUP}")


@functools.cache
def postgres_image():
    """Laid out as Debian's. Its only users are the system's own, so a plain one has no name."""
    home = postgres_folder()
    tools = ("sh", "cat", "chmod", "chown", "find", "md5sum", "mkdir", "rm", "tail")
    programs = {f"/bin/{name}": rigs.installed(name) for name in tools}
    programs |= {f"/bin/{name}": f"{home}/bin/{name}" for name in ("psql", "pg_isready")}
    parts = ("bin/initdb", "bin/postgres", "lib/plpgsql.so", "lib/dict_snowball.so")
    programs |= {f"{home}/{part}": f"{home}/{part}" for part in parts}
    loaded = subprocess.run(["ldd", *programs.values()], capture_output=True, text=True).stdout
    others = {*re.findall(r"(/\S+) \(0x", loaded), "/usr/share/zoneinfo/UTC"}
    files = programs | {path: path for path in (*others, f"/usr/share/postgresql/{home.name}")}
    return rigs.imported(files | {"/etc/passwd": "/usr/share/base-passwd/passwd.master"}, {})


def pids_of(command):
    wanted = command.replace(" ", "\0").encode() + b"\0"
    return {pid for pid in _pids() if _read(pid, Path.read_bytes, "cmdline") == wanted}


def programs_beside(pid):
    """By process id, the name of each in the same sandbox."""
    sandbox = _read(pid, Path.readlink, "ns/pid")
    inside = (each for each in _pids() if _read(each, Path.readlink, "ns/pid") == sandbox)
    return {each: (_read(each, Path.read_text, "comm") or "").strip() for each in inside}


def is_alive(pid):
    return bool(_read(pid, Path.read_bytes, "cmdline"))  # a zombie has none


def _pids():
    return (int(folder.name) for folder in Path("/proc").glob("[0-9]*"))


def _read(pid, how, name):
    with suppress(OSError):
        return how(Path(f"/proc/{pid}/{name}"))
