"""The lines of the instruction files, and which of them nobody has yet thought about testing.

A line is what a reader takes for one: a paragraph, a list item, a table row or a block of code.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from msgspec import Struct

from retest.instructions.forms import is_on_demand, scope_of
from retest.instructions.memory import index_summary
from retest.model.directive import Directive, Kind, Span, digest, plain
from retest.model.document import Block, Document, Shape
from retest.operations.project import Project
from retest.store.authored import UNTESTABLE, Authored, LineRemark


class Line(Struct, frozen=True):
    span: Span
    block: Block
    digest: str  # of its words and the folder that they are for; stored, so it must never change


def digest_of(document: Document, block: Block) -> str:
    return digest([scope_of(document.path), plain(block.text)])[:10]


class Lines:
    def __init__(self, project: Project, *, written_only: bool = False) -> None:
        """With `written_only` no check is derived, which is slow and settles no line."""
        self._project = project
        self._written_only = written_only
        self._authored = Authored(project.root)

    @cached_property
    def all(self) -> list[Line]:
        documents = self._project.instructions.documents
        return [line for document in documents for line in self._of(document)]

    def at(self, span: Span) -> list[Line]:
        return [line for line in self.all if line.span.overlaps(span)]

    def directives_at(self, span: Span) -> list[Directive]:
        """The rules and written claims that stand there."""
        numbers = range(span.line, span.end_line + 1)
        there = (each for n in numbers for each in self._directives.get((span.path, n), ()))
        return list({directive.id: directive for directive in there}.values())

    def remarks_on(self, line: Line) -> set[LineRemark]:
        return self._authored.remarks_on(line.digest)

    def why_unchecked(self, directive: Directive) -> list[LineRemark]:
        lines = self.at(directive.source) if directive.source and not directive.check else ()
        return [why for why in UNTESTABLE if any(why in self.remarks_on(line) for line in lines)]

    def unsettled(self) -> list[Line]:
        """Those with neither a check nor a reason for having none. One copy answers for all."""
        settled = {line.digest for line in self.all if self._is_settled(line)}
        return [line for line in self.all if line.digest not in settled]

    def is_routine(self, line: Line) -> bool:
        """Most of a skill or a command is the steps of a procedure, with nothing to test."""
        rules = self.directives_at(line.span)
        return is_on_demand(line.span.path) and all(r.kind is Kind.PREFERENCE for r in rules)

    def remark(self, lines: Iterable[Line], remark: LineRemark) -> None:
        """The caller holds the edit lock. What is said of a personal file never reaches git."""
        by_file = defaultdict(list)
        for line in lines:
            by_file[line.span.path].append(line.digest)
        personal = self._project.tree.local(by_file)
        for path, digests in by_file.items():
            self._authored.add(digests, remark, personal=path in personal)

    def _is_settled(self, line: Line) -> bool:
        remarks = self.remarks_on(line)
        entries = filter(_answers_for_its_line, self.directives_at(line.span))
        # An agent's entry may quote a few words of a line whose others have changed since.
        return not remarks.isdisjoint(UNTESTABLE) or any(
            not entry.by_agent or LineRemark.CHECKED in remarks for entry in entries
        )

    def _of(self, document: Document) -> Iterator[Line]:
        for block in document.blocks:
            span = Span(document.path, block.line, block.end_line)
            if self._says_something(document, block):
                yield Line(span, block, digest_of(document, block))

    def _says_something(self, document: Document, block: Block) -> bool:
        if block.shape is Shape.HEADING:
            there = self._directives.get((document.path, block.line), ())
            return any(each.source and each.source.end_line == block.end_line for each in there)
        is_header = block.shape is Shape.ROW and not block.header
        return bool(plain(block.text)) and not is_header and index_summary(document, block) is None

    @cached_property
    def _directives(self) -> dict[tuple[str, int], list[Directive]]:
        by_line = defaultdict(list)
        holder = self._project.rulebook if self._written_only else self._project
        for directive in holder.directives:
            if span := directive.source:
                for number in range(span.line, span.end_line + 1):
                    by_line[span.path, number].append(directive)
        return by_line


def _answers_for_its_line(directive: Directive) -> bool:
    """Someone wrote its check, or said that it can have none."""
    has_entry = directive.declared_in and not directive.guess
    return bool(has_entry and (directive.check or not directive.is_claim))
