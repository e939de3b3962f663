"""What a merge that is not finished has left in an instruction file."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_SUSPECT = re.compile(r"^[<=>|]{7}", re.MULTILINE)
_MARKER = re.compile(r"(<{7,}|>{7,}|\|{7,}|={7,}(?=\s*$))(?:\s([^<>|]*))?")
_FENCE = re.compile(r" {0,3}(`{3,}(?!.*`)|~{3,})")
_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)]) ")
_BREAK = re.compile(rf"\s*(?:$|#|```|~~~|---)|{_ITEM.pattern}")  # no paragraph runs on into it
_USUAL_SIZE = 7


class _Conflict(NamedTuple):
    """The indexes of its marker lines. For a marker that was left alone, they are all the same."""

    start: int
    base: int  # where our side ends, which is at `middle` unless the common ancestor is shown
    middle: int
    end: int


def without_conflicts(text: str) -> tuple[str, int | None]:
    """The text with blank lines for markers, so that its lines keep their numbers; and the first's.

    Our side is always kept, since its rules are those that have a history here.
    """
    if not _SUSPECT.search(text):
        return text, None
    lines = text.split("\n")
    conflicts = list(_conflicts(lines))
    for conflict in reversed(conflicts):
        _resolve(lines, *conflict)
    return "\n".join(lines), conflicts[0].start + 1 if conflicts else None


def _resolve(lines: list[str], start: int, base: int, middle: int, end: int) -> None:
    ours, theirs = lines[start + 1 : base], lines[middle + 1 : end]
    # Blank lines would split a rule that runs into or out of the conflict, so they go after it.
    stop = end + 1
    while stop < len(lines) and not _BREAK.match(lines[stop]):
        stop += 1
    runs_in = start and lines[start - 1].strip() and ours and not _BREAK.match(ours[0])
    if runs_in or stop > end + 1:
        kept = ours + lines[end + 1 : stop]
        kept = kept if runs_in else ["", *kept]
        lines[start:stop] = kept + [""] * (stop - start - len(kept))
        return
    lines[start] = ""
    lines[base : end + 1] = [""] * (end + 1 - base)
    # A fence that both sides close would turn the rest of the file into code.
    if sum(bool(_FENCE.match(line)) for line in theirs) % 2 == 0:
        known = {line for line in ours if not _FENCE.match(line)}
        lines[middle + 1 : end] = ["" if line in known else line for line in theirs]


def _conflicts(lines: list[str]) -> Iterator[_Conflict]:
    """One that lies wholly in one fence is an example."""
    fences = list(_fences(lines))
    markers = {n: found for n, line in enumerate(lines) if (found := _MARKER.fullmatch(line))}
    whole = list(_whole(markers))
    inside = {index for each in whole for index in range(each.start, each.end + 1)}
    left_over = (
        _Conflict(index, index, index, index)
        for index, marker in markers.items()
        if index not in inside and _is_left_over(marker, lines[index - 1] if index else "")
    )
    for each in sorted([*whole, *left_over]):
        if fences[each.start] is None or fences[each.start] != fences[each.end]:
            yield each


def _whole(markers: dict[int, re.Match[str]]) -> Iterator[_Conflict]:
    """Each run of markers of one size, in git's order."""
    seen: dict[str, int] = {}
    size = 0
    for index, marker in markers.items():
        sign = marker[1][0]
        if sign == "<" and not (seen and len(marker[1]) > size):  # a longer one is nested
            seen, size = {sign: index}, len(marker[1])
        elif seen and len(marker[1]) == size:
            seen.setdefault(sign, index)
            if sign == ">":
                if middle := seen.get("="):
                    yield _Conflict(seen["<"], min(seen.get("|", middle), middle), middle, index)
                seen = {}


def _is_left_over(marker: re.Match[str], above: str) -> bool:
    """With no others, a row of signs may as well be a decoration, or a heading's underline."""
    is_telling = _ITEM.match(above) if marker[1][0] == "=" else marker[2]
    return len(marker[1]) == _USUAL_SIZE and bool(is_telling)


def _fences(lines: list[str]) -> Iterator[int | None]:
    """For each line, the index of the one that opened its fence."""
    opened, opening = None, ""
    for index, line in enumerate(lines):
        if found := _FENCE.match(line):
            if opened is None:
                opened, opening = index, found[1]
            elif line.strip().startswith(opening) and not line[found.end() :].strip():
                opened = None
        yield opened
