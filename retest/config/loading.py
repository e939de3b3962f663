"""Reading `retest.toml`, and `retest.local.toml` over it. A fault costs only its own entry."""

import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from msgspec.structs import replace

from retest.config.entries import faulty_entry, from_project, read_entry
from retest.config.services import read_service
from retest.config.settings import (
    LARGEST_CONFIG,
    ensure_dockerfile,
    ensure_known,
    read_profile,
    read_setting,
)
from retest.config.toml_file import TomlFile
from retest.model.check import Service, Services
from retest.model.config import (
    LOCAL_FILE,
    SHARED_FILE,
    AuditSettings,
    Config,
    Entry,
    Problem,
    Profile,
    Settings,
    Silence,
)
from retest.model.tables import (
    Invalid,
    Keys,
    Table,
    as_table,
    choose_from,
    ensure_filled,
    read_table,
)
from retest.model.units import format_size
from retest.repo.files import WorkTree
from retest.sandbox.profiles import bundled_profiles
from retest.system.text import decode

_SECTIONS = ("retest", "directive", "claim", "sandbox", "service", "audit")

T = TypeVar("T", bound=Table)


def load_config(
    tree: WorkTree, trusted: Callable[[str], bool] = lambda _: False, memory: Path | None = None
) -> Config:
    """`trusted` says whether a file that sandboxes hide may be read.

    The `memory` folder's own two files add to the project's, and change nothing in them.
    """
    refusal = partial(_refusal, tree, trusted)

    def files_in(folder: Path) -> _MergedFiles:
        files = _MergedFiles()
        for name in (str(folder / SHARED_FILE), str(folder / LOCAL_FILE)):
            files.add(name, refusal(name) or _read_text(tree.root, name))
        return files

    merged = files_in(Path())
    settings = merged.key_by_key(Settings, "retest", partial(read_setting, tree.root, refusal))
    audit = merged.key_by_key(AuditSettings, "audit", merged.audit_setting)
    if memory:
        notes = files_in(memory)
        silences = notes.key_by_key(AuditSettings, "audit", notes.audit_setting).silence
        file = str(memory / SHARED_FILE)
        moved = (replace(each, path=from_project(each.path, file)) for each in silences)
        audit = replace(audit, silence=(*audit.silence, *moved))
        merged.adopt(notes)
    sandboxes = merged.sandboxes(partial(ensure_dockerfile, tree.root, refusal))
    known = [*bundled_profiles(), *sandboxes]
    services = merged.services()
    entries = merged.entries(known, services)
    with merged.reporting():
        ensure_known(settings.sandbox, known, ("retest",))
    problems = sorted(merged.problems, key=lambda problem: (problem.path, problem.line or 0))
    return Config(
        settings=settings,
        audit=audit,
        sandboxes=sandboxes,
        services=services,
        entries=entries,
        problems=tuple(problems),
    )


