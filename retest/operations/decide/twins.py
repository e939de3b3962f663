"""The other places that say what a rule says, and so need the same mending."""

from collections.abc import Iterator

from msgspec import Struct
from rapidfuzz.fuzz import partial_ratio

from retest.instructions.extent import index_lines
from retest.instructions.memory import memory_type
from retest.language.inline import folded, readable
from retest.model.directive import Directive, Span, plain
from retest.model.document import Document
from retest.operations.project import Project

_ALIKE = 90  # of 100, between the words and some part of a line
_FEWEST_WORDS = 3  # for a likeness to mean anything; fewer must be there exactly
_COMPARED = 300  # characters


class Twin(Struct, frozen=True):
    source: Span
    text: str


def twins(project: Project, directive: Directive, mended: str | None = None) -> list[Twin]:
    """In other files, or summing up its memory. One that has the `mended` words is left out."""
    words, own = _gist(directive.rule)[:_COMPARED], directive.source
    documents = project.rulebook.documents.values()
    summaries = index_lines(project.root, documents, own.path) if own else []
    found = []
    for document in documents:
        is_own = own is not None and document.path == own.path
        for twin in _description(document) if is_own else _lines(document):
            said = _gist(twin.text)
            is_mended = mended and _gist(mended) in said and words not in said
            if not is_mended and (is_own or twin.source in summaries or _says(said, words)):
                found.append(twin)
    return found


def _lines(document: Document) -> Iterator[Twin]:
    for block in document.blocks:
        yield Twin(Span(document.path, block.line, block.end_line), " ".join(block.text.split()))


def _description(document: Document) -> Iterator[Twin]:
    """A memory's header sums it up."""
    if memory_type(document) and "description" in document.front_matter:
        for number, line in enumerate(document.text.split("\n"), 1):
            if line.startswith("description:"):
                yield Twin(Span(document.path, number, number), line)
                return


def _says(line: str, words: str) -> bool:
    if len(words.split()) < _FEWEST_WORDS:
        return " " in words and f" {words} " in f" {line} ".replace(".", " ").replace(",", " ")
    is_long_enough = len(line) >= len(words) * _ALIKE / 100
    return is_long_enough and bool(partial_ratio(words, line, score_cutoff=_ALIKE))


def _gist(text: str) -> str:
    return folded(plain(readable(text))).rstrip(".")
