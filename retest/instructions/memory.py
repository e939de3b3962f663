"""Memory folders: an index, and files of one fact each."""

import re
from pathlib import Path

from retest.instructions.forms import Form, form_of, is_on_demand
from retest.instructions.front_matter import nested_value
from retest.model.document import Block, Document, Shape

_TYPES = ("user", "feedback", "project", "reference")
_POINTER = re.compile(
    r"[*_]{0,2}(?:\[[^\[\]]*\]\([^()]*\.md>?(?:#[^()]*)?\)|\[\[[^\[\]]*\]\]"
    r"|`?[\w-]+\.md`?(?=\W{0,3}$|\W{0,2}[:\u2013\u2014]| -))[*_]{0,2}(.*)",
    re.DOTALL,
)


def is_memory_folder(folder: Path) -> bool:
    return folder.name.lstrip(".") in ("memory", "memories")


def memory_type(document: Document) -> str | None:
    """The `type` of a one-fact file, which the host may have moved under `metadata`."""
    found = nested_value(document.front_matter, "type")
    return found if found in _TYPES and not is_on_demand(document.path) else None


def is_memory(document: Document) -> bool:
    return bool(memory_type(document)) or form_of(document.path) is Form.MEMORY_INDEX


def declares_check(document: Document) -> bool:
    return nested_value(document.front_matter, "retest") is not None


def index_summary(document: Document, block: Block) -> str | None:
    """What an index line says after its link; None for any other block."""
    if block.shape is not Shape.ITEM or form_of(document.path) is not Form.MEMORY_INDEX:
        return None
    pointer = _POINTER.match(block.text)
    return pointer[1].strip(" \n:.-\u2013\u2014") if pointer else None
