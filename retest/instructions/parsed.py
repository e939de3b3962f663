"""A file's blocks and rules, which are worked out again only when its text changes."""

from pathlib import Path

from msgspec import Struct

from retest.instructions.conflicts import without_conflicts
from retest.instructions.front_matter import split_front_matter
from retest.instructions.personal import about
from retest.model.directive import Directive, Kind, Span
from retest.model.document import Block, Document
from retest.system.cache import Kept


class _Rule(Struct, frozen=True, array_like=True):
    id: str
    rule: str
    kind: Kind
    reason: str | None
    source: Span | None
    text: str
    guess: str | None


class _Parts(Struct, frozen=True):
    blocks: tuple[Block, ...]
    comments: tuple[Block, ...]
    rules: list[_Rule]
    language: str


class Parsed(Struct, frozen=True):
    document: Document
    directives: list[Directive]
    language: str  # its name


def parsed(root: Path, path: str, text: str) -> Parsed:
    """Raises TooDeep."""
    text, conflict = without_conflicts(text)
    parts = Kept[_Parts](root, f"parts of {path}", _Parts, text).or_else(lambda: _parts(path, text))
    header, _ = split_front_matter(path, text)
    document = Document(
        path=path,
        text=text,
        blocks=parts.blocks,
        comments=parts.comments,
        front_matter=header,
        conflict=conflict,
        about=about(root, path),
    )
    rules = [
        Directive(**{key: getattr(r, key) for key in _Rule.__struct_fields__}) for r in parts.rules
    ]
    return Parsed(document, rules, parts.language)


def _parts(path: str, text: str) -> _Parts:
    from retest.instructions.directives import Extractor  # these two are slow to import
    from retest.instructions.markdown import parse_document

    document = parse_document(path, text)
    extractor = Extractor(document)
    rules = [
        _Rule(*(getattr(d, key) for key in _Rule.__struct_fields__)) for d in extractor.directives()
    ]
    return _Parts(document.blocks, document.comments, rules, extractor.language.name)
