"""Size-capped room for one container's writes, used again by the next.

An overlay's upper folder has to exist before its container starts. A small container, the keeper,
holds a tmpfs for each disk and makes the folders, and can delete what a plain user on the host
could not.
"""

import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from retest.sandbox.channel import run_own_script
from retest.sandbox.docker import mounts
from retest.sandbox.docker.container import Container
from retest.sandbox.docker.engine import Engine, engine_failures, repeating
from retest.sandbox.plan import Plan
from retest.sandbox.protocol import Unavailable

# Several to a keeper, since one more container costs far more than one more tmpfs.
_PLACES = [Path(f"/run/retest/disk{number}") for number in range(4)]


class Disk(NamedTuple):
    keeper: "_Keeper"
    place: Path  # in the keeper

    def format(self, plan: Plan) -> Path:
        """Make empty `upper/N` and `work/N` for each layer. Returns their folder on the host."""
        folders = " ".join(f"upper/{n} work/{n}" for n in range(len(plan.layers)))
        modes: dict[int, str] = {}
        for number, layer in enumerate(plan.layers):
            modes[layer.mode] = f"{modes.get(layer.mode, '')} upper/{number}"
        script = [
            "rm -rf upper work",
            f"mkdir -p {folders}",
            *(f"chmod {mode:o} {paths}" for mode, paths in modes.items()),
            f"chown {plan.user.uid}:{plan.user.gid} upper/*",
        ]
        return self.keeper.prepare(self.place, " && ".join(script))


class Disks:
    """Any thread may take one, and no other gets it until it is given back."""

    def __init__(self, engine: Engine, image: str) -> None:
        self._engine = engine
        self._image = image
        self._keepers: list[_Keeper] = []
        self._free: list[Disk] = []
        self._lock = threading.Lock()

    def take(self, size: int, tools: list[mounts.Mount]) -> Disk:
        """`tools` are what the image lacks to run a shell."""
        room = [mounts.volume(place, "tmpfs", f"size={size},mode=755") for place in _PLACES]
        with self._lock:
            if not self._free:
                self._keepers.append(keeper := _Keeper(self._engine, self._image, tools + room))
                self._free += [Disk(keeper, place) for place in _PLACES]
            return self._free.pop()

    def give_back(self, disk: Disk) -> None:
        with self._lock:
            self._free.append(disk)

    def close(self) -> None:
        with ThreadPoolExecutor(8) as threads:
            while self._keepers:
                threads.submit(self._keepers.pop().remove)


class _Keeper:
    """Its container starts when it is first needed, and again if it has failed."""

    def __init__(self, engine: Engine, image: str, seen: list[mounts.Mount]) -> None:
        self._engine = engine
        self._config = {"Image": image, "User": "0:0"}
        self._host = {"CapAdd": ["CHOWN", "DAC_OVERRIDE", "FOWNER"], "Mounts": seen}
        self._container: Container | None = None
        self._on_host: dict[Path, Path] = {}
        self._lock = threading.Lock()

    def prepare(self, place: Path, script: str) -> Path:
        """Run a silent script on one of its disks. Returns where that disk is on the host."""
        with self._lock:
            try:
                if trouble := run_own_script(self._running(), f"cd {place} && {script}"):
                    cause = trouble.decode(errors="replace").strip()
                    raise Unavailable(f"the sandbox's disk could not be prepared: {cause}")
            except BaseException:
                self.remove()
                raise
            return self._on_host[place]

    def remove(self) -> None:
        """A box that is using one of its disks keeps that until it ends."""
        container, self._container = self._container, None
        if container:
            container.remove()

    def _running(self) -> Container:
        if self._container and self._container.receive(timeout=0) != b"":
            return self._container
        self.remove()  # the engine drops its connection when it restarts
        self._container = container = Container(self._engine, self._config, self._host)
        with engine_failures("inspect a container"):
            details = repeating(lambda: self._engine.api.inspect_container(container.name))
        self._on_host = {Path(m["Destination"]): Path(m["Source"]) for m in details["Mounts"]}
        return container
