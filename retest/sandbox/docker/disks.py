"""Size-capped room for one container's writes, used again by the next.

An overlay's upper folder has to exist before its container starts. A small container of its own
keeps a tmpfs mounted and makes the folders, and can delete what a plain user on the host could not.
"""

from pathlib import Path

from retest.sandbox.channel import run_own_script
from retest.sandbox.docker import mounts
from retest.sandbox.docker.container import Container
from retest.sandbox.docker.engine import Engine, engine_failures, repeating
from retest.sandbox.plan import Plan
from retest.sandbox.protocol import Unavailable

_INSIDE = Path("/run/retest/disk")


class Disk:
    def __init__(self, engine: Engine, image: str, size: int, tools: list[mounts.Mount]) -> None:
        self._engine = engine
        self._path: Path | None = None
        self.keeper = Container(
            engine,
            {"Image": image, "User": "0:0"},
            {
                "CapAdd": ["CHOWN", "DAC_OVERRIDE", "FOWNER"],
                "Mounts": [*tools, mounts.volume(_INSIDE, "tmpfs", f"size={size},mode=755")],
            },
        )

    def is_alive(self) -> bool:
        """False once the engine has dropped its connection, as it does when it restarts."""
        return self.keeper.receive(timeout=0) != b""

    def format(self, plan: Plan) -> Path:
        """Make empty `upper/N` and `work/N` for each layer. Returns their folder on the host."""
        folders = " ".join(f"upper/{n} work/{n}" for n in range(len(plan.layers)))
        modes: dict[int, str] = {}
        for number, layer in enumerate(plan.layers):
            modes[layer.mode] = f"{modes.get(layer.mode, '')} upper/{number}"
        script = [
            f"cd {_INSIDE}",
            "rm -rf upper work",
            f"mkdir -p {folders}",
            *(f"chmod {mode:o} {paths}" for mode, paths in modes.items()),
            f"chown {plan.user.uid}:{plan.user.gid} upper/*",
        ]
        if trouble := run_own_script(self.keeper, " && ".join(script)):
            cause = trouble.decode(errors="replace").strip()
            raise Unavailable(f"the sandbox's disk could not be prepared: {cause}")
        self._path = self._path or self._host_path()
        return self._path

    def _host_path(self) -> Path:
        with engine_failures("inspect a container"):
            details = repeating(lambda: self._engine.api.inspect_container(self.keeper.name))
        return next(
            Path(m["Source"]) for m in details["Mounts"] if m["Destination"] == str(_INSIDE)
        )
