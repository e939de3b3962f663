"""What there is to ask an agent about, in parts that each fit one sitting."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec import Struct

from retest.model.directive import Span
from retest.model.document import Document
from retest.model.errors import RetestError
from retest.model.status import State
from retest.operations.decide.proposals import pending
from retest.operations.project import Project
from retest.operations.project.lines import Line, Lines

# An agent that is given more at once starts to skim.
LINES_IN_A_PART = 25
_CHARACTERS_IN_A_PART = 30_000
_CHARACTERS_IN_A_SECTION = 12_000
_PLACE = re.compile(r"(.+?)(?::(\d{1,9})(?:-(\d{1,9}))?)?", re.DOTALL)
_LAST_LINE = 10**9


class Section(Struct, frozen=True):
    """All the text under one heading, or as much of it as fits."""

    span: Span
    lines: list[Line]
    asked: list[Line]  # the others are there to be read beside them


class Part(Struct, frozen=True):
    sections: list[Section] = []
    reviews: list[State] = []  # these want new wording

    @property
    def asked(self) -> list[Line]:
        return [line for section in self.sections for line in section.asked]


def spans_of(project: Project, places: Sequence[str]) -> list[Span]:
    """Each is FILE, FILE:LINE or FILE:FIRST-LAST. With none, every instruction file."""
    paths = [document.path for document in project.instructions.documents]
    spans = []
    for place in places:
        name, first, last = found.groups() if (found := _PLACE.fullmatch(place)) else ("", 0, 0)
        if (path := project.tree.shown(name)) not in paths:
            remedy = "list it under `sources` in retest.toml; it must be inside the project"
            raise RetestError(f"{path} is not one of the instruction files; {remedy}")
        span = Span(path, int(first or 1), int(last or first or _LAST_LINE))
        length = project.rulebook.documents[path].text.removesuffix("\n").count("\n") + 1
        if not 1 <= span.line <= min(span.end_line, length):
            raise RetestError(f"{place} names no line; those of {path} run from 1 to {length}")
        spans.append(span)
    return spans or [Span(path, 1, _LAST_LINE) for path in paths]


def open_lines(lines: Lines, within: Sequence[Span], *, named: bool) -> list[Line]:
    """The first copy of each. The routine ones are left out, unless the user `named` the places."""
    first: dict[str, Line] = {}
    for line in lines.unsettled():
        if (named or not lines.is_routine(line)) and any(map(line.span.overlaps, within)):
            first.setdefault(line.digest, line)
    return list(first.values())


def under_review(project: Project, within: Sequence[Span]) -> list[State]:
    """Those for which no new wording is waiting yet."""
    proposed = pending(project)
    return [each for each in needing_review(project, within) if each.directive.id not in proposed]


def needing_review(project: Project, within: Sequence[Span]) -> list[State]:
    return [
        state
        for state in project.states()
        if state.awaits_review
        if state.directive.source and any(map(state.directive.source.overlaps, within))
    ]


def in_parts(project: Project, lines: Lines, asked: list[Line], reviews: list[State]) -> list[Part]:
    parts: list[Part] = []
    size = 0
    for section in _sections(project, lines, {line.span for line in asked}):
        size += _size(section.lines)
        count = len(parts[-1].asked) + len(section.asked) if parts else 0
        if not parts or count > LINES_IN_A_PART or size > _CHARACTERS_IN_A_PART:
            parts.append(Part())
            size = _size(section.lines)
        parts[-1].sections.append(section)
    starts = range(0, len(reviews), LINES_IN_A_PART)
    return parts + [Part(reviews=reviews[n : n + LINES_IN_A_PART]) for n in starts]


def _sections(project: Project, lines: Lines, asked: set[Span]) -> Iterator[Section]:
    for (path, _), group in groupby(lines.all, lambda line: (line.span.path, line.block.headings)):
        for run in _runs(list(group), asked):
            if wanted := [line for line in run if line.span in asked]:
                start = _start_of(project.rulebook.documents[path], run[0])
                yield Section(Span(path, start, run[-1].span.end_line), run, wanted)


def _runs(section: list[Line], asked: set[Span]) -> Iterator[list[Line]]:
    run: list[Line] = []
    for line in section:
        count = sum(each.span in asked for each in (*run, line))
        if run and (count > LINES_IN_A_PART or _size([*run, line]) > _CHARACTERS_IN_A_SECTION):
            yield run
            run = []
        run.append(line)
    yield run


def _start_of(document: Document, first: Line) -> int:
    """With the heading, or the header of a table, that stands just above."""
    above = [block.line for block in document.blocks if block.end_line < first.span.line]
    return above[-1] if above else first.span.line


def _size(lines: Sequence[Line]) -> int:
    return sum(len(line.block.text) for line in lines)
