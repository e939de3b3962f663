"""The mount plan: what a sandbox sees, whichever back end builds it."""

import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from retest.model.config import Profile
from retest.model.units import parse_size
from retest.sandbox import toolchains
from retest.sandbox.git_folders import borrowed_stores, outside_repository
from retest.sandbox.profiles import mirrors_host
from retest.sandbox.protocol import Unavailable
from retest.sandbox.records import index_overlooking, records_in
from retest.sandbox.stage import Stage, copy_into
from retest.system import secrets

CHANGES = Path("/run/retest/changes")  # each layer's writes, in a folder named by its index
FETCHED = Path("/run/retest/fetched")
_SPARE_HOME = Path("/home/retest")
_HOSTS = b"127.0.0.1 localhost\n::1 localhost\n127.0.1.1 %s\n"


class User(Struct, frozen=True):
    uid: int
    gid: int


class Limits(Struct, frozen=True):
    memory: int
    processes: int
    disk: int
    output: int


class Layer(Struct, frozen=True):
    """A host folder, seen copy-on-write."""

    target: Path
    source: Path
    mask: Path | None  # laid over the source: harmless stand-ins for its secret files
    lowerdir: str  # the source, the cover and the mask, as overlayfs takes them
    is_toolchain: bool  # too large to copy: without an overlay it is read-only
    emptied: tuple[Path, ...] = ()  # folders of the source that show only what the mask has there
    cover: Path | None = None  # under the mask: a file for each, which an overlay can't see past

    @property
    def mode(self) -> int:
        """Of its top folder. The user owns that, but may write to /opt only as on the host."""
        is_closed = self.is_toolchain and not os.access(self.source, os.W_OK)
        return self.source.stat().st_mode & 0o1077 | (0o500 if is_closed else 0o700)

    def stand_ins(self) -> dict[Path, Path]:
        """Where each file of the mask is seen, and where it is on the host."""
        if not self.mask:
            return {}
        files = (path for path in self.mask.rglob("*") if path.is_file())
        return {self.target / file.relative_to(self.mask): file for file in files}


class Plan(Struct, frozen=True, kw_only=True):
    layers: tuple[Layer, ...]  # each after those that it is inside
    files: dict[Path, Path]  # seen read-only, after the layers: target, then source
    links: dict[str, str]  # the mirror's top-level symlinks
    environment: dict[str, str]
    workdir: Path
    network: bool
    user: User
    limits: Limits
    serves: bool = False  # it is to hold services

    def index_of(self, target: Path) -> int:
        return [layer.target for layer in self.layers].index(target)

    def layer_of(self, path: Path) -> Layer | None:
        return next((x for x in reversed(self.layers) if path.is_relative_to(x.target)), None)

    def change_of(self, path: Path) -> Path:
        """Where a write to the path shows, if the layers are overlays."""
        layer = self.layer_of(path)
        assert layer
        return CHANGES / str(self.index_of(layer.target)) / path.relative_to(layer.target)


