"""The projects and tasks of an sbt build, as far as they can be known without running it."""

import re
from collections.abc import Iterator

from retest.language.shell import Word
from retest.repo.tasks.catalogues import Catalogue

# Any value may be a project, since a build often makes them with a function of its own.
_VALUE = re.compile(r"\bval +`?([\w-]+)")
_GIVEN_ID = re.compile(r"""(?:\b(?:Cross)?Project|\.withId)\(\s*(?:id *= *)?(?:"([\w.-]+)")?""")
_PLUGIN = re.compile(r'\baddSbtPlugin\(\s*"[^"]*"\s*%+\s*"([^"]*)')
_TASK = re.compile(
    r"\bval +(\w+)[^=\n]*=\s*(?:task|input)Key\b"
    r"""|\b(?:(?:Task|Input)Key\[[^"\n]*\]|addCommandAlias|Command\.\w+)\(\s*"([\w-]+)\""""
)


def read_projects(found: Catalogue, path: str) -> None:
    code = found.code_of(path)
    ids = _GIVEN_ID.findall(code)
    found.names.update(_VALUE.findall(code), filter(None, ids))
    if not all(ids):
        found.incomplete = f"{path} computes the names of some projects"


def read_tasks(found: Catalogue, path: str) -> None:
    code = found.code_of(path)
    found.names.update("".join(names) for names in _TASK.findall(code))
    found.plugins.update(["sbt", *_PLUGIN.findall(code)])


def is_built_from(called: str, declared: str) -> bool:
    """A cross-built `core` gives `coreJVM` and `coreJS2_13`."""
    return re.fullmatch(rf"{re.escape(declared)}(?:[A-Z\d]\w*)?", called) is not None


def names_in(operand: Word) -> Iterator[tuple[str, str]]:
    """An operand is a line for sbt's own shell, such as `clean; ~core/Test/testOnly *Spec`."""
    for command in filter(None, map(str.split, operand.value.split(";"))):
        *scopes, task = command[0].lstrip("~+").split("/")
        if task == "project":
            yield from (("sbt project", name) for name in command[1:2])
            continue
        if scopes and scopes[0][:1].islower():  # a configuration has a capital
            yield "sbt project", scopes[0]
        yield "sbt task", task
