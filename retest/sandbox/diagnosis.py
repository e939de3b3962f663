"""Telling a command that ended for its own reasons from one that its surroundings failed."""

import re
from collections.abc import Collection
from itertools import pairwise

from msgspec.structs import replace

from retest.language.exit_status import hides_failure
from retest.language.fallbacks import does_without
from retest.language.shell import Command, read_script, scripts_in
from retest.model.excerpts import abridged, telling_lines
from retest.model.output import masked
from retest.model.units import format_duration
from retest.sandbox import signs
from retest.sandbox.protocol import OWN_SHELL, Cap, Ran
from retest.sandbox.tripwires import TRIPPED
from retest.system.patterns import is_printed

_SEARCHED = 50_000  # characters at the end of the output
_QUOTED_LINES = 3
_LONGEST_LINE = 160

_COMPLAINT = re.compile(rf"{OWN_SHELL}: (?:-c: )?(?:(?:line )?\d+: )?(?:(?:eval|exec): )?(.*)")
_MISSING = re.compile(r"([^:]*): (?:(?:command )?not found|never ran)|\.: (?:\S+ open )?([^:]*).*")
_DENIED = ": Permission denied"
_UNREADABLE = re.compile(
    r"(?i)syntax error|bad substitution|unexpected (?:operator|EOF)|^set: .*(?:illegal|invalid) opt"
)
_ASKS_IF_MISSING = re.compile(r"(?i)not\W.{0,3}found|permission denied|(?:cannot|can't) open")
_ASKS_IF_UNREADABLE = re.compile(r"(?i)yntax|substitution|unexpected|illegal")
_MAY_HIDE_A_FAILURE = re.compile(r"[|!]|sh\s")
_TESTS_IF_MISSING = re.compile(
    r"(?s)2>&1.*(?:not found|No module named|not a git command|No such file)|\$\?.*\b127\b"
)


def examined(ran: Ran, command: str, secrets: tuple[str, ...]) -> Ran:
    """With what its own shell complained of, and its output as a plain `sh` would have left it."""
    if OWN_SHELL not in ran.output:
        return replace(ran, command=command, secrets=secrets)
    complaints = tuple(dict.fromkeys(_COMPLAINT.findall(ran.output)))
    output = TRIPPED.sub("", ran.output).replace(OWN_SHELL, "/bin/sh")
    return replace(ran, command=command, secrets=secrets, complaints=complaints, output=output)


def stopped(ran: Ran) -> str | None:
    """How the sandbox cut a command short, if it did."""
    if ran.hit is Cap.TIME:
        return f"timed out after {format_duration(ran.seconds)}; raise `timeout` if it needs longer"
    if ran.hit:
        return f"ran into the sandbox's cap on {ran.hit}"
    return "was stopped" if ran.exit_code is None else None


def spoilt(ran: Ran, expected: str | None = None) -> str | None:
    """Why its exit code means nothing, even if that is 0. `expected` is a `saying` or a `harm`."""
    passed_aloud = ran.exit_code == 0 and ran.output
    further_in = signs.never_started(ran.output[-_SEARCHED:], ran.command) if passed_aloud else {}
    may_hide_one = passed_aloud and _MAY_HIDE_A_FAILURE.search(ran.command)
    if not (ran.complaints or further_in or may_hide_one):
        return None
    missing = {*further_in, *(_not_started(each, ran.command) or "" for each in ran.complaints)}
    printed = expected if expected and is_printed(expected, ran.output) else ""
    for complaint in ran.complaints:
        if name := _not_started(complaint, ran.command):
            if not _may_be_missing(name, ran, printed, missing):
                how = "could not be run" if complaint.endswith(_DENIED) else "was not found"
                return f"needs `{_fit(name, ran)}`, which {how}"
        elif _UNREADABLE.search(complaint) and not _ASKS_IF_UNREADABLE.search(printed):
            remedy = "if it is written for bash, run it with `bash -c`"
            return f'is not a script that `sh` can read ("{_fit(complaint, ran)}"); {remedy}'
    for name, sign in further_in.items():
        if not (printed or sign.line in ran.command or _may_be_missing(name, ran, "", missing)):
            return _told(sign, ran)
    return None if printed or missing else _hidden_mishap(ran)


def mishap(ran: Ran) -> str | None:
    """Why a failure says nothing about the rule, if it shows a sign of that."""
    if ran.exit_code == 127:
        return f"needs a command that was not found{last_words(ran)}"
    if ran.exit_code == 126:
        return f"could not be run{last_words(ran)}"
    if ran.exit_code in (137, -9):
        return "was killed, perhaps for want of memory"
    return _told(signs.first_in(ran.output[-_SEARCHED:], ran.command), ran)


def failure(ran: Ran) -> str:
    return stopped(ran) or spoilt(ran) or mishap(ran) or f"exits {ran.exit_code}{last_words(ran)}"


def last_words(ran: Ran) -> str:
    """The lines of output that say what went wrong, or else the last."""
    lines = masked(ran.output[-_SEARCHED:], ran.secrets).strip().splitlines()
    chosen = [lines[place] for place in telling_lines(lines, _QUOTED_LINES)] or lines[-1:]
    return " ({})".format(", ".join(f'"{_fit(line, ran)}"' for line in chosen)) if chosen else ""


def quoted(command: str, beside: str = "") -> str:
    """If it is too long, the part is kept in which it differs from `beside`."""
    return f"`{abridged(masked(command), beside and masked(beside))}`"


def _not_started(complaint: str, command: str) -> str | None:
    """The program, or the file after `.`, that the shell says it could not start."""
    if missing := _MISSING.fullmatch(complaint):
        return missing[1] or missing[2]
    programs = (each.program for each in read_script(command).commands)
    return next((name for name in programs if complaint == name + _DENIED), None)


def _may_be_missing(name: str, ran: Ran, printed: str, missing: Collection[str]) -> bool:
    """Whether the check asks about just that, or gets its answer another way."""
    if _ASKS_IF_MISSING.search(printed) or _TESTS_IF_MISSING.search(ran.command):
        return True
    if printed and any(
        isinstance(first, Command) and first.program == name and joint == "||"
        for first, joint in pairwise(read_script(ran.command).outline)
    ):
        return True
    return ran.exit_code == 0 and does_without(ran.command, name, missing)


def _hidden_mishap(ran: Ran) -> str | None:
    """One that a `!` or a pipeline has turned into a success."""
    sign = signs.first_in(ran.output[-_SEARCHED:], ran.command)
    if not sign or sign.line in ran.command:
        return None
    scripts = list(scripts_in(ran.command))
    is_of_an_inner_shell = any(
        f" {command.program}: " in sign.line for each in scripts[1:] for command in each.commands
    )
    return _told(sign, ran) if is_of_an_inner_shell or hides_failure(ran.command) else None


def _told(sign: signs.Sign | None, ran: Ran) -> str | None:
    return f'{sign.meaning} ("{_fit(sign.line, ran)}")' if sign else None


def _fit(line: str, ran: Ran) -> str:
    line = " ".join(masked(line, ran.secrets).split())
    return line if len(line) <= _LONGEST_LINE else f"{line[:100]}…{line[101 - _LONGEST_LINE :]}"
