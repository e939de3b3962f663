"""Each kind of part, with the files that declare it. tools.toml refers to them by their keys."""

import operator
from collections.abc import Callable
from dataclasses import dataclass

from retest.repo.dependencies.reader import normal
from retest.repo.parts import gradle, manifests, rake, sbt
from retest.repo.tasks.catalogues import Catalogue


@dataclass(frozen=True)
class PartKind:
    kind: str  # of a finding about one
    noun: str
    files: tuple[str, ...]  # globs
    read: Callable[[Catalogue, str], None]
    picks: Callable[[str, str], bool] = operator.eq  # a name as called, and one as declared
    is_task: bool = False  # code defines it, and has more ways to do so than we can read
    build_files: tuple[str, ...] = ()  # a folder with one of these is a build of its own


def _normalised(called: str, declared: str) -> bool:
    return normal(called) == normal(declared)


def _with_any_scope(called: str, declared: str) -> bool:
    return f"/{declared}".endswith(f"/{called}")


_CARGO = ("**/Cargo.toml",)
_NODE = ("**/package.json",)
_PYPROJECT = ("**/pyproject.toml",)
_PYTHON = (*_PYPROJECT, "**/setup.cfg", "**/setup.py")
_GRADLE = ("**/*.gradle", "**/*.gradle.kts")
_SETTINGS_FILES = ("settings.gradle", "settings.gradle.kts")
_GRADLE_SETTINGS = tuple(f"**/{name}" for name in _SETTINGS_FILES)
_SBT = ("**/*.sbt", "**/project/*.scala")
_RAKEFILES = ("Rakefile", "rakefile", "Rakefile.rb")
_RAKE = (*(f"**/{name}" for name in _RAKEFILES), "**/*.rake")

PART_KINDS = {
    "crate": PartKind("package", "package", _CARGO, manifests.read_crate),
    "feature": PartKind("option", "feature", _CARGO, manifests.read_features),
    "binary": PartKind("target", "binary", _CARGO, manifests.read_binaries),
    "node package": PartKind("package", "package", _NODE, manifests.read_package, _with_any_scope),
    "npm workspace": PartKind(
        "package", "workspace", _NODE, manifests.read_workspace, _with_any_scope
    ),
    "python package": PartKind(
        "package", "package", _PYPROJECT, manifests.read_project, _normalised
    ),
    "extra": PartKind("option", "extra", _PYTHON, manifests.read_extras, _normalised),
    "group": PartKind("option", "dependency group", _PYPROJECT, manifests.read_groups, _normalised),
    "extra or group": PartKind(
        "option", "extra or group", _PYPROJECT, manifests.read_extras_and_groups, _normalised
    ),
    "gradle project": PartKind(
        "package",
        "project",
        _GRADLE_SETTINGS,
        gradle.read_projects,
        gradle.abbreviates,
        build_files=_SETTINGS_FILES,
    ),
    "gradle task": PartKind("target", "task", _GRADLE, gradle.read_tasks, is_task=True),
    "sbt project": PartKind("package", "project", _SBT, sbt.read_projects, sbt.is_built_from),
    "sbt task": PartKind("target", "task", _SBT, sbt.read_tasks, is_task=True),
    "rake task": PartKind(
        "target", "task", _RAKE, rake.read_tasks, is_task=True, build_files=_RAKEFILES
    ),
}
