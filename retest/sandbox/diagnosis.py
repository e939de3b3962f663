"""Telling a command that failed for itself from one that its surroundings failed."""

import re

from retest.model.output import masked
from retest.model.units import format_duration
from retest.sandbox.protocol import Cap, Ran

_SEARCHED = 50_000  # characters at the end of the output
_NOT_FOUND = re.compile(r"^\S*(?:sh|make|env|pyenv)\S*: .{0,200}not found$", re.MULTILINE)
_NO_NETWORK = re.compile(
    "Temporary failure in name resolution|Name or service not known|Network is unreachable"
    "|Could(?:n't| not) resolve host|[Ff]ailed to lookup address|EAI_AGAIN|ENOTFOUND|ENETUNREACH"
    "|network is unreachable|no such host|UnknownHostException|dial tcp: lookup"
)
_EXHAUSTED = re.compile(
    "No space left on device|Cannot allocate memory|^MemoryError|[Oo]ut of memory"
    "|[Cc]an(?:not|'t) fork|fork: (?:retry: )?Resource temporarily unavailable",
    re.MULTILINE,
)


def stopped(ran: Ran) -> str | None:
    """How the sandbox cut a command short, if it did."""
    if ran.hit is Cap.TIME:
        return f"timed out after {format_duration(ran.seconds)}; raise `timeout` if it needs longer"
    if ran.hit:
        return f"ran into the sandbox's cap on {ran.hit}"
    return "was stopped" if ran.exit_code is None else None


def mishap(ran: Ran) -> str | None:
    """Why a failure says nothing about the rule, if it shows a sign of that."""
    output = ran.output[-_SEARCHED:]
    if ran.exit_code == 127 or _NOT_FOUND.search(output):
        return f"needs a command that was not found{last_words(ran)}"
    if ran.exit_code == 126:
        return f"could not be run{last_words(ran)}"
    if ran.exit_code in (137, -9):
        return "was killed, perhaps for want of memory"
    if found := _NO_NETWORK.search(output):
        return f'needs the network ("{found[0]}")'
    if "Read-only file system" in output:
        return f"wrote to a place that is read-only in the sandbox{last_words(ran)}"
    if "Invalid cross-device link" in output:
        return f"renamed a folder, which the sandbox's overlay may not allow{last_words(ran)}"
    if found := _EXHAUSTED.search(output):
        return f'ran out of memory, processes or disk ("{found[0]}")'
    return None


def failure(ran: Ran) -> str:
    return stopped(ran) or mishap(ran) or f"exits {ran.exit_code}{last_words(ran)}"


def last_words(ran: Ran) -> str:
    lines = masked(ran.output[-2000:]).strip().splitlines()
    return f' ("{lines[-1].strip()[:160]}")' if lines else ""


def quoted(command: str) -> str:
    line = " ".join(masked(command).split())
    return f"`{line}`" if len(line) <= 70 else f"`{line[:69]}…`"
