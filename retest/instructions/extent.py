"""Which lines, in which files, are a rule's own."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from retest.instructions.forms import Form, form_of
from retest.instructions.imports import linked_files
from retest.instructions.memory import declares_check, index_summary, memory_type
from retest.language.inline import readable, sentences
from retest.language.orders import Force, force_of
from retest.model.directive import Directive, Span, plain
from retest.model.document import Block, Document, Shape
from retest.model.errors import RetestError

_BY_HAND = "Give each its own line, or take it out by hand and then withdraw it"
_BULLET = re.compile(r"\A[\s>]*\d+[.)]\s")  # the only kind that could be taken for a word
_WORD = re.compile(r"[^\W_]+")


def index_lines(root: Path, documents: Iterable[Document], fact: str) -> list[Span]:
    """The lines of memory indexes that stand for this file."""
    return [
        Span(index.path, block.line, block.end_line)
        for index in documents
        for block in index.blocks
        if (summary := index_summary(index, block)) is not None
        and root / fact in _pointed_at(block, summary, (root / index.path).parent)
    ]


def is_whole_memory(span: Span, document: Document, *, indexed: bool) -> bool:
    """Whether the file is there for this one rule. Its header would go on summing the rule up."""
    is_memory = indexed or memory_type(document) or declares_check(document)
    return bool(is_memory and form_of(span.path) in (None, Form.MEMORY)) and all(
        block.shape is Shape.HEADING or span.line <= block.line <= span.end_line
        for block in document.blocks
    )


def ensure_alone(directive: Directive, span: Span, others: Iterable[Directive]) -> None:
    """Of rules, that is. A claim goes with the lines that it is on."""
    for other in others:
        if other.id != directive.id and other.source and other.source.overlaps(span):
            if other.is_claim:
                continue
            remedy = f"Withdraw {other.id}, and both go" if directive.is_claim else _BY_HAND
            raise RetestError(f"{directive.id} shares {span} with {other.id}. {remedy}.")


def ensure_whole_lines(claim: Directive, span: Span) -> None:
    """Refuses if the lines have other words than the claim's."""
    if _WORD.findall(plain(_BULLET.sub("", claim.text))) != _WORD.findall(
        plain(_BULLET.sub("", claim.rule))
    ):
        cause = f"{claim.id} is only a part of {span}, and the rest would go with it"
        remedy = "or take its words out by hand and then withdraw it"
        raise RetestError(f"{cause}. Correct it with `retest amend`, {remedy}.")


def ensure_separable(
    directive: Directive, span: Span, document: Document, others: Sequence[Directive]
) -> None:
    """Refuses if taking the lines would take another order too, or give one a new parent."""
    blocks = [block for block in document.blocks if span.line <= block.line <= span.end_line]
    for order in _other_orders(directive, blocks):
        raise RetestError(f'{directive.id} shares {span} with "{order}" {_BY_HAND}.')
    if not blocks or blocks[0].shape is not Shape.ITEM:
        return
    depth = blocks[0].depth
    later = (block for block in document.blocks if block.line > span.end_line)
    outside = (b.line for b in later if b.depth - (b.shape is Shape.ITEM) < depth)
    end = next(outside, document.text.count("\n") + 2)
    nested = {
        at.line: f"{other.id} (line {at.line})"
        for other in others
        if (at := other.source) and at.path == span.path and span.end_line < at.line < end
    }
    if nested:
        named = [nested[line] for line in sorted(nested, reverse=True)]
        cause = f"{directive.id} was left at {span}, since rules are nested under it"
        remedy = "Outdent them, or withdraw them first in this order"
        raise RetestError(f"{cause} and would lose their context. {remedy}: {', '.join(named)}")


def _other_orders(directive: Directive, blocks: Sequence[Block]) -> Iterator[str]:
    """An entry may quote one sentence of a paragraph, whose others demand something else."""
    if directive.declared_in is None:
        return
    quoted, reason = plain(readable(directive.rule)), plain(directive.reason or "")
    for block in blocks:
        parts = sentences(readable(block.text)) if block.shape is not Shape.CODE else []
        if quoted not in plain(" ".join(parts)):
            continue
        start = plain(" ".join(parts)).index(quoted)
        end, offset = start + len(quoted), 0
        for sentence in parts:
            words = plain(sentence)
            apart = offset + len(words) <= start or offset >= end
            if apart and words.rstrip(".") not in reason and force_of(sentence) is Force.DEMAND:
                yield sentence
            offset += len(words) + 1


def _pointed_at(block: Block, summary: str, folder: Path) -> list[Path]:
    """A link in the summary is only a mention."""
    pointer = block.text.rpartition(summary)[0] if summary else block.text
    bare = folder / pointer.strip("*_`:-\u2013\u2014 \n")
    return [*linked_files([replace(block, text=pointer)], folder), bare]
