"""Facts about each language's projects, from ecosystems.toml."""

import posixpath
import tomllib
from pathlib import Path

import msgspec


class Ecosystem(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    sources: tuple[str, ...] = ()
    manifests: tuple[str, ...] = ()
    managers: dict[str, tuple[str, ...]] = {}
    locks: tuple[str, ...] = ()
    pins: tuple[str, ...] = ()

    @property
    def lock_files(self) -> tuple[str, ...]:
        return *(name for names in self.managers.values() for name in names), *self.locks


_TABLES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
ECOSYSTEMS = msgspec.convert(_TABLES, dict[str, Ecosystem])
SOURCE_ENDINGS = tuple(ending for each in ECOSYSTEMS.values() for ending in each.sources)
MANIFESTS = tuple(name for each in ECOSYSTEMS.values() for name in each.manifests)
LOCK_FILES = tuple(name for each in ECOSYSTEMS.values() for name in each.lock_files)
PINS = tuple(name for each in ECOSYSTEMS.values() for name in each.pins)


def is_lock_file(path: str) -> bool:
    return path.endswith(".lock") or posixpath.basename(path) in LOCK_FILES
