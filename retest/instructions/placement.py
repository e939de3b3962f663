"""Finding where some lines once stood, in a file that may have been edited since."""

import hashlib
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from retest.model.decision import Cut

CONTEXT = 24  # lines remembered on each side
_BLANK = "-"


@lru_cache(maxsize=2**16)
def mark(line: str) -> str:
    """A short hash of a line. It is stored, so it must never change."""
    words = line.strip().encode(errors="replace")
    return hashlib.sha256(words).hexdigest()[:6] if words else _BLANK


def surroundings(above: Sequence[str], below: Sequence[str]) -> tuple[str, str]:
    return " ".join(map(mark, above[-CONTEXT:])), " ".join(map(mark, below[:CONTEXT]))


def likeness(lines: Sequence[str], cut: Cut) -> float:
    """The share of the cut's surroundings that these lines hold."""
    wanted = {*cut.above.split(), *cut.below.split()} - {_BLANK}
    return len(wanted.intersection(map(mark, lines))) / max(len(wanted), 1)


def nearby(cuts: Sequence[Cut], lines: Sequence[str], start: int, end: int) -> list[Cut]:
    """The cuts that once stood near these lines, in their order. No more than a context holds."""
    own = set(map(mark, lines[start:end])) - {_BLANK}
    beside = set(map(mark, lines[max(start - 2, 0) : end + 2])) - {_BLANK}  # in case they are new
    ranked = []
    for index, cut in enumerate(cuts):
        around = {*cut.above.split(), *cut.below.split()}
        if around & beside:
            ranked.append((len(around & own), index))
    return [cuts[index] for index in sorted(index for _, index in sorted(ranked)[-2 * CONTEXT :])]


def place(lines: Sequence[str], cut: Cut) -> int:
    """How many of the lines should come before the cut: it keeps to its nearest neighbour left."""
    marks = list(map(mark, lines))
    above, below = cut.above.split()[-CONTEXT:], cut.below.split()[:CONTEXT]
    old, gap, was = above + below, len(above), cut.line - 1
    if old and gap <= was and marks[was - gap : was + len(below)] == old:
        return was

    pairs = _still_there(old, marks)
    last, start = max(((i + 1, j + 1) for i, j in pairs if i < gap), default=(0, 0))
    first, end = min(((i, j) for i, j in pairs if i >= gap), default=(len(old), len(marks)))
    window, lost_above, lost_below = marks[start:end], old[last:gap], old[gap:first]
    if not pairs and set(marks) - {_BLANK}:
        return len(lines)
    if first < len(old) and (not start or len(lost_below) < len(lost_above)):
        position = end - _stand_ins(lost_below[::-1], window[::-1])
    else:
        position = start + _stand_ins(lost_above, window)
    return _out_of_the_way(lines, position, end, cut.text) if window else position


def _still_there(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """The old and the new index of each line that survives. Blank lines would match anywhere."""
    filled = [[n for n, each in enumerate(marks) if each != _BLANK] for marks in (old, new)]
    matcher = SequenceMatcher(
        None, [old[n] for n in filled[0]], [new[n] for n in filled[1]], autojunk=len(new) > 5000
    )
    return [
        (filled[0][i + n], filled[1][j + n])
        for i, j, size in matcher.get_matching_blocks()
        for n in range(size)
    ]


def _stand_ins(lost: Sequence[str], window: Sequence[str]) -> int:
    """How many lines at the start of the window are the lost ones, blank or reworded."""
    count = 0
    for each in lost:
        count += count < len(window) and (each == _BLANK) == (window[count] == _BLANK)
    return count


def _out_of_the_way(lines: Sequence[str], position: int, end: int, text: str) -> int:
    """Moves past new lines that belong to the item above, or to a code block that is open."""
    fenced = sum(map(_is_fence, lines[:position])) % 2
    while position < end and (fenced or _indent(lines[position]) > _indent(text)):
        fenced ^= _is_fence(lines[position])
        position += 1
    return position


def _is_fence(line: str) -> bool:
    return line.lstrip("> \t").startswith(("```", "~~~"))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t")) if line.strip() else 0
