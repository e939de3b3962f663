"""The part of a long command, or of its output, that is worth a reader's time."""

import re

_LONGEST_COMMAND = 90

# What test runners and compilers say of a failure, the most telling first.
_TELLING = (
    re.compile(
        r"^E {3}|^\s*(?:FAILED |--- FAIL|not ok \d|[✖✗●] (?!failing tests))|panicked at "
        r"|^\s*(?:[\w.]*(?:Error|Exception)\b[^:]{0,30}|error(?:\[\w+\])?|fatal|panic): +[^\s|]"
        r"|^\S+:\d+:(?:\d+:)? (?:fatal )?error\b|^assertion\b"
    ),
    re.compile(r"(?i)\b(?:error|fail(?:ed|ure)?|fatal|cannot|can't|denied|refused|no such)\b"),
)
# These say only that something above went wrong, or that nothing did.
_EMPTY = re.compile(
    r"^\W*(?:FAIL(?:URES|ED)?|ERRORS?)?\W*$|^g?make(?:\[\d+\])?: \*\*\* \[|(?i:\b0 (?:fail|error))"
    r"|^error: (?:test failed, to rerun|could not compile|aborting due)|^E +\+? *$"
)
_SAYS_IT_NEXT = re.compile(r"panicked at \S+:$|^\s*error: \|-?$")


def telling_lines(lines: list[str], most: int) -> list[int]:
    """The places of the first lines that say what went wrong. Empty if none stands out."""
    for pattern in _TELLING:
        found: dict[str, int] = {}
        for place, line in enumerate(lines):
            goes_on = place and _SAYS_IT_NEXT.search(lines[place - 1][:300])
            if (goes_on or pattern.search(line[:300])) and not _EMPTY.search(line[:300]):
                found.setdefault(line.strip(), place)
        places = list(found.values())
        if places:  # the first is the cause, and the last often names the test
            return places if len(places) <= most else [*places[: most - 1], places[-1]]
    return []


def abridged(command: str, beside: str = "") -> str:
    """On one short line: its start, and then where it parts from `beside`, or else its end."""
    line = _one_line(command)
    if len(line) <= _LONGEST_COMMAND:
        return line
    other = _one_line(beside)
    head = _LONGEST_COMMAND // 3
    last = len(line) - 2 * head
    differences = (at for at, (a, b) in enumerate(zip(line, other, strict=False)) if a != b)
    start = min(next(differences, len(other)) - head // 2, last) if other else last
    if start <= head:
        return line[:_LONGEST_COMMAND] + "…"
    return f"{line[:head]}…{line[start : start + 2 * head]}{'…' if start < last else ''}"


def _one_line(script: str) -> str:
    if "\n" not in script:
        return " ".join(script.split())
    lines = (" ".join(line.split()) for line in script.replace("\\\n", " ").splitlines())
    return " ⏎ ".join(line for line in lines if line and not line.startswith("#"))
