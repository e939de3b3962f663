"""The tasks of a Rakefile, as far as they can be known without running it."""

import re
from collections.abc import Iterator

from retest.language.shell import Word
from retest.repo.tasks.catalogues import Catalogue
from retest.repo.tools import KNOWN

_DEFINITION = re.compile(
    r"^([ \t]*+)(namespace|(?:multi)?task|[\w:]+Task\.new)\b(?! *=)[ (]*+"
    r"""(?::([\w?!]+)|:?["']([\w:.-]+)["']|(\w+):)?""",
    re.M,
)
_REQUIRED = re.compile(r"^[ \t]*+require(_relative)?\b(.*)", re.M)
_LOADING = re.compile(
    r"^[ \t]*+(?:load|import|rule)\b|\b(?:(?:load|install)_tasks|define_task|Tasks?\.install)\b"
    r"|\bBundler\.require|(?:[{;|]|\bdo)[ \t]*+(?:task|load|import|require)[ (]",
    re.M,
)
# A library that defines tasks as it is loaded nearly always says so in its path.
_OF_TASKS = re.compile(r"task|rake|\b(?:hoe|appraisal|application|environment)\b", re.I)


def read_tasks(found: Catalogue, path: str) -> None:
    code = found.code_of(path)
    namespaces: list[tuple[int, str]] = []  # each with its indentation
    for indent, definer, *spellings in _DEFINITION.findall(code):
        namespaces = [each for each in namespaces if each[0] < len(indent)]
        if not (name := "".join(spellings)) and not definer.endswith(".new"):
            found.incomplete = f"{path} computes some of its tasks"
        elif definer == "namespace":
            namespaces.append((len(indent), name))
        elif name:
            found.names.add(":".join([*(space for _, space in namespaces), name]))
    # Rake loads any other file only if one of these tells it to.
    if not path.endswith(".rake") or f"/{found.folder}".endswith("/rakelib"):
        found.plugins.update(_loaded_by(code))


def _loaded_by(code: str) -> Iterator[str]:
    yield from _LOADING.findall(code)
    for relative, required in _REQUIRED.findall(code):
        if _may_define_tasks(required, is_own=bool(relative)):
            yield required


def _may_define_tasks(required: str, *, is_own: bool) -> bool:
    library = required.strip(" \r\"'()")
    is_computed = not is_own and not re.fullmatch(r"[\w./-]+", library)
    is_known = library in KNOWN.parts.rake_libraries
    return not is_known and bool(is_computed or _OF_TASKS.search(library))


def names_in(operand: Word) -> Iterator[tuple[str, str]]:
    if "=" not in (name := operand.value.partition("[")[0]):
        yield "rake task", name
