"""Facts about the tools that projects use, from tools.toml."""

import tomllib
from pathlib import Path

import msgspec

Words = tuple[str, ...]


class _Facts(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Tool(_Facts, frozen=True):
    """A linter, formatter, test runner or the like, which a project has to set up."""

    jobs: frozenset[str] = frozenset()  # tools that share one are rivals
    package: str | None = None  # if that is not its name
    traces: Words = ()  # other words that show it to be there, or to be wrapped by another
    is_a_word: bool = False  # its name has an everyday meaning too


class Automation(_Facts, frozen=True):
    """A bot or a hook."""

    cue: str
    files: Words  # globs, any of which sets it up
    traces: Words = ()  # words that show it to be set up some other way


class Style(_Facts, frozen=True):
    """Something that a setting decides, such as the length of a line."""

    settings: Words
    cue: str | None = None
    vague_cue: str | None = None  # its words may mean something else, unless a setting once agreed
    defaults: dict[str, Words] = {}  # a value, and the tools that need no setting for it
    meanings: dict[str, str] = {}  # the plain word for what a setting or a rule says
    spellings: dict[str, str] = {}  # how a setting spells a plain word


class Runtime(_Facts, frozen=True):
    """Each file comes with a pattern for what stands before the version."""

    manifests: dict[str, str]  # that give the supported range; the first is the usual one
    version_files: dict[str, str] = {}
    also_called: Words = ()
    by_major: bool = False  # one number names a series, as in "Node 20"


class Toolchain(_Facts, frozen=True):
    cue: str  # that finds a statement of its version
    files: dict[str, str]  # a glob for a name, and a pattern for what stands before the version


class TaskProgram(_Facts, frozen=True):
    """A program that runs tasks, and a pattern for each kind of flag that matters."""

    runner: str  # the command of the `TaskRunner` whose tasks it runs
    folder: str = ""
    workspace: str = ""
    any_workspace: str = ""
    valued: str = ""
    hopeless: str = ""  # with one of these, the words are not names that we can look up
    built_in: Words = ()  # commands of its own, beside `not_scripts`


class OtherTaskRunner(_Facts, frozen=True):
    """It also runs built-in commands and inherited tasks, so only history shows a lost one."""

    command: str  # a pattern for what comes before a task's name
    files: Words
    definition: str  # a pattern, with `{}` for the name


class PartPicker(_Facts, frozen=True):
    """A command that picks parts of a build by name."""

    command: str  # a pattern for its first words
    flags: dict[str, str] = {}  # a pattern for a flag, and the kind of part that its value names
    valued: str = ""  # other flags that take a value
    operands: str | None = None  # how its other words name parts, if they do
    hands_on: bool = False  # its first operand starts another command, with flags of its own


class PartFacts(_Facts, frozen=True):
    pickers: tuple[PartPicker, ...]  # the first that fits a command reads it
    provided: dict[str, Words]  # by kind, patterns for what the tool or a usual plugin gives
    rake_libraries: frozenset[str]  # these define no tasks but the provided ones


class Commands(_Facts, frozen=True):
    work_alone: frozenset[str]  # programs that do their job with no arguments
    need_arguments: frozenset[str]  # with none, these print help, wait for input or install
    unfinished: frozenset[str]  # two words that something has to follow
    not_scripts: Words  # patterns for the commands that are built into pnpm, yarn or bun
    never_end: frozenset[str]  # words that start a server, a watcher or a prompt
    download: frozenset[str]  # words that need the network


class ToolingFiles(_Facts, frozen=True):
    version_lists: Words  # names of files that give the versions of many runtimes
    ci: Words  # patterns for the start of a path
    by_place: Words  # the same, for what is tooling because of where it is
    settings: Words  # patterns for a whole name
    building: Words  # the same, for manifests, task files and scripts
    no_witness: Words  # for part of a name: these go on naming a tool long after it has gone


class Known(_Facts, frozen=True):
    tools: dict[str, Tool]
    libraries: dict[str, Words]  # by everyday name: its package, then others that provide it
    python_imports: dict[str, str]  # the module, where that is not the package's name
    changelog_writers: dict[str, dict[str, str]]  # each one's settings files, and a word in each
    services: tuple[Automation, ...]
    styles: tuple[Style, ...]
    runtimes: dict[str, Runtime]
    toolchains: tuple[Toolchain, ...]
    own_version: dict[str, str]  # as a toolchain's files
    task_programs: dict[str, TaskProgram]
    other_task_runners: tuple[OtherTaskRunner, ...]
    parts: PartFacts
    commands: Commands
    files: ToolingFiles

    @property
    def packages(self) -> dict[str, str]:
        """By their everyday names, in lower case."""
        return {name.lower(): packages[0] for name, packages in self.libraries.items()}


_TABLES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
KNOWN = msgspec.convert(_TABLES, Known)


def package_of(tool: str) -> str:
    return KNOWN.tools[tool].package or tool


def rivals_of(tool: str) -> list[str]:
    jobs = KNOWN.tools[tool].jobs
    return sorted(name for name, other in KNOWN.tools.items() if other.jobs & jobs and name != tool)
