"""The names that a package.json, justfile, Taskfile or mise set-up defines.

The files are only read. Asking the tool itself would run the project's code.
"""

import posixpath
import re
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any

from retest.model.errors import CannotTell
from retest.repo.code.commentary import without_comments
from retest.repo.paths import Paths, joined
from retest.repo.settings_files import read_settings, strings_at, table_at

MOST_FILES = 200  # which also ends includes that go round


@dataclass
class Catalogue:
    paths: Paths
    folder: str
    files: list[str] = field(default_factory=list)
    names: set[str] = field(default_factory=set)
    patterns: set[str] = field(default_factory=set)
    incomplete: str | None = None  # why there may be more names than these
    plugins: set[str] = field(default_factory=set)  # what it loads that may define more
    code: str = ""  # what `code_of` has read

    def add(self, *names: str) -> None:
        for name in names:
            (self.patterns if "*" in name else self.names).add(name)

    def defines(self, name: str) -> bool:
        return name in self.names or any(fnmatchcase(name, each) for each in self.patterns)

    def text_of(self, path: str) -> str:
        self.files.append(path)
        text = self.paths.read(path) if len(self.files) <= MOST_FILES else None
        if text is None:
            self.incomplete = f"{path} can't be read here"
        return text or ""

    def code_of(self, path: str) -> str:
        self.code = without_comments(path, self.text_of(path))
        return self.code

    def settings_of(self, path: str) -> dict[str, Any]:
        self.files.append(path)
        try:
            if len(self.files) > MOST_FILES:
                raise CannotTell(f"{self.files[0]} includes more than {MOST_FILES} files")
            return table_at(read_settings(self.paths.tree, path))
        except CannotTell as trouble:
            self.incomplete = str(trouble)
            return {}


def read_package(found: Catalogue, path: str) -> None:
    found.names.update(table_at(found.settings_of(path), "scripts"))


_JUST_RECIPE = re.compile(r"^(?:alias +([\w-]+) *:=|@?([A-Za-z_][\w-]*+)[^:\n]*+:(?!=))", re.M)
_JUST_MODULE = re.compile(r"^mod\?? +([\w-]+)", re.M)
_JUST_IMPORT = re.compile(r"""^import\?? +["']([^"'\n]+)""", re.M)


def read_justfile(found: Catalogue, path: str) -> None:
    text = found.text_of(path).replace("\\\n", " ")
    found.names.update(alias or recipe for alias, recipe in _JUST_RECIPE.findall(text))
    for module in _JUST_MODULE.findall(text):
        found.add(module, f"{module}::*")
    for name in _JUST_IMPORT.findall(text):
        if (file := joined(posixpath.dirname(path), name)) not in found.files:
            read_justfile(found, file)


TASKFILES = tuple(
    f"{stem}{dist}.{extension}"
    for dist in ("", ".dist")
    for stem in ("Taskfile", "taskfile")
    for extension in ("yml", "yaml")
)


def read_taskfile(found: Catalogue, path: str, prefixes: tuple[str, ...] = ("",)) -> None:
    content = found.settings_of(path)
    for name, task in table_at(content, "tasks").items():
        for prefix in prefixes:
            found.add(*(prefix + each for each in (name, *strings_at(task, "aliases"))))
            if name == "default":
                found.add(prefix.rstrip(":"))
    for name, include in table_at(content, "includes").items():
        options = {"taskfile": include} if isinstance(include, str) else table_at(include)
        spaces = (name, *strings_at(options, "aliases"))
        inner = tuple(f"{prefix}{space}:" for prefix in prefixes for space in spaces)[:MOST_FILES]
        place = joined(posixpath.dirname(path), "".join(strings_at(options, "taskfile")))
        file = next(filter(found.paths.has, (joined(place, each) for each in TASKFILES)), place)
        read_taskfile(found, file, prefixes if options.get("flatten") else inner)


_MISE_SETTINGS = ("{,.,.config/}mise{,.*}.toml", "{,.,.config/}mise/{config*,conf.d/*}.toml")
_MISE_FOLDERS = ("mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks", ".config/mise/tasks")
_MISE_ALIASES = re.compile(r"^(?:#|//) ?\[?MISE\]? +alias(?:es)? *=(.*)", re.M | re.I)


def read_mise(found: Catalogue, folder: str) -> None:
    paths = found.paths
    sources = list(_MISE_FOLDERS)
    for path in (path for each in _MISE_SETTINGS for path in paths.matches(joined(folder, each))):
        content = found.settings_of(path)
        _add_mise_tasks(found, table_at(content, "tasks"))
        for name in strings_at(content.get("task_config"), "includes"):
            sources.append(name)
            if not paths.has(joined(folder, name)):
                found.incomplete = f"{path} includes {name}, which can't be read here"
    for source in filter(paths.has, dict.fromkeys(joined(folder, name) for name in sources)):
        found.files.append(source)
        for path in paths.matches(source if source.endswith(".toml") else f"{source}/**"):
            if path.endswith(".toml"):
                _add_mise_tasks(found, found.settings_of(path))
            elif not paths.is_folder(path):
                name = path.removeprefix(f"{source}/").removesuffix("/_default").replace("/", ":")
                aliases = " ".join(_MISE_ALIASES.findall(paths.read(path) or ""))
                found.add(name, posixpath.splitext(name)[0], *re.findall(r"[\w:.-]+", aliases))


def _add_mise_tasks(found: Catalogue, tasks: dict[str, Any]) -> None:
    for name, task in tasks.items():
        found.add(name, *strings_at(task, "alias"))