class Planner:
    """Makes the plans of one profile, keeping on the stage the files that they need."""

    def __init__(self, profile: Profile, stage: Stage, user: User) -> None:
        self._profile = profile
        self._stage = stage
        self._user = user
        self._mirrors = mirrors_host(profile)
        self._home = _host_home() if self._mirrors else _SPARE_HOME

    def for_project(self, root: Path, view: Path | None) -> Plan:
        source = view or root
        if source == _host_home().resolve() or source in (Path("/"), Path("/tmp")):
            raise Unavailable(f"{source} holds too much to show to a sandbox; run in a project")
        records = records_in(source)
        index = index_overlooking(source, records.tracked, self._stage)
        hidden = secrets.in_project(source) | dict.fromkeys(records.tracked, b"")
        hidden |= _within(source, index)
        # An overlay shows a submount as empty, and only their owner could change the files.
        if submounts(source) or (os.geteuid() == 0 and source.stat().st_uid != self._user.uid):
            source = self._snapshot(source)
        layers = [self._layer(root, source, hidden, emptied=records.folders)]
        if folder := outside_repository(view or root):
            hidden = secrets.in_git_folder(folder) | _within(folder, index)
            layers.append(self._layer(folder, folder, hidden))
        for store in sorted(borrowed_stores(folder or (view or root) / ".git")):
            if not any(map(store.is_relative_to, (root, folder or root))):
                layers.append(self._layer(store, store, is_toolchain=True))
        return self._plan(layers, root, root, self._profile.network)

    def for_fetching(self, root: Path) -> Plan:
        # Blanked, since a project under /opt or /usr/src would otherwise come with the system.
        layers = [self._layer(path, self._blank()) for path in (FETCHED, root)]
        return self._plan(layers, root, FETCHED, network=True)

    def _plan(self, own: list[Layer], root: Path, workdir: Path, network: bool) -> Plan:
        blanks = {path: self._blank() for path in (self._home, Path("/tmp"), Path("/var/tmp"))}
        layers = {path: self._layer(path, blank) for path, blank in blanks.items()}
        layers |= {layer.target: layer for layer in own}
        mounts = [_mount_path(written, root) for written in self._profile.mounts]
        shown = toolchains.folders(self._home, root) if self._mirrors else []
        for folder in _outermost(shown, root, blanks):
            hidden = secrets.in_toolchain(folder)
            layers.setdefault(folder, self._layer(folder, folder, hidden, is_toolchain=True))
        for folder in _outermost(filter(Path.is_dir, mounts), root, blanks):
            layers[folder] = self._layer(folder, folder, is_toolchain=True)
        files = self._system_files(network, blanks[self._home])
        files |= {path: path.resolve() for path in mounts if not path.is_dir()}
        _make_mount_points(layers, files, self._stage)
        for blank in blanks.values():
            self._give_to_user(blank)
        return Plan(
            layers=tuple(layers[target] for target in sorted(layers)),
            files=files,
            links={
                name: os.readlink(name) for name in toolchains.TOP_LEVEL if os.path.islink(name)
            },
            environment=self._environment(network),
            workdir=workdir,
            network=network,
            user=self._user,
            limits=_limits(self._profile),
        )

    def _layer(
        self,
        target: Path,
        source: Path,
        hidden: secrets.Replacements | None = None,
        is_toolchain: bool = False,
        emptied: tuple[Path, ...] = (),
    ) -> Layer:
        source = source.resolve()
        mask = self._mask(source, hidden or {}, emptied) if hidden or emptied else None
        cover = self._cover(emptied) if emptied else None
        lowerdir = ":".join(str(path) for path in (mask, cover, self._stage.alias(source)) if path)
        return Layer(target, source, mask, lowerdir, is_toolchain, emptied, cover)

    def _cover(self, emptied: tuple[Path, ...]) -> Path:
        cover = self._stage.folder()
        for path in emptied:
            _write(cover / path, b"")
        return self._give_to_user(cover)

    def _mask(self, source: Path, hidden: secrets.Replacements, emptied: tuple[Path, ...]) -> Path:
        mask = self._stage.folder()
        for path in emptied:
            (mask / path).mkdir(parents=True, exist_ok=True)
        for path, content in hidden.items():
            _write(mask / path, content)
        for path in mask.rglob("*"):
            real = source / path.relative_to(mask)
            shutil.copymode(real, path)
            # By the time of its index, git tells which files it has to read again.
            os.utime(path, ns=(real.stat().st_atime_ns, real.stat().st_mtime_ns))
        return self._give_to_user(mask)

    def _blank(self) -> Path:
        return self._give_to_user(self._stage.folder())

    def _snapshot(self, source: Path) -> Path:
        copy = self._stage.folder()
        copy_into(source, copy)
        return self._give_to_user(copy)

    def _give_to_user(self, folder: Path) -> Path:
        if self._user.uid != os.geteuid():
            for path in (folder, *folder.rglob("*")):
                os.lchown(path, self._user.uid, self._user.gid)
        return folder

    def _system_files(self, network: bool, blank_home: Path) -> dict[Path, Path]:
        made = {} if network else {Path("/etc/hosts"): _HOSTS % os.fsencode(os.uname().nodename)}
        files = {}
        if self._mirrors:
            files = {path: path.resolve() for path in toolchains.system_files(network)}
            made |= {p: secrets.scrubbed(p.read_bytes()) for p in toolchains.settings_files()}
        folder = self._stage.folder()
        for path, content in made.items():
            if path.is_relative_to(self._home):  # in the layer, where tools can rewrite it
                _write(blank_home / path.relative_to(self._home), content)
            else:
                files[path] = _write(folder / path.name, content)
        return files

    def _environment(self, network: bool) -> dict[str, str]:
        mirrored = toolchains.variables(network) if self._mirrors else {}
        environment = {
            name: os.fsdecode(secrets.without_logins(os.fsencode(value)))
            for name, value in mirrored.items()
        }
        environment |= {"HOME": str(self._home), "TMPDIR": "/tmp"}
        asked = self._profile.env
        for name in asked:
            if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
                raise Unavailable(f"\"{name}\" in the sandbox's `env` is not a variable's name")
        if isinstance(asked, dict):
            return environment | asked
        return environment | {name: os.environ[name] for name in asked if name in os.environ}


