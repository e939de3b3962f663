"""What a whole document shows of how far its paths can be trusted."""

import re
from collections import defaultdict
from functools import cached_property

from retest.derive.claims import path_names
from retest.instructions.forms import is_on_demand
from retest.instructions.personal import is_personal
from retest.language.inline import CODE_SPAN, without_code
from retest.language.languages import ENGLISH, language_of
from retest.model.document import Block, Document, Shape
from retest.repo.paths import is_outside, joined
from retest.repo.view import Repo

FEWEST_IN_A_SKETCH = 4  # paths that were never here

# The folder or file with which an item or a row opens.
TERM = re.compile(
    r"[|*` ]{0,8}+([\w.-]{1,99}+(?:/[\w./-]{0,200}+|(?<=\.\w\w)|(?<=\.\w\w\w)))[*`:\s]"
)


class DocumentTraits:
    def __init__(self, document: Document, repo: Repo) -> None:
        self.document = document
        self._repo = repo
        path = document.path
        self.is_on_demand = is_on_demand(path)
        self.is_memory = not self.is_on_demand and (
            is_outside(path)
            or is_personal(document)
            or "memor" in path.lower()
            or "name" in document.front_matter
        )

    @cached_property
    def is_foreign(self) -> bool:
        prose = (block.text for block in self.document.blocks if block.shape is not Shape.CODE)
        return language_of(" ".join(map(without_code, prose))) is not ENGLISH

    def is_in_inventory(self, block: Block) -> bool:
        """Whether most items of its list, or rows of its table, open with a path that is there."""
        return _list_of(block) in self._inventories

    def is_sketch(self, headings: tuple[str, ...]) -> bool:
        """Whether the section, or the document, names mostly what the project never had."""
        return not self._sketches.isdisjoint({headings, None})

    @cached_property
    def _inventories(self) -> set[object]:
        found = defaultdict(list)
        for block in self.document.blocks:
            if block.shape in (Shape.ITEM, Shape.ROW) and (term := TERM.match(block.text)):
                found[_list_of(block)].append(bool(self._repo.paths.ending_in(term[1].strip("/"))))
        return {key for key, there in found.items() if sum(there) >= max(2, 2 * len(there) / 3)}

    @cached_property
    def _sketches(self) -> set[tuple[str, ...] | None]:
        """Sections by their headings; None is the whole document."""
        named: dict[tuple[str, ...] | None, set[str]] = defaultdict(set)
        for block in self.document.blocks:
            for span in CODE_SPAN.finditer(block.text):
                if path_names.is_plain_path(span[2]):
                    named[block.headings].add(path := joined("", span[2]))
                    named[None].add(path)
        unreal = {path for path in named[None] if not self._was_ever_here(path)}
        return {
            key
            for key, paths in named.items()
            if len(paths & unreal) >= max(FEWEST_IN_A_SKETCH, 2 * len(paths) / 3)
        }

    def _was_ever_here(self, path: str) -> bool:
        return bool(self._repo.paths.ending_in(path) or self._repo.history.ending_in(path))


def _list_of(block: Block) -> object:
    return block.shape, block.headings, block.lead, block.depth