class _MergedFiles:
    def __init__(self) -> None:
        self.files: list[TomlFile] = []
        self.sections: dict[str, dict[str, Any]] = {name: {} for name in _SECTIONS}
        self.problems: list[Problem] = []

    def add(self, name: str, text: str | Problem) -> None:
        if isinstance(text, Problem):
            self.problems.append(text)
            return
        file = TomlFile(name, text)
        self.files.append(file)
        self.problems += file.problems
        for section, tables in file.tables.items():
            with self.reporting():
                if section not in _SECTIONS:
                    suggestion = choose_from(section, _SECTIONS)
                    raise Invalid((section,), f"unknown table or key `{section}`", suggestion)
                known = self.sections[section]
                for key, value in as_table(tables, (section,)).items():
                    known[key] = _overridden(known.get(key), value)

    def adopt(self, other: "_MergedFiles") -> None:
        """Take the entries, sandboxes and services to which these files give no other meaning."""
        taken = {*self.sections["directive"], *self.sections["claim"]}
        for section in ("directive", "claim"):
            for id, table in other.sections[section].items():
                with other.reporting():
                    if id in taken:
                        raise Invalid((section, id), f"the project has {id} too", "rename this one")
                    self.sections[section][id] = table
        for name in other.sections["sandbox"].keys() - {"host", *bundled_profiles()}:
            self.sections["sandbox"].setdefault(name, other.sections["sandbox"][name])
        self.sections["service"] = other.sections["service"] | self.sections["service"]
        self.files[:0] = other.files
        self.problems += other.problems

    def key_by_key(
        self, kind: type[T], section: str, read: Callable[[str, Any], dict[str, Any]]
    ) -> T:
        values: dict[str, Any] = {}
        for key, value in self.sections[section].items():
            with self.reporting():
                values |= read(key, value)
        return kind(**values)

    def audit_setting(self, key: str, value: Any) -> dict[str, Any]:
        if key != "silence":
            return {key: getattr(read_table(AuditSettings, {key: value}, ("audit",)), key)}
        silences = []
        for table in value if isinstance(value, list) else [value]:
            with self.reporting():
                silence = read_table(Silence, table, ("audit", key))
                ensure_filled(silence.reason, ("audit", key, "reason"))
                silences.append(silence)
        return {key: tuple(silences)}

    def sandboxes(self, ensure_usable: Callable[[str, Keys], None]) -> dict[str, Profile | None]:
        names = [*self.sections["sandbox"], *self._unreadable("sandbox")]
        profiles: dict[str, Profile | None] = dict.fromkeys(names)
        for name in self.sections["sandbox"].keys() - self._unreadable("sandbox").keys():
            with self.reporting():
                profile = read_profile(self.sections["sandbox"][name], ("sandbox", name))
                if profile.dockerfile:
                    ensure_usable(profile.dockerfile, ("sandbox", name, "dockerfile"))
                profiles[name] = profile
        return profiles

    def services(self) -> dict[str, Service | None]:
        tables, unreadable = self.sections["service"], self._unreadable("service")
        services: dict[str, Service | None] = dict.fromkeys([*tables, *unreadable])
        for name in tables.keys() - unreadable.keys():
            with self.reporting():
                services[name] = read_service(name, tables[name])
        return services

    def entries(self, sandboxes: list[str], services: Services) -> tuple[Entry, ...]:
        rules = self._entries_in("directive", sandboxes, services)
        claims = self._entries_in("claim", sandboxes, services)
        for id in sorted(claims.keys() & rules.keys()):
            del claims[id]
            with self.reporting():
                raise Invalid(("claim", id), f"a rule has the id {id} too", "rename the claim")
        return (*rules.values(), *claims.values())

    def _entries_in(
        self, section: str, sandboxes: list[str], services: Services
    ) -> dict[str, Entry]:
        entries = {}
        for id, table in self.sections[section].items():
            file = self._file_of((section, id))
            try:
                entries[id] = read_entry(id, table, file.path, section, services)
                ensure_known(entries[id].directive.check.sandbox, sandboxes, (section, id))
            except Invalid as fault:
                self.problems.append(self._file_of(fault.keys).problem(fault))
                entries[id] = faulty_entry(id, table, file.path, str(self.problems[-1]), section)
        for id, file in self._unreadable(section).items():
            at = (section, id)
            scraps = _overridden(self.sections[section].get(id), file.scraps(at))
            entries[id] = faulty_entry(id, scraps, file.path, str(file.unreadable[at]), section)
        return entries

    def _unreadable(self, section: str) -> dict[str, TomlFile]:
        tables = ((keys, file) for file in self.files for keys in file.unreadable)
        return {keys[1]: file for keys, file in tables if len(keys) == 2 and keys[0] == section}

    @contextmanager
    def reporting(self) -> Iterator[None]:
        try:
            yield
        except Invalid as fault:
            self.problems.append(self._file_of(fault.keys).problem(fault))

    def _file_of(self, keys: Keys) -> TomlFile:
        """The file that has the most of this path of keys; of two, the one that wins."""
        return max(reversed(self.files), key=lambda file: _depth(file.tables, keys))


def _refusal(tree: WorkTree, trusted: Callable[[str], bool], name: str) -> Problem | None:
    real, why = str(tree.resolve(name)), tree.why_out_of_reach(name)
    if why is None or trusted(real):
        return None
    subject = name if real.endswith(name) else f"{name} leads to {real}, which"
    return Problem(
        name, None, f"{subject} {why}", f"allow that with `retest trust {shlex.quote(real)}`"
    )


def _read_text(root: Path, name: str) -> str | Problem:
    try:
        file = (root / name).resolve()
        if not file.exists():
            return ""
        if not file.is_file() or file.stat().st_size > LARGEST_CONFIG:
            return Problem(
                name, None, f"it must be a file of at most {format_size(LARGEST_CONFIG)}"
            )
        return decode(file.read_bytes())
    except (OSError, RuntimeError) as error:  # RuntimeError is a loop of symlinks
        return Problem(name, None, f"it can't be read: {error}")


def _overridden(shared: object, local: object) -> object:
    return shared | local if isinstance(shared, dict) and isinstance(local, dict) else local


def _depth(tables: object, keys: Keys) -> int:
    if keys and isinstance(tables, dict) and keys[0] in tables:
        return 1 + _depth(tables[keys[0]], keys[1:])
    return 0
