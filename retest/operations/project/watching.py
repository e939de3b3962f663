"""What a rule's condition is likely to depend on. A change there raises its priority, no more."""

import glob
import hashlib
import os
import platform
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import translate
from functools import cache, cached_property

from retest.model.check import Check
from retest.model.config import Config
from retest.model.directive import Directive
from retest.model.errors import CannotTell
from retest.probes import Reach
from retest.repo.ecosystems import LOCK_FILES, PINS
from retest.repo.files import WorkTree

# A script or a make target hides the programs that it runs, so these always count.
RUNTIMES = ("python3", "python", "node", "ruby", "go", "rustc", "java", "cc")
# Files that version managers read to choose a runtime.
VERSION_FILES = (".python-version", ".node-version", ".nvmrc", ".tool-versions", "mise.toml")
# From a folder on PATH to the packages that are installed beside it.
_PACKAGES = (
    "../lib/python3*/site-packages",
    "../lib/python3*/dist-packages",
    "../lib/node_modules",
)
_WORD = re.compile(r"[\w./@+-]+")


class Watcher:
    """Digests of one moment: each file is read, and each program looked up, at most once."""

    def __init__(self, tree: WorkTree, config: Config) -> None:
        self._tree = tree
        self._config = config
        self._file = cache(self._file_digest)
        self._pattern = cache(self._pattern_digest)
        self._named = cache(self._files_named)
        self._program = cache(self._program_stamp)

    def digest(self, directive: Directive) -> str:
        check = directive.check
        words = [word for command in _commands(check) for word in _WORD.findall(command)]
        if directive.watch:
            parts = [self._pattern(pattern, True) for pattern in directive.watch]
        else:
            parts = [self._named((*LOCK_FILES, *PINS)), *self._named_by(check, words)]
        if check.violation or any(p.reach is not Reach.REPOSITORY for p in check.leaves):
            words += (probe.program for probe in check.leaves if probe.program)
            parts += [self._toolchain, *map(self._program, words)]
            sandbox = self._config.sandboxes.get(check.sandbox or self._config.settings.sandbox)
            parts.append(repr(sandbox) if sandbox else "")
        return _hashed(parts)

    def _named_by(self, check: Check, words: Iterable[str]) -> Iterator[str]:
        for probe in check.leaves:
            if probe.files_read:
                yield self._named(probe.files_read)
            elif pattern := probe.path:
                yield self._pattern(pattern, probe.reads_content)
        for word in words:
            if (path := word.removeprefix("./")) in self._tree.files:
                yield self._file(path)

    def _pattern_digest(self, pattern: str, with_content: bool) -> str:
        try:
            paths = self._tree.glob(pattern)
            if not with_content:
                return _hashed(paths)
            if not pattern.endswith("**") and any(path in self._tree.folders for path in paths):
                paths += self._tree.glob(f"{pattern}/**")
        except CannotTell as error:
            return str(error)
        return _hashed(map(self._file, paths))

    def _file_digest(self, path: str) -> str:
        # Content, not the time of writing, which every fresh checkout would change.
        try:
            content = self._tree.read_bytes(path)
        except CannotTell as error:
            return str(error)
        return path if content is None else f"{path} {hashlib.sha256(content).hexdigest()}"

    def _files_named(self, names: tuple[str, ...]) -> str:
        fits = re.compile("|".join(map(translate, names))).match
        paths = sorted(path for path in self._tree.files if fits(path.rpartition("/")[2]))
        return _hashed(map(self._file, paths))

    @cached_property
    def _toolchain(self) -> str:
        packages = {
            name
            for folder in os.get_exec_path()
            for pattern in _PACKAGES
            for found in glob.glob(os.path.join(glob.escape(folder), pattern))
            for name in _names_in(found)
        } - {"__pycache__"}
        runtimes = [*map(self._program, RUNTIMES), *map(self._file, VERSION_FILES)]
        return _hashed([platform.system(), platform.machine(), *runtimes, *sorted(packages)])

    @cached_property
    def _on_path(self) -> dict[str, str]:
        folders = reversed(os.get_exec_path())
        return {name: folder for folder in folders for name in _names_in(folder)}

    def _program_stamp(self, name: str) -> str:
        with suppress(KeyError, OSError):
            status = os.stat(os.path.join(self._on_path[name], name))
            return f"{name} {status.st_size} {status.st_mtime_ns}"
        return ""


def _commands(check: Check) -> Iterator[str]:
    yield from (probe.command for probe in check.leaves if probe.command)
    if experiment := check.violation:
        steps = (experiment.setup, experiment.obey, experiment.violate, experiment.verify)
        yield from filter(None, steps)
    yield from (service.start for service in check.services)


def _names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _hashed(parts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="surrogatepass")).hexdigest()[:16]
