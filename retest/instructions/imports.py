"""The files that an instruction file pulls in."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote

from retest.language.inline import without_code
from retest.model.document import Block, Document, Shape

_IMPORT = re.compile(r"(?<![^\s(*_])@((?:\\ |[^\s`*<>|()])+)|#\[\[file:([^\]\n]{1,500})\]\]")
_LINK = re.compile(r"\]\(<?([^\s()<>#]+\.md)[>#)]|\[\[([^\[\]|#\n]+)")


def imported_files(document: Document, root: Path) -> list[Path]:
    """The real files that `@path` and Kiro's `#[[file:path]]` name. Those missing are left out."""
    folder = (root / document.path).parent
    files = []
    for found in _search(_IMPORT, document.blocks, hints=("@", "#[[")):
        if found[1]:
            name = found[1].replace("\\ ", " ").partition("#")[0].rstrip(".,;:!?\"'")
            files.append(_real_file(folder, name))
        else:
            files.append(_real_file(root, found[2]))
    return [file for file in dict.fromkeys(files) if file]


def linked_files(blocks: Iterable[Block], folder: Path) -> list[Path]:
    """The real Markdown files that `[title](name.md)` and `[[name]]` lead to."""
    links = _search(_LINK, blocks, hints=("](", "[["))
    names = (unquote(found[1] or found[2].removesuffix(".md") + ".md") for found in links)
    return [file for name in dict.fromkeys(names) if (file := _real_file(folder, name))]


def _search(
    pattern: re.Pattern[str], blocks: Iterable[Block], hints: tuple[str, ...]
) -> Iterator[re.Match[str]]:
    for block in blocks:
        if block.shape is not Shape.CODE and any(hint in block.text for hint in hints):
            yield from pattern.finditer(without_code(block.text))


def _real_file(folder: Path, name: str) -> Path | None:
    path = os.path.join(folder, os.path.expanduser(name))
    return Path(os.path.realpath(path)) if os.path.isfile(path) else None
