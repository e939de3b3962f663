"""Syntax trees. Whatever uses this module is called through `worker.apart`."""

from typing import TYPE_CHECKING, Any

from retest.repo.code.languages import CodeLanguage

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# What the parser could not place, and what it made up to get on.
_FAULTS: list[Any] = [{"kind": "ERROR"}, {"regex": r"\A\z"}]


def parse(text: str, language: CodeLanguage) -> "SgNode":
    from ast_grep_py import SgRoot

    if language.grammar is None:  # ast-grep would panic
        raise ValueError(f"there is no grammar of {language.name}")
    return SgRoot(text, language.grammar).root()


def span(node: "SgNode") -> tuple[int, int]:
    where = node.range()
    return where.start.index, where.end.index


def line_of(node: "SgNode") -> int:
    return node.range().start.line + 1


def lines_of(node: "SgNode") -> tuple[int, int]:
    """Its first and its last."""
    return line_of(node), node.range().end.line + 1


def has_fault(node: "SgNode") -> bool:
    return node.find(any=_FAULTS) is not None


def misread(root: "SgNode") -> list[tuple[int, int]]:
    """The first and last line of each top-level statement that the grammar stumbled in."""
    statements = [root] if root.kind() == "ERROR" else root.children()
    return [lines_of(each) for each in statements if has_fault(each)]
