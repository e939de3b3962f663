"""Editing JSON as text, so that its comments and its layout stay as they are."""

import json
import re
from typing import Any, NamedTuple

from retest.repo.settings_files import json_without_comments

Keys = tuple[str | int, ...]

_GAP = re.compile(r"[\s,:]*")
_INDENT = re.compile(r"[ \t]*")


class _Member(NamedTuple):
    start: int  # of its key, if it has one
    value_start: int
    end: int


class JsonText:
    """Raises ValueError for what is not JSON, comments apart, or has a key twice."""

    def __init__(self, text: str) -> None:
        self._line_end = "\r\n" if "\r\n" in text else "\n"
        if not json_without_comments(text).strip():
            text = f"{text.rstrip()}{self._line_end}{{}}{self._line_end}".lstrip()
        self._take(text)
        indent = re.search(r'^([ \t]+)"', self._bare, re.MULTILINE)
        self._step = indent[1] if indent else "  "

    @property
    def has_comments(self) -> bool:
        return self._bare != self.text

    def replace(self, keys: Keys, value: object) -> None:
        member = self._member(keys)
        self._splice(member.value_start, member.end, json.dumps(value))

    def add(self, keys: Keys, value: object, name: str | None = None) -> None:
        """At the end of the list that is at `keys`, or with a name, of the table."""
        holder = self._member(keys)
        last = next(reversed(self._members(holder).values()), None)
        label = "" if name is None else f"{json.dumps(name)}: "
        if last and "\n" not in self._bare[holder.value_start : last.start]:
            self._splice(last.end, last.end, f", {label}{json.dumps(value)}")
            return
        outer = self._indent_at(holder.value_start)
        indent = self._indent_at(last.start) if last else outer + self._step
        lines = f"\n{label}{json.dumps(value, indent=self._step)}".replace("\n", f"\n{indent}")
        end = len(self.text[: holder.end - 1].rstrip())  # after any comment on the last member
        if "\n" not in self.text[end : holder.end] and not last:
            lines += f"\n{outer}"
        lines = lines.replace("\n", self._line_end)
        if last:
            self._splice(last.end, end, f",{self.text[last.end : end]}{lines}")
        else:
            self._splice(end, end, lines)

    def remove(self, keys: Keys) -> None:
        """Comments inside it stay."""
        holder = self._member(keys[:-1])
        members = self._members(holder)
        member, last = members[keys[-1]], next(reversed(members.values()))
        start, end = member.start, member.end
        if member != last:
            end = self._bare.index(",", end) + 1
            end += len(self.text[end:]) - len(self.text[end:].lstrip())
        elif len(members) > 1:
            start = self._bare.rindex(",", 0, start)
        else:
            start, end = holder.value_start + 1, holder.end - 1
        self._splice(start, end, self._comments_in(start, end))

    def _comments_in(self, start: int, end: int) -> str:
        """Each on its own line as before, with a line's end after it."""
        pairs = zip(self.text[start:end], self._bare[start:end], strict=True)
        only = "".join(char if bare.isspace() else "\0" for char, bare in pairs)
        kept = self._line_end.join(
            line.rstrip() for line in only.replace("\0", "").split("\n") if line.strip()
        )
        if not kept or re.match(r"[ \t\r]*\n", self.text[end:]):
            return kept
        return kept + self._line_end + self._indent_at(end)

    def _member(self, keys: Keys) -> _Member:
        start = self._after_gap(0)
        member = _Member(start, start, len(self._bare.rstrip()))
        for key in keys:
            member = self._members(member)[key]
        return member

    def _members(self, holder: _Member) -> dict[str | int, _Member]:
        members: dict[str | int, _Member] = {}
        read, end = json.JSONDecoder().raw_decode, holder.value_start + 1
        while (start := self._after_gap(end)) < holder.end - 1:
            is_table = self._bare[holder.value_start] == "{"
            key, end = read(self._bare, start) if is_table else (len(members), start)
            value_start = self._after_gap(end)
            end = read(self._bare, value_start)[1]
            members[key] = _Member(start, value_start, end)
        return members

    def _after_gap(self, position: int) -> int:
        return next(_GAP.finditer(self._bare, position)).end()

    def _indent_at(self, position: int) -> str:
        return next(_INDENT.finditer(self.text, self.text.rfind("\n", 0, position) + 1))[0]

    def _splice(self, start: int, end: int, text: str) -> None:
        self._take(self.text[:start] + text + self.text[end:])

    def _take(self, text: str) -> None:
        self.text, self._bare = text, json_without_comments(text)
        self.data: Any = json.loads(self._bare, object_pairs_hook=_without_repeats)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f'it has the key "{key}" twice, and one would be lost')
        table[key] = value
    return table
