"""A plan as a container: overlays on a local engine, and archives on any other."""

import os
import tempfile
import threading
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from retest.model.config import Profile
from retest.sandbox import toolchains
from retest.sandbox.archives import pack
from retest.sandbox.box import Box
from retest.sandbox.docker import mounts
from retest.sandbox.docker.caps import unenforced_in
from retest.sandbox.docker.container import Container
from retest.sandbox.docker.disks import Disks
from retest.sandbox.docker.engine import Engine, engine_failures
from retest.sandbox.docker.images import image_for
from retest.sandbox.docker.pipes import Piped
from retest.sandbox.plan import CHANGES, FETCHED, Layer, Plan, User
from retest.sandbox.profiles import mirrors_host, no_mirror
from retest.sandbox.protocol import Absent, Cap, Unavailable
from retest.sandbox.stage import Stage

_NEEDED_TO_RUN = {Path(name) for name in ("/usr", "/nix/store", *toolchains.TOP_LEVEL)}


class Docker:
    name = "docker"
    unenforced: tuple[Cap, ...] = (Cap.MEMORY, Cap.PROCESSES, Cap.DISK)  # until a container shows

    def __init__(self, profile: Profile, root: Path, stage: Stage, may_pull: bool) -> None:
        self._stage = stage
        self._engine = Engine()
        self._mirrors = mirrors_host(profile)
        self.overlays = self._engine.is_local and not self._engine.is_rootless
        if self._mirrors and not self._engine.is_local:
            raise no_mirror("the Docker engine runs on another machine", root)
        if self._mirrors and self._engine.is_rootless:
            raise Absent("Podman and rootless Docker can't mirror the host")
        with engine_failures("list its containers"):
            self._engine.clear_abandoned()
        image = image_for(self._engine, profile, root, may_pull)
        self._image: str = image["Id"]
        self._image_volumes = set((image.get("Config") or {}).get("Volumes") or ())
        if self.overlays:
            self._look_for([stage.path, root])
        if profile.mounts and not self.overlays:
            raise Unavailable("`mounts` needs a Docker engine that runs on this machine, as root")
        self._disks = Disks(self._engine, self._image)
        self._has_read_caps = False
        self._reading_caps = threading.Lock()

    def user(self, project: Path) -> User:
        if os.geteuid() != 0:
            return User(os.geteuid(), os.getegid())
        # Without its capabilities, root can't write to another's files, and git refuses them.
        return User(project.stat().st_uid, project.stat().st_gid)

    def start(self, plan: Plan) -> Box:
        box: Box
        if self.overlays:
            box = Piped(self._stage.folder(), plan.user, partial(self._start_on_overlays, plan))
        else:
            box = self._start_on_archives(plan)
        try:
            with self._reading_caps:
                if not self._has_read_caps:
                    self.unenforced = unenforced_in(box, plan)
                    self._has_read_caps = True
        except BaseException:
            box.remove()
            raise
        return box

    def close(self) -> None:
        self._disks.close()

    def _look_for(self, folders: list[Path]) -> None:
        """An engine that can't see them is as good as remote."""
        with engine_failures("create a container"):
            unseen = self._engine.first_unseen(folders, self._image)
        if unseen and self._mirrors:
            place = unseen.parent if unseen == self._stage.path else unseen
            raise Absent(
                f"the Docker engine does not see {place} as retest does, so it can't mirror the"
                " host; that is usual under snap, or in a dev container"
            )
        self.overlays = not unseen

    def _start_on_overlays(self, plan: Plan, pipes: mounts.Mount) -> Container:
        layers = [layer for layer in plan.layers if layer.target in _NEEDED_TO_RUN]
        tools = [mounts.read_only(layer.target, layer.source) for layer in layers if self._mirrors]
        disk = self._disks.take(plan.limits.disk, tools)
        try:
            folder = disk.format(plan)
            seen = [_overlay(layer, folder, number) for number, layer in enumerate(plan.layers)]
            files = plan.files | {CHANGES: folder / "upper"}
            seen += [mounts.read_only(target, source) for target, source in files.items()]
            container = self._container(plan, [*seen, pipes])
        except BaseException:
            self._disks.give_back(disk)
            raise
        container.after_removal = partial(self._disks.give_back, disk)
        return container

    def _start_on_archives(self, plan: Plan) -> Container:
        layers = list(plan.layers)
        if fetched := plan.files.get(FETCHED):
            layers.append(Layer(FETCHED, fetched, None, "", False))
        room = f"size={plan.limits.disk},mode=755"
        if self._engine.is_podman and not any(":" in str(x.target) for x in layers):
            # It ignores a volume's options and adds a /run. Unlike Docker it can unpack an archive
            # in a tmpfs, though not name one that has a colon.
            tmpfs = {"/run": room} | {str(x.target): f"{room},exec,U" for x in layers}
            container = self._container(plan, [], tmpfs)
        else:
            options = f"{room},uid={plan.user.uid},gid={plan.user.gid}"
            volumes = [mounts.volume(x.target, "tmpfs", options) for x in layers]
            container = self._container(plan, volumes)
        try:
            for layer in layers:
                self._send(container, layer, plan.user)
        except BaseException:
            container.remove()
            raise
        return container

    def _send(self, container: Container, layer: Layer, user: User) -> None:
        if not any(layer.source.iterdir()):
            return
        with tempfile.TemporaryFile() as file:
            pack(layer, file, user)
            file.seek(0)
            with engine_failures(f"copy {layer.target} into the sandbox"):
                self._engine.api.put_archive(container.name, str(layer.target), file)

    def _container(
        self, plan: Plan, seen: list[mounts.Mount], tmpfs: Mapping[str, str] = {}
    ) -> Container:
        config: dict[str, Any] = {
            "Image": self._image,
            "User": f"{plan.user.uid}:{plan.user.gid}",
            # Without a file of ours to mount, only the engine can supply /etc/hosts.
            "NetworkDisabled": self.overlays and not plan.network,
        }
        if self._mirrors:
            config["Hostname"] = os.uname().nodename
        # An image's VOLUME would be room to write in that no cap covers.
        uncapped = {path.rstrip("/") for path in self._image_volumes} - {m["Target"] for m in seen}
        uncapped -= tmpfs.keys()
        host = {
            "Mounts": [*seen, *map(mounts.empty, uncapped)],
            "Tmpfs": tmpfs,
            "NetworkMode": "host" if plan.network else "none",
            "Memory": plan.limits.memory,
            "MemorySwap": plan.limits.memory,
            "PidsLimit": plan.limits.processes,
            "ShmSize": plan.limits.disk,
        }
        return Container(self._engine, config, host)


def _overlay(layer: Layer, disk: Path, number: int) -> mounts.Mount:
    folders = (
        f"lowerdir={layer.lowerdir},upperdir={disk}/upper/{number},workdir={disk}/work/{number}"
    )
    return mounts.volume(layer.target, "overlay", f"{folders},redirect_dir=on")
