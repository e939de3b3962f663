"""An instruction file, parsed."""

from enum import StrEnum
from typing import Any

from msgspec import Struct


class Shape(StrEnum):
    HEADING = "heading"
    PARAGRAPH = "paragraph"
    ITEM = "item"  # a list item's own text, without the items nested in it
    ROW = "row"
    CODE = "code"


class About(StrEnum):
    """What a document's paths, programs and versions refer to."""

    PROJECT = "project"  # on anyone's machine
    MACHINE = "machine"  # this one, and projects that are not known
    BOTH = "both"  # this machine, and the project as it is here


class Block(Struct, frozen=True, kw_only=True):
    """A run of lines. Line n of `text` is line `line + n` of the file."""

    shape: Shape
    line: int
    end_line: int
    text: str  # Markdown, without the bullet, quote marks, heading marks or fences
    headings: tuple[str, ...] = ()  # those above it, outermost first
    lead: str = ""  # the item or paragraph that introduces it
    language: str = ""  # of a code block
    header: str = ""  # of a row: the first row of its table, which itself has none
    depth: int = 0  # how many list items it lies in; an item lies in itself


class Document(Struct, frozen=True, kw_only=True):
    path: str  # from the project's root; absolute for a file outside it
    text: str  # decoded, with "\n" line ends
    blocks: tuple[Block, ...]
    comments: tuple[Block, ...] = ()  # HTML comments on lines of their own, which are not blocks
    front_matter: dict[str, Any] = {}
    conflict: int | None = None  # the line of a merge's first marker; `text` has them blanked
    about: About = About.PROJECT
