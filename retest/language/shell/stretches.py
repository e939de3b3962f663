"""The stretches of a script whose changes to the shell may not outlast them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

from retest.language.shell.script import Stretch

if TYPE_CHECKING:
    from tree_sitter import Node

_SUBSHELLS = {"subshell", "command_substitution", "process_substitution"}
_BRANCHES = {"elif_clause", "else_clause", "case_item", "do_group", "function_definition"}
_GIVES_UP = re.compile(rb"\b(?:exit|return|continue|break)\b")


def stretches_of(node: Node, offset: int) -> Iterator[Stretch]:
    """Those that this node makes of itself or of its children. `offset` is that of its tree."""
    for each in _subshells(node):
        yield Stretch(offset + each.start_byte, offset + each.end_byte, is_subshell=True)
    for start, end in _branches(node):
        yield Stretch(offset + start, offset + end, is_subshell=False)


def _subshells(node: Node) -> Iterator[Node]:
    if node.type in _SUBSHELLS:
        yield node
    elif node.type == "pipeline":
        # The grammar puts all of `a && b >c` before a `|` in the pipeline, where only `b` is.
        for part in node.named_children:
            if (part.child_by_field_name("body") or part).type != "list":
                yield part
    yield from (job for job, mark in pairwise(node.children) if mark.type == "&")


def _branches(node: Node) -> Iterator[tuple[int, int]]:
    children = node.children
    if node.type in _BRANCHES:
        yield node.start_byte, node.end_byte
    elif node.type == "if_statement":
        marks = (c for c in children if c.type in ("then", "elif_clause", "else_clause", "fi"))
        yield from pairwise([mark.start_byte for mark in marks][:2])
    if node.type != "list":
        chains = (child for child in children if child.type == "list")
        yield from ((_first_of(chain).end_byte, chain.end_byte) for chain in chains)
    elif children[1].type == "||":
        tried, fallback = children[0], children[-1]
        yield fallback.start_byte, fallback.end_byte
        if not _GIVES_UP.search(fallback.text or b""):
            yield tried.start_byte, tried.end_byte


def _first_of(chain: Node) -> Node:
    """The one command of `a && b || c` that is sure to run."""
    while chain.type == "list":
        chain = chain.children[0]
    return chain
