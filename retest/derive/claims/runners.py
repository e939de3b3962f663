"""How each task runner is called: which words name a script or target, and from where."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from retest.derive.claims import catalogues
from retest.derive.claims.catalogues import Catalogue
from retest.derive.claims.makefiles import read_makefile
from retest.derive.claims.passages import Mention
from retest.derive.claims.shell import Command


@dataclass(frozen=True)
class Runner:
    kind: str
    noun: str
    files: tuple[str, ...]
    read: Callable[[Catalogue, str], None]


PACKAGE = Runner("script", "script", ("package.json",), catalogues.read_package)
MAKE = Runner("target", "target", ("Makefile", "makefile", "GNUmakefile"), read_makefile)
JUST = Runner(
    "target", "recipe", ("justfile", "Justfile", ".justfile", "JUSTFILE"), catalogues.read_justfile
)
TASK = Runner("target", "task", catalogues.TASKFILES, catalogues.read_taskfile)
MISE = Runner("target", "task", ("mise.toml", ".mise.toml"), catalogues.read_mise)


@dataclass
class Call:
    runner: Runner
    names: list[Mention] = field(default_factory=list)
    folder: str | None = None
    workspace: str | None = None  # a package's name or folder; "*" for any of them
    or_program: bool = False  # with no such script, it would run a dependency's program


@dataclass(frozen=True)
class _Flags:
    """The flags that matter; each is a pattern."""

    folder: str = ""
    workspace: str = ""
    any_workspace: str = ""
    valued: str = ""
    hopeless: str = ""  # with one of these, the words are not names that we can look up


_ALL = "-r|--recursive|--workspaces|-ws"
_PROGRAMS = {
    "npm": (
        PACKAGE,
        _Flags("--prefix|-C", "-w|--workspace", _ALL, "--loglevel", "--if-present|-g"),
    ),
    "pnpm": (PACKAGE, _Flags("-C|--dir", "-F|--filter", _ALL, "--reporter", "--if-present|-g")),
    "yarn": (PACKAGE, _Flags("--cwd")),
    "bun": (PACKAGE, _Flags("--cwd", "-F|--filter", _ALL, "--env-file|--preload", "-e|-p")),
    "make": (MAKE, _Flags("-C|--directory", valued="-[IoW]", hopeless="-f.*|--(?:make)?file")),
    "just": (JUST, _Flags(hopeless="-.*")),
    "task": (TASK, _Flags("-d|--dir", valued="-[oC]", hopeless="-[tg]|--taskfile|--global")),
    "mise": (MISE, _Flags("-C|--cd", valued="-[Ejot]|--env|--jobs|--output|--tool")),
}
_BUILT_IN = re.compile(
    r"access|add|approve-builds|audit|autoclean|bin|cache|catalog|ci|completions|config|constraints"
    r"|create|dedupe|deploy|dlx|doctor|env|exec|explain|fetch|global|help|i|import|info|init"
    r"|install|it|licenses|link|list|ll|ln|login|logout|ls|node|npm|outdated|owner|pack|patch[\w-]*"
    r"|peers|plugin|pm|prune|publish|rb|rebuild|remove|repl|rm|root|search|self-update|server|set"
    r"|setup|stage|store|tag|un|uninstall|unlink|unplug|up|update|upgrade[\w-]*|versions?|view"
    r"|whoami|why|workspaces?|x"
)
_NAME = re.compile(r"\w[\w:.+-]*(?<![:.])")
_STAND_IN = re.compile(
    r"foo|bar|xx+|[A-Z_]+|(?:my|your|some)[-_].*|.*[-_]name|target|script|command|task|recipe"
)
_ENGLISH = re.compile(r"an?|the|it|this|that|sure|to|of|for|is|and|or|use|one|changes")


def call_in(command: Command) -> Call | None:
    if command.program not in _PROGRAMS:
        return None
    runner, flags = _PROGRAMS[command.program]
    call = Call(runner)
    words = iter(command.words[1:])
    for word in words:
        flag, assigned, value = word.text.partition("=")
        if word.text == "--" or word.text.lstrip("12").startswith(">"):
            break
        if not flag.startswith("-"):
            call.names += [] if assigned or flag.isdigit() else [word]
        elif re.fullmatch(flags.hopeless, flag):
            if not call.names or runner is not JUST:
                return None
        elif re.fullmatch(flags.any_workspace, flag):
            call.workspace = call.workspace or "*"
        elif re.fullmatch(f"{flags.folder}|{flags.workspace}|{flags.valued}", flag):
            value = (value or next(words, word).text).strip("\"'")
            call.folder = value if re.fullmatch(flags.folder, flag) else call.folder
            call.workspace = value if re.fullmatch(flags.workspace, flag) else call.workspace
    names = _without_subcommand(command.program, call)
    if any(_ENGLISH.fullmatch(name.text) for name in names):
        return None
    call.names = [n for n in names if _NAME.fullmatch(n.text) and not _STAND_IN.fullmatch(n.text)]
    return call


def _without_subcommand(program: str, call: Call) -> list[Mention]:
    words = call.names
    if call.runner in (MAKE, TASK):
        return words
    if call.runner is JUST:
        return words[:1]
    if program == "yarn" and len(words) > 2 and words[0].text == "workspace":
        call.workspace, words = words[1].text, words[2:]
    first = words[0].text if words else ""
    if call.runner is MISE:
        return words[1:2] if first in ("run", "r") else []
    if first in ("run", "run-script"):
        call.or_program = program in ("yarn", "bun")
        return words[1:2]
    if program == "npm":
        return words[:1] if first in ("test", "start") else []
    call.or_program = True
    built_in = _BUILT_IN.fullmatch(first) or (program == "bun" and first in ("test", "build"))
    return [] if built_in else words[:1]
