"""The here-documents that the grammar can't read: two on a line, or one before a `;` or a `&`."""

import re
from collections import defaultdict
from typing import NamedTuple

_OPENING = re.compile(r"""(?<!<)<<-? ?(?P<quote>["']?)(?P<escape>\\?)(?P<name>[\w-]++)(?P=quote)""")
# The grammar may misread these with no error: a name that touches an operator, and two on a line.
MISREAD = re.compile(r"(?<!<)<<(?!<)(?:-? ?[\w-]++[;&|<>]|[^<\n]*+<<(?!<))")


class Body(NamedTuple):
    start: int
    end: int
    is_expanded: bool


def without_documents(source: str) -> tuple[str, dict[int, Body]]:
    """Each `<<NAME` becomes `<_____` and its body blank. A body goes by where its `_` start."""
    lines = source.split("\n")
    starts, closings = [0], defaultdict(list)
    for line in lines:
        starts.append(starts[-1] + len(line) + 1)
    for number in reversed(range(len(lines))):
        closings[lines[number].strip()].append(number)

    bodies, taken = {}, -1
    for number, line in enumerate(lines):
        if number <= taken:
            continue
        taken, marked = number, list(line)
        for opening in _OPENING.finditer(line):
            ahead = closings[opening["name"]]
            while ahead and ahead[-1] <= taken:
                ahead.pop()
            if ahead:
                first, taken = taken + 1, ahead[-1]
                is_expanded = not (opening["quote"] or opening["escape"])
                name = starts[number] + opening.start() + 1
                bodies[name] = Body(starts[first], starts[taken], is_expanded)
                marked[opening.start() + 1 : opening.end()] = "_" * (len(opening[0]) - 1)
                lines[first : taken + 1] = (" " * len(each) for each in lines[first : taken + 1])
        lines[number] = "".join(marked)
    return "\n".join(lines), bodies
