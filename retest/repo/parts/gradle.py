"""The projects and tasks of a Gradle build, as far as they can be known without running it."""

import posixpath
import re
from collections.abc import Iterator

from retest.language.shell import Word
from retest.repo.tasks.catalogues import Catalogue

_STRING = r"""["']([\w:./-]+)["']"""
_INCLUDE = re.compile(rf"\binclude(?:Flat|Build)?\b[\s(]*+((?:{_STRING}[\s,]*+)*+)(\+?)")
# Besides an `include` of something other than plain strings, these add or rename projects.
_COMPUTED = re.compile(r"(?<!rootProject)\.name *=|\bsetName\b|\bapply\b *[({]? *(?:from|plugin)")
_PLUGIN = re.compile(r"""\b(?:id|alias)\b[ (]*["']?([\w.-]+)""")
_APPLIED = re.compile(r"""\bapply\b[ (]*(?:plugin|from)[ :=]+["']([^"'\n]+)""")
_ADDS_NO_PROJECT = re.compile(r"org\.gradle\.|com\.gradle\.|com\.android\.|org\.jetbrains\.kotlin")
_TASK = re.compile(
    rf"\b(?:tasks\.(?:register|create)|task)(?:<[\w.]+>)?[ (]+{_STRING}"
    r"|^[ \t]*task[ (]+(\w+)|\bval (\w+)(?:: [\w<>.]+)? by (?:tasks\.)?(?:registering|creating)",
    re.M,
)


def read_projects(found: Catalogue, path: str) -> None:
    code = found.code_of(path)
    found.names.add("buildSrc")
    for include in _INCLUDE.finditer(code):
        for written in re.findall(_STRING, include[1]):
            parts = posixpath.basename(written).strip(":").split(":")
            found.names.update(":".join(parts[: n + 1]) for n in range(len(parts)))
            if include[0].startswith("includeBuild"):
                found.names.add(f"{parts[0]}:*")
        if not include[1] or include[3]:
            found.incomplete = f"{path} computes some of its projects"
    if _COMPUTED.search(code) or not all(map(_ADDS_NO_PROJECT.match, _PLUGIN.findall(code))):
        found.incomplete = f"{path} may add or rename projects as it runs"


def read_tasks(found: Catalogue, path: str) -> None:
    code = found.code_of(path)
    found.names.update("".join(names) for names in _TASK.findall(code))
    found.plugins.update(["gradle", *_PLUGIN.findall(code), *_APPLIED.findall(code)])


def abbreviates(called: str, declared: str) -> bool:
    """Gradle takes the start of each word of a name: `:mAL` for `:my-awesome-library`."""
    if declared.endswith(":*"):  # an included build, with projects of its own
        return called.startswith(declared[:-1])
    pattern = ":".join(map(_any_name_shortened_to, called.split(":")))
    return re.fullmatch(pattern, declared, re.IGNORECASE) is not None


def _any_name_shortened_to(step: str) -> str:
    first, *rest = map(re.escape, re.split(r"(?<=.)(?=[A-Z-])", step))
    return first + "".join(f"(?>[^:]*?{word})" for word in rest) + "[^:]*"


def names_in(operand: Word) -> Iterator[tuple[str, str]]:
    project, _, task = operand.value.rpartition(":")
    if project := project.strip(":"):
        yield "gradle project", project
    yield "gradle task", task
