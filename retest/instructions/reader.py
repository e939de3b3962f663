"""Reads instruction files, and all that they lead to, once each."""

import os
from collections import deque
from collections.abc import Callable, Iterable
from pathlib import Path

from retest.instructions.discovery import TEXT_ENDINGS
from retest.instructions.forms import Form, form_of
from retest.instructions.front_matter import line_of_lost_check
from retest.instructions.imports import imported_files, linked_files
from retest.instructions.markdown import TooDeep, parse_document
from retest.instructions.memory import index_summary
from retest.model.config import Problem
from retest.model.document import Document
from retest.model.errors import CannotTell
from retest.model.units import format_size
from retest.system.text import decode

LARGEST_DOCUMENT = 2**20  # bytes


def read_document(file: Path, path: str) -> Document:
    """Raises CannotTell, with the cause, for a file that is past a limit or can't be read."""
    try:
        if not file.is_file():
            raise CannotTell("it is not a regular file")
        if file.stat().st_size > LARGEST_DOCUMENT:
            raise CannotTell(f"it is larger than {format_size(LARGEST_DOCUMENT)}")
        text = decode(file.read_bytes())
        if "\0" in text:
            raise CannotTell("it is not text")
        return parse_document(path, text)
    except OSError as error:
        raise CannotTell(str(error.strerror).lower()) from None
    except TooDeep as error:
        raise CannotTell(str(error)) from None


class Reader:
    def __init__(
        self, root: Path, *, trusted: Callable[[str], bool], excluded: Callable[[str], bool]
    ) -> None:
        self._root = root
        self._trusted = trusted
        self._excluded = excluded
        self._seen: set[str] = set()
        self.documents: list[Document] = []
        self.names: dict[str, str] = {}  # each path that was asked for, and its real one
        self.untrusted: list[str] = []
        self.left_out: set[str] = set()
        self.problems: list[Problem] = []

    def read(self, names: Iterable[str]) -> None:
        waiting = deque(names)
        while waiting:
            name = waiting.popleft()
            if name in self.names:
                continue
            path = self._shown(Path(os.path.realpath(self._root / name)))
            if self._excluded(name) or self._excluded(path):
                self.left_out.add(name)
                continue
            self.names[name] = path
            if path not in self._seen and (document := self._open(name, path)):
                self.documents.append(document)
                waiting.extend(self._leads_to(name, document))
            self._seen.add(path)

    def _shown(self, real: Path) -> str:
        inside = real.is_relative_to(self._root)
        return (real.relative_to(self._root) if inside else real).as_posix()

    def _open(self, name: str, path: str) -> Document | None:
        file = self._root / path
        if not os.path.exists(file):
            return self._refuse(name, f"it links to {path}, which is not there")
        if os.path.isabs(path) and not self._trusted(path):
            self.untrusted.append(path)
            return None
        try:
            document = read_document(file, path)
        except CannotTell as error:
            return self._refuse(path, str(error))
        if line := line_of_lost_check(document.text, document.front_matter):
            cause = "the check under `retest:` is empty or is not valid YAML"
            self.problems.append(Problem(path, line, cause, "quote any value with : or * in it"))
        return document

    def _refuse(self, path: str, cause: str) -> Document | None:
        remedy = "mend it, or list it under `exclude` in retest.toml"
        self.problems.append(Problem(path, None, f"not read: {cause}", remedy))
        return None

    def _leads_to(self, name: str, document: Document) -> list[str]:
        # Imported code and data cost tokens, but hold no rules.
        files = [file for file in imported_files(document, self._root) if _is_prose(file)]
        if form_of(name) is Form.MEMORY_INDEX:
            files += self._facts_of(document)
        return [self._shown(file) for file in files]

    def _facts_of(self, index: Document) -> list[Path]:
        """What the index lists and, in a folder that is kept for memory, all else beside it."""
        folder = (self._root / index.path).parent
        entries = (block for block in index.blocks if index_summary(index, block) is not None)
        facts = [fact for fact in linked_files(entries, folder) if fact.is_relative_to(folder)]
        if folder.name.lstrip(".") in ("memory", "memories"):
            facts += sorted(folder.glob("*.md"))
        return facts


def _is_prose(file: Path) -> bool:
    return file.name.endswith(TEXT_ENDINGS) or file.name == "README" or bool(form_of(file.name))
