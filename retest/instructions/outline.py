"""A document as a tree, in which a node holds the code and the list that it introduces."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from retest.language.cues import cue
from retest.language.inline import readable
from retest.language.orders import Force, force_of
from retest.model.document import Block, Document, Shape

_LONGEST_EXPLANATION = 50  # lines


@dataclass(eq=False)
class Node:
    block: Block
    words: str  # readable, with any "Why:" that follows
    end_line: int  # with its code and its "Why:", but without its items
    items: list["Node"] = field(default_factory=list)
    code: str = ""  # the first code block that it introduces

    @property
    def last_line(self) -> int:
        return max(self.end_line, self.items[-1].last_line) if self.items else self.end_line

    @property
    def introduces(self) -> bool:
        return self.words.endswith((":", "\uff1a"))


def outline_of(document: Document) -> list[Node]:
    lines = document.text.split("\n")
    top: list[Node] = []
    open_at: list[Node] = []  # the latest node at each depth, outermost first
    for block in (part for whole in document.blocks for part in _line_by_line(whole)):
        latest = open_at[-1] if open_at else None
        if block.shape is Shape.CODE:
            if latest and _owns_code(latest, block):
                latest.code = latest.code or block.text
                latest.end_line = _with_closing_fence(block, lines)
            continue
        node = Node(block, readable(block.text), block.end_line)
        if latest and _continues(latest, block):
            latest.words += " " + node.words
            latest.end_line = block.end_line
            continue
        while open_at and not _holds(open_at[-1], block):
            open_at.pop()
        (open_at[-1].items if open_at else top).append(node)
        open_at.append(node)
    return top


def _holds(node: Node, block: Block) -> bool:
    if node.block.shape is Shape.ITEM:
        return block.depth - (block.shape is Shape.ITEM) >= node.block.depth
    is_lead = node.block.shape is Shape.PARAGRAPH and (
        node.introduces or bool(re.fullmatch(r"\*\*[^*]{1,60}\*\*", node.block.text))
    )
    return is_lead and block.depth > node.block.depth


def _continues(node: Node, block: Block) -> bool:
    is_prose = {node.block.shape, block.shape} <= {Shape.PARAGRAPH, Shape.ITEM}
    is_near = block.line - node.block.end_line < _LONGEST_EXPLANATION
    return is_prose and is_near and bool(cue("outline.continuation").match(block.text))


def _owns_code(node: Node, code: Block) -> bool:
    if node.block.shape not in (Shape.PARAGRAPH, Shape.ITEM) or code.line > node.end_line + 3:
        return False
    return node.introduces or code.depth >= node.block.depth > 0 or code.line <= node.end_line + 2


def _with_closing_fence(code: Block, lines: list[str]) -> int:
    after = lines[code.end_line] if code.end_line < len(lines) else ""
    return code.end_line + after.lstrip("> \t").startswith(("```", "~~~"))


def _line_by_line(block: Block) -> Iterator[Block]:
    """Parts a paragraph that is really a list without bullets: a sentence on each line."""
    rows = [row.strip() for row in block.text.split("\n")]
    wrapped = any(row.lstrip("*_(")[:1].islower() for row in rows[1:])
    if block.shape is not Shape.PARAGRAPH or len(rows) == 1 or wrapped:
        yield block
        return
    orders = [n for n, row in enumerate(rows) if force_of(readable(row)) > Force.FRAGMENT]
    left_open = cue("outline.left_open").search
    starts = [0] + [n for n in orders[1:] if not left_open(rows[n - 1][-20:])]
    for start, end in zip(starts, [*starts[1:], len(rows)], strict=True):
        text = "\n".join(rows[start:end])
        yield replace(block, text=text, line=block.line + start, end_line=block.line + end - 1)
