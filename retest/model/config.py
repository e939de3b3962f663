"""The tables of `retest.toml`, other than its directives."""

from msgspec import Struct

from retest.model.check import Service
from retest.model.directive import Directive
from retest.model.tables import Table

SHARED_FILE = "retest.toml"
LOCAL_FILE = "retest.local.toml"
SETTING_RANGES = {"epsilon": (0, 1), "confidence": (0, 100)}


def is_entry_file(name: str | None) -> bool:
    """As opposed to a note with a check in its header. A memory folder's have absolute names."""
    return (name or "").rpartition("/")[2] in (SHARED_FILE, LOCAL_FILE)


class Settings(Table, frozen=True, kw_only=True):
    """`[retest]`. A scheduling setting that is None comes from the policy's preset."""

    policy: str = "ucb"
    epsilon: float | None = None
    confidence: float | None = None
    max_wait: str | None = None
    budget: str | None = None
    sources: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    sandbox: str = "host"


class Profile(Table, frozen=True, kw_only=True):
    """`[sandbox.NAME]`. With no image or Dockerfile it mirrors this machine's toolchain."""

    image: str | None = None
    dockerfile: str | None = None  # from the project's root; absolute for a bundled one
    env: dict[str, str] | tuple[str, ...] = ()  # values to set, or names to pass from the host
    mounts: tuple[str, ...] = ()  # host paths, seen at the same place; writes are thrown away
    network: bool = False
    memory: str = "4g"
    processes: int = 1024
    disk: str = "2g"
    output: str = "16m"


class Silence(Table, frozen=True, kw_only=True):
    """`[[audit.silence]]`."""

    claim: str
    reason: str
    path: str | None = None


class AuditSettings(Table, frozen=True, kw_only=True):
    """`[audit]`."""

    index_line: int = 150  # characters
    resolve_credential: str | None = None  # a command; the id is its "$1"
    silence: tuple[Silence, ...] = ()


class Problem(Struct, frozen=True):
    """Input that could not be used. Everything around it still is."""

    path: str
    line: int | None
    cause: str
    suggestion: str | None = None

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}" if self.line else self.path
        return f"{place}: {self.cause}" + (f"; {self.suggestion}" if self.suggestion else "")

    @classmethod
    def conflict(cls, path: str, line: int) -> "Problem":
        return cls(path, line, "this is a merge conflict's marker", "finish the merge")


class Entry(Struct, frozen=True):
    """`[directive.ID]` or `[claim.ID]`, before its text is looked up in the file that it names."""

    directive: Directive
    source: str | None = None


class Config(Struct, frozen=True, kw_only=True):
    settings: Settings = Settings()
    audit: AuditSettings = AuditSettings()
    sandboxes: dict[str, Profile | None] = {}  # None for one whose table has a fault
    services: dict[str, Service | None] = {}  # likewise
    entries: tuple[Entry, ...] = ()
    problems: tuple[Problem, ...] = ()