def submounts(folder: Path) -> list[Path]:
    try:
        table = Path("/proc/self/mounts").read_bytes()
    except OSError:
        return []
    escaped = (line.split(b" ")[1] for line in table.splitlines())
    points = (re.sub(rb"\\(\d{3})", lambda code: bytes([int(code[1], 8)]), p) for p in escaped)
    prefix = os.fsencode(folder) + b"/"
    return [Path(os.fsdecode(point)) for point in points if point.startswith(prefix)]


def _host_home() -> Path:
    home = Path(os.path.expanduser("~"))  # "/" or "~" for a user who has none
    return home if home.is_absolute() and home.name else _SPARE_HOME


def _limits(profile: Profile) -> Limits:
    memory, disk, output = map(parse_size, (profile.memory, profile.disk, profile.output))
    if min(memory, profile.processes, disk, output) <= 0:  # to Docker and tmpfs, 0 is "no limit"
        raise Unavailable("a sandbox's memory, processes, disk and output must be above zero")
    return Limits(memory, profile.processes, disk, output)


def _within(folder: Path, files: dict[Path, bytes]) -> secrets.Replacements:
    return {p.relative_to(folder): text for p, text in files.items() if p.is_relative_to(folder)}


def _mount_path(written: str, root: Path) -> Path:
    path = Path(os.path.normpath(root / os.path.expanduser(written)))
    if not os.path.exists(path):
        raise Unavailable(f"{written}, in the sandbox's `mounts`, is not on this machine")
    return path


def _outermost(folders: Iterable[Path], root: Path, blanks: Iterable[Path]) -> list[Path]:
    """Those of the folders that no other, nor the project, shows already."""
    shows = dict.fromkeys(blanks, False) | {root: True}
    shows |= {Path(name): True for name in toolchains.TOP_LEVEL if os.path.islink(name)}
    kept = []
    for folder in sorted(folders):
        if not next((shows[path] for path in (folder, *folder.parents) if path in shows), False):
            shows[folder] = True
            kept.append(folder)
    return kept


def _make_mount_points(layers: dict[Path, Layer], files: dict[Path, Path], stage: Stage) -> None:
    """Left to the back end, they would belong to root, and count as writes."""
    for target in (*layers, *files):
        outer = next((layers[path] for path in target.parents if path in layers), None)
        if outer and outer.source.is_relative_to(stage.path):
            point = outer.source / target.relative_to(outer.target)
            if os.path.lexists(point):
                continue
            if target in layers:
                point.mkdir(parents=True)
            else:
                _write(point, b"")


def _write(path: Path, content: bytes) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    path.chmod(0o644)
    return path
