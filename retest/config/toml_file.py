"""A TOML file that knows the line of each key, and survives a syntax error in one table."""

import re
import tomllib
from collections import Counter
from functools import cached_property
from typing import Any

from retest.model.config import Problem
from retest.model.tables import Invalid, Keys

MOST_SYNTAX_ERRORS = 20

_PART = r"""(?:[\w-]+|"[^"\n]*"|'[^'\n]*')"""
_KEY = rf"{_PART}(?:\s*\.\s*{_PART})*"
_HEADER = re.compile(rf"\s*\[\[?\s*({_KEY})\s*(?:\]\]?\s*(?:#.*)?)?$")
_ASSIGNMENT = re.compile(rf"\s*({_KEY})\s*=")
_POSITION = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)")
_CONFLICT_MARKER = re.compile(r"([<|=>])\1{6}")
_REMEDIES = {
    "Unescaped": "write a pattern in 'single quotes', where \\ needs no escape",
    "Invalid value": 'put text in straight quotes, like "this"',
    "Cannot declare": "give each table its own name",
    "Cannot overwrite": "set each key once",
    "Invalid initial character": "keep an inline table on one line, with no comma at its end",
}


class TomlFile:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.lines = text.split("\n")
        self.problems: list[Problem] = []
        self.unreadable: dict[Keys, Problem] = {}  # tables left out, by their first two keys
        self.tables = self._parse()

    def problem(self, fault: Invalid) -> Problem:
        return Problem(self.path, self._line_of(fault.keys), fault.cause, fault.suggestion)

    def scraps(self, table: Keys) -> dict[str, Any]:
        """The keys of an unreadable table whose lines do parse."""
        found: dict[str, Any] = {}
        for line, header in zip(self.lines, self._headers, strict=True):
            try:
                found |= tomllib.loads(line) if header == table and "=" in line else {}
            except (ValueError, RecursionError):
                continue
        return found

    def _parse(self) -> dict[str, Any]:
        lines = self.lines
        while len(self.problems) < MOST_SYNTAX_ERRORS:
            try:
                return tomllib.loads("\n".join(lines))
            except RecursionError:
                number = self._most_nested(lines)
                problem = Problem(self.path, number, "its values are nested too deeply")
            except ValueError as error:
                number, problem = self._syntax_error(str(error), lines)
            broken = self._headers[number - 1][:2]
            self.problems.append(problem)
            self.unreadable[broken] = problem
            pairs = zip(lines, self._headers, strict=True)
            lines = ["" if header[:2] == broken else line for line, header in pairs]
        return {}

    def _most_nested(self, lines: list[str]) -> int:
        """The line with the most brackets, in the table with the most."""
        counts = [line.count("[") + line.count("{") for line in lines]
        totals = Counter[Keys]()
        for header, count in zip(self._headers, counts, strict=True):
            totals[header] += count
        return 1 + max(range(len(lines)), key=lambda n: (totals[self._headers[n]], counts[n]))

    def _syntax_error(self, message: str, lines: list[str]) -> tuple[int, Problem]:
        position = _POSITION.search(message)
        number = int(position[1]) if position and position[1] else len(lines)
        if _CONFLICT_MARKER.match(lines[number - 1]):
            return number, Problem.conflict(self.path, number)
        # An unclosed list or string is only noticed in the next table, or at the end.
        if "Cannot declare" not in message and "table declaration" not in message:
            while number > 1 and _is_blank_or_header(lines[number - 1]):
                number -= 1
        remedies = (remedy for cue, remedy in _REMEDIES.items() if cue in message)
        suggestion = next(remedies, "check the quotes and brackets on this line")
        cause = f"not valid TOML: {_POSITION.sub('', message)}"
        return number, Problem(self.path, number, cause, suggestion)

    @cached_property
    def _headers(self) -> list[Keys]:
        """The table that each line is in."""
        headers: list[Keys] = []
        for line in self.lines:
            found = _HEADER.match(line)
            headers.append(_split(found[1]) if found else headers[-1] if headers else ())
        return headers

    @cached_property
    def _first_lines(self) -> dict[Keys, int]:
        numbers: dict[Keys, int] = {}
        for number, (line, header) in enumerate(zip(self.lines, self._headers, strict=True), 1):
            assigned = _ASSIGNMENT.match(line)
            keys = header + (_split(assigned[1]) if assigned else ())
            for size in range(1, len(keys) + 1):
                numbers.setdefault(keys[:size], number)
        return numbers

    def _line_of(self, keys: Keys) -> int | None:
        for size in range(len(keys), 0, -1):
            if (start := self._first_lines.get(keys[:size])) is None:
                continue
            # The key may be in an inline table, further down a list.
            inner = re.compile(rf"\b{re.escape(keys[-1])}\b\s*=")
            for number in range(start, len(self.lines) + 1):
                if size == len(keys) or self._headers[number - 1] != self._headers[start - 1]:
                    break
                if inner.search(self.lines[number - 1]):
                    return number
            return start
        return None


def _split(key: str) -> Keys:
    return tuple(part.strip("\"'") for part in re.findall(_PART, key))


def _is_blank_or_header(line: str) -> bool:
    return not line.strip() or bool(_HEADER.match(line))
