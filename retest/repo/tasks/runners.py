"""How each task runner is called: which words name a script or target, and from where."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from retest.language.shell import Command, Word
from retest.repo.tasks import catalogues
from retest.repo.tasks.catalogues import Catalogue
from retest.repo.tasks.makefiles import read_makefile
from retest.repo.tools import KNOWN


@dataclass(frozen=True)
class TaskRunner:
    command: str  # what comes before a task's name
    kind: str  # of a finding about one
    noun: str
    files: tuple[str, ...]
    read: Callable[[Catalogue, str], None]


PACKAGE = TaskRunner("npm run", "script", "script", ("package.json",), catalogues.read_package)
MAKE = TaskRunner(
    "make", "target", "target", ("Makefile", "makefile", "GNUmakefile"), read_makefile
)
JUST = TaskRunner(
    "just",
    "target",
    "recipe",
    ("justfile", "Justfile", ".justfile", "JUSTFILE"),
    catalogues.read_justfile,
)
TASK = TaskRunner("task", "target", "task", catalogues.TASKFILES, catalogues.read_taskfile)
MISE = TaskRunner("mise run", "target", "task", ("mise.toml", ".mise.toml"), catalogues.read_mise)
RUNNERS = (MAKE, JUST, TASK, MISE, PACKAGE)
TASK_FILES = (*(name for runner in RUNNERS for name in runner.files), "*.mk", "*.just")


@dataclass
class TaskCall:
    runner: TaskRunner
    names: list[Word] = field(default_factory=list)
    folder: str | None = None
    workspace: str | None = None  # a package's name or folder; "*" for any of them
    may_hand_on: bool = False  # that flag follows the script's name, and may be the script's own
    or_program: bool = False  # with no such script, it would run a dependency's program


PROGRAMS = KNOWN.task_programs
_BY_COMMAND = {runner.command: runner for runner in RUNNERS}
_BUILT_IN = re.compile("|".join(KNOWN.commands.not_scripts))


def call_in(command: Command) -> TaskCall | None:
    if command.program not in PROGRAMS:
        return None
    flags = PROGRAMS[command.program]
    runner = _BY_COMMAND[flags.runner]
    call = TaskCall(runner)
    words = iter(command.words[1:])
    for word in words:
        flag, assigned, value = word.value.partition("=")
        if word.value == "--":
            break
        if not flag.startswith("-"):
            call.names += [] if assigned or flag.isdigit() else [word]
        elif re.fullmatch(flags.hopeless, flag):
            if not call.names or runner is not JUST:
                return None
        elif re.fullmatch(flags.any_workspace, flag):
            call.workspace = call.workspace or "*"
        elif re.fullmatch(f"{flags.folder}|{flags.workspace}|{flags.valued}", flag):
            value = value or next(words, word).value
            call.folder = value if re.fullmatch(flags.folder, flag) else call.folder
            if re.fullmatch(flags.workspace, flag):
                is_late = any(name.value != "run" for name in call.names)
                call.workspace, call.may_hand_on = value, is_late and command.program != "npm"
    call.names = _without_subcommand(command.program, call)
    return call


def _without_subcommand(program: str, call: TaskCall) -> list[Word]:
    words = call.names
    if call.runner in (MAKE, TASK):
        return words
    if call.runner is JUST:
        return words[:1]
    if program == "yarn" and len(words) > 2 and words[0].value == "workspace":
        call.workspace, words = words[1].value, words[2:]
    first = words[0].value if words else ""
    if call.runner is MISE:
        return words[1:2] if first in ("run", "r") else []
    if first in ("run", "run-script"):
        call.or_program = program in ("yarn", "bun")
        return words[1:2]
    if program == "npm":
        return words[:1] if first in ("test", "start") else []
    call.or_program = True
    built_in = _BUILT_IN.fullmatch(first) or first in PROGRAMS[program].built_in
    return [] if built_in else words[:1]
