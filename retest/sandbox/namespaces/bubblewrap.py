"""A plan as the arguments of `bwrap`. Where that can't make an overlay, the project is copied."""

import os
from collections.abc import Iterator
from pathlib import Path

from retest.sandbox.accounts import renamed_to_serve
from retest.sandbox.box import ENTRYPOINT
from retest.sandbox.namespaces.process import Launcher, Process, program, trouble_with
from retest.sandbox.plan import CHANGES, Layer, Plan, submounts
from retest.sandbox.protocol import Absent, Cap
from retest.sandbox.stage import Stage, copy_into, remove_tree

_ISOLATION = (
    *("--unshare-all", "--unshare-user", "--cap-drop", "ALL"),
    *("--new-session", "--die-with-parent", "--as-pid-1"),
)
# bwrap binds the host's own /dev/null and the like, and root owns those even with no capability.
_WITH_READ_ONLY_DEVICES = (
    *("unshare", "--user", "--map-root-user", "--mount"),
    *("/bin/sh", "-c", 'mount -o remount,bind,ro /dev && exec "$@"', "sh"),
)

Argument = str | Path


class Bubblewrap(Launcher):
    name = "bubblewrap"
    unenforced: tuple[Cap, ...] = (Cap.MEMORY, Cap.PROCESSES, Cap.DISK)

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        prefix = _WITH_READ_ONLY_DEVICES if os.geteuid() == 0 else ()
        self._bwrap = [*prefix, program("bwrap", "bubblewrap"), *_ISOLATION]
        lower, upper, work = (str(stage.folder()) for _ in range(3))
        self.overlays = not self._trouble("--overlay-src", lower, "--overlay", upper, work, lower)
        if not self.overlays and (trouble := self._trouble()):
            raise Absent(f"bubblewrap can't run here: {trouble}")

    def start(self, plan: Plan) -> Process:
        plan, scratch = renamed_to_serve(plan, self._stage), self._stage.folder()
        arguments = map(str, self._arguments(plan, scratch))
        return self.launch([*self._bwrap, *arguments, *ENTRYPOINT], plan, scratch)

    def _trouble(self, *mounts: str) -> str | None:
        return trouble_with(
            [*self._bwrap, "--ro-bind", "/", "/", "--proc", "/proc", *mounts, "true"]
        )

    def _arguments(self, plan: Plan, scratch: Path) -> Iterator[Argument]:
        yield from ("--uid", str(plan.user.uid), "--gid", str(plan.user.gid))
        if plan.network:
            yield "--share-net"
        for link, target in plan.links.items():
            yield from ("--symlink", target, link)
        yield from ("--proc", "/proc", "--dev", "/dev", "--mqueue", "/dev/mqueue")
        yield from ("--bind", _made(scratch / "shm"), "/dev/shm")
        for settings in ("/proc/sys", "/proc/sysrq-trigger"):  # root could write these, too
            yield from ("--ro-bind-try", settings, settings)
        for number, layer in enumerate(plan.layers):
            yield from self._mounted(layer, scratch, str(number))
        for seen, source in (plan.files | {CHANGES: _made(scratch / "upper")}).items():
            yield from ("--ro-bind", source, seen)
        yield from ("--remount-ro", "/dev", "--remount-ro", "/")

    def _mounted(self, layer: Layer, scratch: Path, name: str) -> Iterator[Argument]:
        if layer.is_toolchain and (not self.overlays or submounts(layer.source)):
            yield from ("--ro-bind", layer.source, layer.target)
            for seen, stand_in in layer.stand_ins().items():
                yield from ("--ro-bind", stand_in, seen)
        elif self.overlays:
            for folder in filter(None, (layer.source, layer.cover, layer.mask)):
                yield from ("--overlay-src", folder)
            upper, work = _made(scratch / "upper" / name), _made(scratch / "work" / name)
            upper.chmod(layer.mode)
            yield from ("--overlay", upper, work, layer.target)
        else:
            copy = _made(scratch / "copy" / name)
            copy_into(layer.source, copy)
            for folder in layer.emptied:
                remove_tree(copy / folder)
            if layer.mask:
                copy_into(layer.mask, copy)
            copy.chmod(layer.mode)
            yield from ("--bind", copy, layer.target)


def _made(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    return folder
