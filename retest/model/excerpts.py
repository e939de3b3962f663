"""The part of a long command, or of its output, that is worth a reader's time."""

import re
from itertools import pairwise

_LONGEST_COMMAND = 90
_LONGEST_READ = 300  # characters of a line

_MILD = r"(?i:\w*warning|note|help|info)\b"
_FILE_AND_LINE = r"^\s*[^\s:]+\.[A-Za-z]\w*:\d+:"
_REMARK = rf" (?!{_MILD}|in \S+$)\S"

# What test runners and compilers say of a failure, the most telling first.
_TELLING = (
    re.compile(
        r"^E {3}|^\s*(?:FAILED |--- FAIL|not ok \d|[✖✗●] (?!failing tests))|panicked at "
        r"|^\s*(?:[\w.]*(?:Error|Exception)\b[^:]{0,30}|error(?:\[\w+\])?|fatal|panic): +[^\s|]"
        r"|^\S+:\d+:(?:\d+:)? (?:fatal )?error\b|^assertion\b|^(?:FAIL|ERROR): \w+ \([\w.]+\)"
        rf"|{_FILE_AND_LINE}\d+:{_REMARK}"
    ),
    re.compile(
        r"(?i:\b(?:error|fail(?:ed|ure)?|fatal|cannot|can't|denied|refused|no such)\b)"
        rf"|{_FILE_AND_LINE}{_REMARK}"
    ),
)
# These say only that something above went wrong, or that nothing did.
_EMPTY = re.compile(
    r"^\W*(?:FAIL(?:URES|ED)?|ERRORS?)?\W*$|^g?make(?:\[\d+\])?: \*\*\* \[|(?i:\b0 (?:fail|error))"
    r"|^error: (?:test failed, to rerun|could not compile|aborting due)|^E +\+? *$"
    r"|^FAILED \(\w+=\d|^\s*error: \|-?$"
)
# Two lines that tell it only together.
_PAIR = re.compile(
    r"(?:.*panicked at \S+:|\s*error: \|-?)\n"
    rf"|\s*--- FAIL.*\n{_FILE_AND_LINE}|{_FILE_AND_LINE}.*\n\s*--- FAIL"
    rf"|(?!{_MILD}|error\b)\S.*\n\s*--> \S+:\d+",
    re.MULTILINE,
)


def telling_lines(lines: list[str], most: int) -> list[int]:
    """The places of the first lines that say what went wrong. Empty if none stands out."""
    starts = [line[:_LONGEST_READ] for line in lines]
    pairs = (at for at, pair in enumerate(pairwise(starts)) if _PAIR.match("\n".join(pair)))
    paired = {place for at in pairs for place in (at, at + 1)}
    for pattern in _TELLING:
        found: dict[str, int] = {}
        for place, line in enumerate(starts):
            if (place in paired or pattern.search(line)) and not _EMPTY.search(line):
                found.setdefault(lines[place].strip(), place)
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
