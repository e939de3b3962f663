"""A note's text as the model sees and edits it, however a person saved the file."""

import re
from contextlib import suppress
from itertools import islice

from retest.hosts.memory.requests import echo
from retest.model.errors import RetestError
from retest.system.text import decode, encoding_of, with_line_feeds

_AROUND = 2  # lines on each side of a change
_MOST_PLACES = 50


class Text:
    """Its encoding, byte-order mark and line ends outlast an edit."""

    def __init__(self, data: bytes = b"") -> None:
        self._encoding = encoding_of(data)
        whole = data.decode(self._encoding, errors="replace")
        self._mark = "\ufeff" if whole.startswith("\ufeff") else ""
        self._line_end = "\r\n" if whole.count("\r\n") > whole.count("\n") / 2 else "\n"
        self.text = decode(data)

    def saved(self, text: str) -> bytes:
        if "\0" in text:
            raise RetestError("A note is text, and can't hold a NUL character.")
        whole = self._mark + text.replace("\n", self._line_end)
        for encoding in (self._encoding, "utf-8"):
            with suppress(UnicodeError):
                return whole.encode(encoding)
        raise RetestError("The text is not valid Unicode: it has half of a surrogate pair.")

    def shown(self, view_range: list[int] | None) -> str:
        if not view_range:
            return _numbered(self.text)
        last = self.text.count("\n") + 1
        match view_range:
            case [start, end] if start <= last and (end == -1 or end >= max(start, 1)):
                return _numbered(self.text, start, None if end == -1 else end)
        form = f"It should be [first, last] within [1, {last}], or [first, -1]."
        raise RetestError(f"Invalid `view_range` parameter: {echo(str(view_range))}. {form}")

    def replaced(self, old: str, new: str, path: str) -> tuple[str, str]:
        """The new text, and its lines around the change."""
        old, new, text = with_line_feeds(old), with_line_feeds(new), self.text
        if old not in text:
            cause = f"old_str `{echo(old)}` did not appear verbatim in {path}."
            raise RetestError(f"No replacement was performed, {cause}")
        places = islice(re.finditer(f"(?={re.escape(old)})", text), _MOST_PLACES)
        lines = [text.count("\n", 0, place.start()) + 1 for place in places]
        if len(lines) > 1:
            raise RetestError(
                f"No replacement was performed. Multiple occurrences of old_str `{echo(old)}` "
                f"in lines: {', '.join(map(str, lines))}. Please ensure it is unique"
            )
        edited = text.replace(old, new)
        return edited, _numbered(edited, lines[0] - _AROUND, lines[0] + _AROUND)

    def inserted(self, after: int, new: str) -> str:
        lines = self.text.removesuffix("\n").split("\n") if self.text else []
        if not 0 <= after <= len(lines):
            form = f"It should be within the range [0, {len(lines)}]."
            raise RetestError(f"Invalid `insert_line` parameter: {after}. {form}")
        lines.insert(after, with_line_feeds(new).rstrip("\n"))
        return "".join(f"{line}\n" for line in lines)


def _numbered(text: str, first: int = 1, last: int | None = None) -> str:
    lines = islice(enumerate(text.split("\n"), 1), max(first, 1) - 1, last)
    return "\n".join(f"{number:6}\t{line}" for number, line in lines)
