"""Reads instruction files, and all that they lead to, once each."""

import os
from collections import deque
from collections.abc import Callable, Iterable
from pathlib import Path

from retest.instructions.forms import ON_DEMAND, TEXT_ENDINGS, Form, form_of
from retest.instructions.front_matter import line_of_lost_check
from retest.instructions.imports import imported_files, linked_files
from retest.instructions.memory import index_summary, is_memory_folder
from retest.instructions.parsed import Parsed, parsed
from retest.model.config import Problem
from retest.model.directive import Directive
from retest.model.document import Document
from retest.model.errors import CannotTell, Unseen
from retest.model.units import format_size
from retest.repo.files import WorkTree
from retest.system.text import decode

LARGEST_DOCUMENT = 2**20  # bytes


def read_document(root: Path, path: str) -> Parsed:
    """Raises CannotTell, with the cause, for a file that is past a limit or can't be read.

    The caller has seen to it that the file is in reach, or is trusted.
    """
    file = root / path
    try:
        if not file.is_file():
            raise CannotTell("it is not a regular file")
        if file.stat().st_size > LARGEST_DOCUMENT:
            raise CannotTell(f"it is larger than {format_size(LARGEST_DOCUMENT)}")
        text = decode(file.read_bytes())
    except OSError as error:
        raise CannotTell(str(error.strerror).lower()) from None
    if "\0" in text:
        raise CannotTell("it is not text")
    return parsed(root, path, text)


class DocumentReader:
    def __init__(
        self, tree: WorkTree, *, trusted: Callable[[str], bool], excluded: Callable[[str], bool]
    ) -> None:
        self._tree = tree
        self._root = tree.root
        self._trusted = trusted
        self._excluded = excluded
        self._seen: set[str] = set()
        self.files: list[Parsed] = []
        self.names: dict[str, str] = {}  # each path that was asked for, and its real one
        self.untrusted: list[str] = []  # absolute
        self.left_out: set[str] = set()
        self.problems: list[Problem] = []
        self.notes: list[str] = []

    @property
    def directives(self) -> list[Directive]:
        return [rule for file in self.files for rule in file.directives]

    def may_open(self, name: str) -> bool:
        """Whether a file may be read, or a folder listed. If not, it is noted as wanting trust."""
        real = str(self._tree.resolve(name))
        if self._tree.why_out_of_reach(name) is None or self._trusted(real):
            return True
        if real not in self.untrusted and not self._excluded(name):
            self.untrusted.append(real)
        return False

    def read(self, names: Iterable[str], *, follow: bool = True) -> None:
        waiting = deque(names)
        while waiting:
            name = waiting.popleft()
            if name in self.names:
                continue
            path = self._tree.shown(name)
            if self._excluded(name) or self._excluded(path):
                self.left_out.add(name)
                continue
            self.names[name] = path
            if path not in self._seen and (document := self._open(name, path)) and follow:
                waiting.extend(self._leads_to(name, document))
            self._seen.add(path)

    def _open(self, name: str, path: str) -> Document | None:
        if not self.may_open(path):
            return None
        try:
            if not (os.path.exists(path) if os.path.isabs(path) else self._tree.exists(path)):
                raise Unseen(f"it links to {path}, which is not there")
            self.files.append(read_document(self._root, path))
        except Unseen as error:  # no host reads it either, so no rule is missed
            self.notes.append(f"{name} was not read: {error}.")
            return None
        except CannotTell as error:
            return self._refuse(name, path, str(error))
        document = self.files[-1].document
        if document.conflict:
            self.problems.append(Problem.conflict(path, document.conflict))
        if line := line_of_lost_check(document.text, document.front_matter):
            cause = "the check under `retest:` is empty or is not valid YAML"
            self.problems.append(Problem(path, line, cause, "quote any value with : or * in it"))
        return document

    def _refuse(self, name: str, path: str, cause: str) -> Document | None:
        if form_of(name) in ON_DEMAND:  # it is no cause to fail the testing of all other rules
            self.notes.append(f"{name} was not read: {cause}.")
            return None
        remedy = "mend it, or list it under `exclude` in retest.toml"
        self.problems.append(Problem(path, None, f"not read: {cause}", remedy))
        return None

    def _leads_to(self, name: str, document: Document) -> list[str]:
        if form_of(name) in ON_DEMAND:
            return []  # there `@README.md` hands over something to work on
        # Imported code and data cost tokens, but hold no rules.
        files = [file for file in imported_files(document, self._root) if _is_prose(file)]
        if form_of(name) is Form.MEMORY_INDEX:
            files += self._facts_of(document)
        return [self._tree.shown(str(file)) for file in files]

    def _facts_of(self, index: Document) -> list[Path]:
        """What the index lists and, in a folder that is kept for memory, all else beside it."""
        folder = (self._root / index.path).parent
        entries = (block for block in index.blocks if index_summary(index, block) is not None)
        facts = [fact for fact in linked_files(entries, folder) if fact.is_relative_to(folder)]
        if is_memory_folder(folder):
            facts += sorted(folder.glob("*.md"))
        return facts


def _is_prose(file: Path) -> bool:
    return file.name.endswith(TEXT_ENDINGS) or file.name == "README" or bool(form_of(file.name))
