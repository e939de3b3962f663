"""The words with which programs blame their surroundings."""

import re
from typing import NamedTuple

from retest.language.exit_status import DO_NO_WORK
from retest.language.shell import scripts_in

_NOT_FOUND = "needs a command that was not found"
# How a program that starts others says that one is not there. Each captures its name.
_NEVER_STARTED = "|".join(
    f"^{line}"
    for line in (
        r"\S+: (?:line )?\d+: (?:exec: )?(\S+): (?:command )?not found$",
        r"\S*\bsh: 0: (?:cannot|Can't) open ([^:\n]+)(?:: No such file.*)?$",
        r"(?:\S*/)?(?:(?:ba)?sh|g?make(?:\[\d+\])?|env|xargs): (\S+): No such file or directory$",
        r"\S+: (?:failed to (?:run command|execute)|cannot run) (\S+): No such file or directory$",
        r"\w+: '(\S+)' is not a (?:git|docker) command",
        r"error: no such (?:sub)?command: `(\S+)`",
        r"\S*python[\d.]*: No module named ([\w.]+)$",
        r"\S*python[\d.]*: Error while finding module specification for '(\S+)' \(ModuleNotFound",
        r"\S*python[\d.]*: can't open file '(.+)': \[Errno 2\]",
        r"Error: Cannot find module '(/.+)'\n +at ",  # one that a script requires has a stack next
        r"\S*ruby: No such file or directory -- (.+) \(LoadError\)",
        r"Can't open perl script \"(.+)\": No such file",
    )
)

_ROOT = r"(?:the |an? )?['\"]?(?:root\b(?! (?:dir|folder|of|path|module|package))|super-?user|sudo)"
_AS_ROOT = rf"\b(?:run|ran|running|executed?|start(?:ed)?|used?)\b.{{0,40}}\b(?:as|with) {_ROOT}"
_REFUSAL = r"(?:\bcan(?: ?not|'t)|\b(?:must|should|may|do|will) ?n[o']t|\bwon't|\bnever|\brefus\w+)"
_NETWORK = r"\b(?:network(?:ing)?|internet)(?: (?:access|connectivity|connections?|requests?))?"

# What each means. With `True`, the words may also be a file's that the command only shows.
_SIGNS = (
    (
        _NOT_FOUND,
        r"^\S*(?:sh|make|env|pyenv)\S*: .{0,200}not found$|^g?make\S*: \*\*\* .* Error 127$"
        r"|^(?:/usr/bin/)?(?:env|xargs|timeout): .{0,200}: No such file or directory$"
        rf"|^error: Failed to spawn: |{_NEVER_STARTED}",
        True,
    ),
    (
        "needs the network",
        "Temporary failure in name resolution|Name or service not known|[Nn]etwork is unreachable"
        "|Could(?:n't| not) resolve host|[Ff]ailed to lookup address|EAI_AGAIN|ENOTFOUND"
        "|ENETUNREACH|no such host|UnknownHostException|dial tcp: lookup",
        True,
    ),
    (
        "wrote to a place that is read-only in the sandbox",
        "Read-only file system",
        False,
    ),
    (
        "renamed a folder, which the sandbox's overlay may not allow",
        "Invalid cross-device link",
        False,
    ),
    (
        "ran out of memory, processes or disk",
        "No space left on device|Cannot allocate memory|^MemoryError|[Oo]ut of memory"
        "|[Cc]an(?:not|'t) fork|fork: (?:retry: )?Resource temporarily unavailable",
        False,
    ),
)
# These are everyday words, so they count only where a line says them in earnest.
_REFUSALS = (
    (
        "needs the network",
        rf"{_NETWORK} (?:is |was |are |has been )?(?:currently )?"
        r"(?:disabled|turned off|blocked|unavailable|not (?:available|allowed|permitted))"
        r"|\bno (?:network|internet) (?:access|connect)|--offline was specified|GOPROXY=off"
        r"|\b(?:cannot|can't|unable to|not available|no cached).{0,200} offline mode|ENOTCACHED",
    ),
    (
        "refuses to run as root",
        rf"{_REFUSAL}.{{0,20}}{_AS_ROOT}"
        rf"|(?:{_AS_ROOT}|\broot\W? execution).{{0,60}}"
        r"(?:(?:not|no longer) (?:supported|allowed|permitted)|unsupported|forbidden|disallowed)"
        r"|\b(?:run|start)\b.{0,30} as an? (?:non-root|unprivileged) user|\bmust not be root\b",
    ),
)
_NAMES_A_TEST = r"(?:not )?ok \d|# Subtest: |[✔✓]|[✕✖\u00d7] .*\d ?ms\)?$|● .* \u203a "
_NOT_IN_EARNEST = re.compile(rf"^\W*(?i:warn)|\bassert\b|^\s*(?:[Ee]xpected|{_NAMES_A_TEST})")
_SHOW_FILES = {"cat", "grep", "egrep", "fgrep", "rg", "head", "tail", "sed", "awk", "diff", "jq"}
_ONLY_HANDLE_TEXT = {
    *_SHOW_FILES,
    *DO_NO_WORK,
    *["cd", "test", "[", "sort", "uniq", "wc", "cut", "tr", "tee", "ls"],
}


class Sign(NamedTuple):
    meaning: str
    line: str


def first_in(output: str, command: str) -> Sign | None:
    if not output:
        return None
    for meaning, pattern, may_be_quoted in _SIGNS:
        found = re.search(pattern, output, re.MULTILINE)
        if found and not (may_be_quoted and _only_shows_files(command)):
            return Sign(meaning, _line_of(found))
    for meaning, pattern in _REFUSALS:
        lines = map(_line_of, re.finditer(pattern, output, re.IGNORECASE))
        line = next((line for line in lines if not _NOT_IN_EARNEST.search(line)), None)
        if line and not _only_shows_files(command):
            return Sign(meaning, line)
    return None


def never_started(output: str, command: str) -> dict[str, Sign]:
    """By name, each program, subcommand or script that is plainly said not to be there."""
    found = {
        "".join(each.groups("")).strip("'\u2018\u2019"): Sign(_NOT_FOUND, _line_of(each))
        for each in re.finditer(_NEVER_STARTED, output, re.MULTILINE)
    }
    return {} if found and _only_shows_files(command) else found


def _line_of(found: re.Match[str]) -> str:
    before, after = found.string[: found.start()], found.string[found.start() :]
    return before.rpartition("\n")[2] + after.partition("\n")[0]


def _only_shows_files(command: str) -> bool:
    """Then whatever it prints is some file's words, and not its own."""
    programs = set()
    for each in (each for script in scripts_in(command) for each in script.commands):
        words = [word.value for word in each.words[:2]]
        if not each.inner_script:
            programs.add("grep" if words in (["git", "grep"], ["git", "log"]) else each.program)
    return programs <= _ONLY_HANDLE_TEXT and bool(programs & _SHOW_FILES)
