"""A memory index is all that an agent sees of its memories until it opens one."""

import posixpath
from collections.abc import Iterator
from urllib.parse import unquote

from retest.derive.advice.host_files import HostFiles
from retest.instructions.forms import Form
from retest.instructions.memory import index_summary, memory_type
from retest.model.document import Block, Document, Shape
from retest.model.finding import Finding


def index_advice(hosts: HostFiles, longest_line: int) -> Iterator[Finding]:
    for file in hosts.having(Form.MEMORY_INDEX):
        index = file.document
        items = [block for block in index.blocks if block.shape is Shape.ITEM]
        # Some people keep the memories themselves in MEMORY.md, and then it is no index.
        if any(index_summary(index, item) is not None for item in items):
            for item in items:
                if fault := _fault(index, item, longest_line):
                    yield hosts.advice("index", index.path, item.line, fault)
        for path in _unlisted(index, hosts):
            why = "MEMORY.md does not list this memory, so nothing leads an agent to it"
            yield hosts.advice("index", path, None, why)


def line_length(item: Block) -> int:
    return len("- " + " ".join(item.text.split()))


def _fault(index: Document, item: Block, longest_line: int) -> str | None:
    if index_summary(index, item) == "":
        return "this index line is a bare title; say after the link when the memory matters"
    if (length := line_length(item)) > longest_line:
        return (
            f"this index line has {length:,} characters, over the budget of {longest_line:,}; "
            "move the detail into the memory"
        )
    return None


def _unlisted(index: Document, hosts: HostFiles) -> Iterator[str]:
    listed = unquote(index.text)
    for path, fact in hosts.documents.items():
        folder, name = posixpath.split(path)
        is_beside = folder == posixpath.dirname(index.path) and fact is not index
        if is_beside and memory_type(fact) and name.removesuffix(".md") not in listed:
            yield path
