"""The back end that needs nothing installed: util-linux's `unshare`, then `enter.py`."""

import json
import os
import re
import sys
from pathlib import Path
from typing import Any

from retest.sandbox.accounts import renamed_to_serve
from retest.sandbox.box import ENTRYPOINT
from retest.sandbox.namespaces.process import Launcher, Process, program, trouble_with
from retest.sandbox.plan import CHANGES, Layer, Plan, submounts
from retest.sandbox.protocol import Absent, Cap
from retest.sandbox.stage import Stage

_ISOLATION = "--user --map-root-user --mount --pid --ipc --uts --fork --kill-child"
_ENTER = Path(__file__).with_name("enter.py")


class Unshare(Launcher):
    name = "unshare"
    overlays = True

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._unshare = [program("unshare", "util-linux"), *_ISOLATION.split()]
        if kernel() < (5, 12):
            raise Absent("the `unshare` back end needs Linux 5.12 or later")
        if trouble := trouble_with([*self._unshare, "--net", "--mount-proc", "true"]):
            raise Absent(f"this machine does not allow user namespaces: {trouble}")
        # An overlay needs extended attributes where it writes, and tmpfs lacked them until 6.6.
        self._caps_disk = kernel() >= (6, 6)
        self.unenforced: tuple[Cap, ...] = (Cap.MEMORY, Cap.PROCESSES)
        if not self._caps_disk:
            self.unenforced += (Cap.DISK,)

    def start(self, plan: Plan) -> Process:
        plan, scratch = renamed_to_serve(plan, self._stage), self._stage.folder()
        orders = {
            "scratch": str(scratch),
            "size": plan.limits.disk if self._caps_disk else None,
            "links": plan.links,
            "layers": [_described(layer) for layer in plan.layers],
            "files": _strings(plan.files | {CHANGES: scratch / "upper"}),
            "loopback": not plan.network,
            "user": [plan.user.uid, plan.user.gid],
            "command": ENTRYPOINT,
        }
        network = [] if plan.network else ["--net"]
        enter = [sys.executable, "-I", "-S", str(_ENTER), json.dumps(orders)]
        return self.launch([*self._unshare, *network, *enter], plan, scratch)


def kernel() -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", os.uname().release)[:2]))


def _described(layer: Layer) -> dict[str, Any]:
    # In a user namespace, the kernel refuses an overlay that would uncover what a submount covers.
    if layer.is_toolchain and submounts(layer.source):
        return {"read_only": _strings({layer.target: layer.source} | layer.stand_ins())}
    return {"target": str(layer.target), "lowerdir": layer.lowerdir, "mode": layer.mode}


def _strings(paths: dict[Path, Path]) -> dict[str, str]:
    return {str(target): str(source) for target, source in paths.items()}
