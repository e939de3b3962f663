"""A local process in namespaces of its own, as a `Box`."""

import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from retest.sandbox.box import ShellLink
from retest.sandbox.namespaces.pipes import Pipes, SparePipes
from retest.sandbox.plan import Limits, Plan, User
from retest.sandbox.protocol import Absent, Cap
from retest.sandbox.stage import Stage, remove_tree

# Nothing of the host's environment, which would stay readable in /proc.
_ENVIRONMENT = {"PATH": "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"}


class Process(Pipes):
    """With no cgroup to enforce the caps, it is measured as it runs, and stopped once past one."""

    def __init__(
        self,
        process: subprocess.Popen[bytes],
        limits: Limits,
        scratch: Path,
        spare: SparePipes | None,
    ) -> None:
        assert process.stdin
        assert process.stdout
        super().__init__(process.stdin, process.stdout)
        self._process = process
        self._spare = spare
        self._limits = limits
        self._scratch = scratch
        self._free_at_start = shutil.disk_usage(scratch).free
        self._copied = _size(scratch / "copy") if (scratch / "copy").exists() else 0

    def overrun(self) -> Cap | None:
        processes = self._processes()
        if len(processes) > self._limits.processes:
            return Cap.PROCESSES
        if sum(map(_private_memory, processes)) > self._limits.memory:
            return Cap.MEMORY
        # Walking the folder is slow, and pointless until the whole disk has lost that much room.
        lost = self._free_at_start - shutil.disk_usage(self._scratch).free
        if lost > self._limits.disk and _size(self._scratch) - self._copied > self._limits.disk:
            return Cap.DISK
        return None

    def second_shell(self, user: User) -> ShellLink:
        assert self._spare
        self._spare.start_shell_in(self)
        return self._spare

    def stop(self) -> None:
        self._process.kill()  # and the kernel passes that on to its namespace

    def remove(self) -> None:
        self.stop()
        self.close()
        if self._spare:
            self._spare.close()
        self._process.wait()
        remove_tree(self._scratch)

    def _processes(self) -> list[str]:
        """Their folders in the box's own /proc."""
        pid = self._process.pid
        try:
            first = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()[0]
            table = f"/proc/{first}/root/proc"
            if os.stat(table).st_dev == os.stat("/proc").st_dev:  # it is still being set up
                return []
            return [f"{table}/{name}" for name in os.listdir(table) if name.isdecimal()]
        except (OSError, IndexError):
            return []


class Launcher:
    """What the two back ends share."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        # "Die with the parent" means with the thread that forked, so that thread has to last.
        self._parent = ThreadPoolExecutor(1)

    def user(self, project: Path) -> User:
        return User(os.geteuid(), os.getegid())  # the only one that a user namespace may map

    def close(self) -> None:
        self._parent.shutdown()

    def launch(self, command: list[str], plan: Plan, scratch: Path) -> Process:
        spare = SparePipes() if plan.serves else None
        inherited = spare.far_ends if spare else ()

        def fork() -> subprocess.Popen[bytes]:
            return subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=inherited,
                cwd="/",
                env=_ENVIRONMENT,
                start_new_session=True,  # no terminal to type into, and Ctrl-C is ours to handle
            )

        try:
            return Process(self._parent.submit(fork).result(), plan.limits, scratch, spare)
        finally:
            for end in inherited:
                os.close(end)


def program(name: str, package: str) -> str:
    if path := shutil.which(name):
        return path
    raise Absent(f"`{name}` is not installed (it comes with {package})")


def trouble_with(command: list[str]) -> str | None:
    """Why a trial command fails, if it does."""
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, env=_ENVIRONMENT)
    said = " ".join(done.stderr.decode(errors="replace").split())
    return (said or f"it exits {done.returncode}") if done.returncode else None


def _private_memory(process: str) -> int:
    try:
        with open(f"{process}/statm", "rb") as file:
            _, resident, shared, *_ = file.read().split()
    except (OSError, ValueError):  # it has just ended
        return 0
    return (int(resident) - int(shared)) * os.sysconf("SC_PAGE_SIZE")


def _size(folder: Path) -> int:
    counted = subprocess.run(["du", "-sk", folder], capture_output=True).stdout.split()
    return int(counted[0]) * 1024 if counted else 0
