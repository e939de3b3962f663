"""From syntax trees to a `Script`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from retest.language.shell.documents import MISREAD, Body, without_documents
from retest.language.shell.grammar import parse, statements
from retest.language.shell.script import Command, Redirection, Script, Stretch, Word
from retest.language.shell.stretches import stretches_of
from retest.language.shell.words import ASSIGNMENT, program_index, unquoted

if TYPE_CHECKING:
    from tree_sitter import Node

_MAX_NESTING = 20  # of substitutions, each of which is also a word that holds all those within it

# The grammar's names for its nodes.
_COMMANDS = {"command", "declaration_command", "unset_command", "test_command"}
_REDIRECTS = {"file_redirect", "heredoc_redirect", "herestring_redirect"}
_SEQUENCES = {"list", "pipeline", "negated_command"}
_SUBSTITUTIONS = {"command_substitution", "process_substitution"}
_EXPANSIONS = {"simple_expansion", "expansion"}
_WITH_WORDS = {"for_statement", "case_statement"}
_COMPOUNDS = {
    *("program", "subshell", "compound_statement", "function_definition"),
    *("if_statement", "elif_clause", "else_clause"),
    *("while_statement", "c_style_for_statement", *_WITH_WORDS, *_SEQUENCES),
}
_LEAVES = {"word", "number", "raw_string", "string_content", "comment", "heredoc_body"}

_VARIABLE = re.compile(r"\$(?:\{[#!]?)?([A-Za-z_]\w*)")
_EXPANDED = re.compile(rf"\\.|{_VARIABLE.pattern}|`((?:\\.|[^`\\])*+)`|\$\((?!\()", re.DOTALL)
_BRACKET = re.compile(r"""\\.|'[^'\n]*'|"[^"\n]*"|[()]""", re.DOTALL)
_CONTINUATION = re.compile(r"\\\r?\n")


class ScriptReader:
    def __init__(self, text: str, source: str) -> None:
        """`source` is the copy of the text that the grammar reads."""
        self._text = text
        self._source = source
        self._script = Script()
        self._unread = [(0, len(source), 0)]  # start, end and nesting of each part to parse
        self._offset = 0  # of the tree that is being read
        self._words: dict[int, Word] = {}
        self._outline: dict[int, Command | str] = {}
        self._variables: dict[int, str] = {}
        self._bodies: dict[int, Body] = {}

    def read(self) -> Script:
        script = self._script
        while self._unread:
            start, end, nesting = self._unread.pop()
            if nesting:
                script.stretches.append(Stretch(start, end, is_subshell=True))
            whole = parse(part := self._source[start:end])
            if "<<" in part and (whole.has_error or MISREAD.search(part)):
                whole = self._with_documents_apart(part, start) or whole
            script.parses &= not whole.has_error
            for offset, root in statements(part) if whole.has_error else [(0, whole)]:
                self._offset = start + offset
                self._read_tree(root, nesting)
        script.commands.sort(key=lambda command: command.words[0].start)
        script.redirections.sort(key=lambda redirection: redirection.target.start)
        script.stretches.sort(key=lambda stretch: stretch.start)
        script.words = [self._words[start] for start in sorted(self._words)]
        script.outline = [self._outline[start] for start in sorted(self._outline)]
        script.variables_read = [self._variables[start] for start in sorted(self._variables)]
        return script

    def _with_documents_apart(self, part: str, start: int) -> Node | None:
        """None if they were not the trouble."""
        rest, bodies = without_documents(part)
        if (whole := parse(rest)).has_error:
            return None
        for name, body in bodies.items():
            self._bodies[start + name] = Body(
                start + body.start, start + body.end, body.is_expanded
            )
        return whole

    def _read_tree(self, root: Node, nesting: int) -> None:
        # With each node go the redirections that the grammar has put outside it.
        stack: list[tuple[Node, Sequence[Node], int]] = [(root, (), nesting)]
        while stack:
            node, redirects, nesting = stack.pop()
            kind, children = node.type, node.named_children
            nesting += kind in _SUBSTITUTIONS
            if nesting > _MAX_NESTING:
                continue
            if kind == "command_substitution" and node.children[0].type == "`":
                self._read_expansions(
                    *self._span(node), nesting
                )  # the grammar joins `a` `b` into one
                continue
            self._script.stretches += stretches_of(node, self._offset)
            if kind in _COMMANDS:
                self._read_command(node, redirects, nesting)
                redirects = ()
            elif kind == "redirected_statement":
                redirects = [*(each for each in children if each.type in _REDIRECTS), *redirects]
            else:
                self._read_other(node, nesting)
            if not nesting:
                self._add_to_outline(node)
            for child in children:
                if child.type not in _LEAVES:
                    is_last = kind not in _SEQUENCES or child == children[-1]
                    applies = is_last and child.type not in _REDIRECTS
                    stack.append((child, redirects if applies else (), nesting))

    def _read_command(self, node: Node, redirects: Sequence[Node], nesting: int) -> None:
        parts = list(_operands(node)) if node.type == "test_command" else node.children
        arguments, redirections = [], []
        for part in (*parts, *redirects):
            if part.type in _REDIRECTS:
                for redirection, further_arguments in self._redirections(part):
                    redirections.append(redirection)
                    arguments += further_arguments
            elif part.type != "comment":
                arguments.append(part)
        for words in self._lines_of_words(arguments):
            self._words |= {word.start: word for word in words}
            if (at := program_index(words)) is None:
                continue
            command = Command(tuple(words[at:]), tuple(redirections), tuple(words[:at]))
            self._script.commands.append(command)
            self._script.variables_set.update(_variables_set(command))
            if not nesting:
                self._outline[words[0].start] = command

    def _read_other(self, node: Node, nesting: int) -> None:
        kind, (start, end) = node.type, self._span(node)
        if kind in _EXPANSIONS and (variable := _VARIABLE.search(self._source, start, end)):
            self._variables[start] = variable[1]
        elif kind == "variable_assignment":
            self._words.setdefault(start, self._word(start, end))
            self._script.variables_set.update(ASSIGNMENT.findall(self._source, start, end)[:1])
        elif kind in _WITH_WORDS:
            words = [self._word(*self._span(n)) for n in node.children_by_field_name("value")]
            self._words |= {word.start: word for word in words}
            if name := node.child_by_field_name("variable"):
                self._script.variables_set.add(variable_name := self._word(*self._span(name)).text)
                self._script.loops += [(variable_name, word) for word in words]
        elif kind in _REDIRECTS:
            self._read_redirect(node, nesting)

    def _read_redirect(self, node: Node, nesting: int) -> None:
        if redirection := self._redirection(node):
            self._script.redirections.append(redirection)
            if not redirection.is_document:
                self._words[redirection.target.start] = redirection.target
        if (body := self._body(node)) and body.is_expanded:
            self._read_expansions(body.start, body.end, nesting + 1)  # the grammar misses some

    def _body(self, redirect: Node) -> Body | None:
        opening, body = _child(redirect, "heredoc_start"), _child(redirect, "heredoc_body")
        if opening and body:
            return Body(*self._span(body), not set(opening.text or b"") & set(b"'\"\\"))
        name = redirect.child_by_field_name("destination")
        return self._bodies.get(self._span(name)[0]) if name else None

    def _read_expansions(self, position: int, end: int, nesting: int) -> None:
        while found := _EXPANDED.search(self._source, position, end):
            position = found.end()
            if found[1]:
                self._variables[found.start()] = found[1]
            elif found[2]:
                self._unread.append((*found.span(2), nesting))
            elif found[0] == "$(":
                position = _closing_bracket(self._source, position, end)
                self._unread.append((found.end(), position, nesting))

    def _add_to_outline(self, node: Node) -> None:
        kind, start = node.type, self._span(node)[0]
        if kind in _COMPOUNDS:
            marks = (child for child in node.children if not child.is_named)
            self._outline |= {self._span(mark)[0]: mark.type for mark in marks}
        elif kind == "heredoc_redirect" or (kind in _REDIRECTS and self._body(node)):
            self._outline[start] = "<<"
        elif kind == "redirected_statement" and not node.child_by_field_name("body"):
            self._outline[start] = ">"
        elif kind == "variable_assignment":
            self._outline.setdefault(start, "=")

    def _redirections(self, node: Node) -> Iterator[tuple[Redirection, list[Node]]]:
        """With each, the command's words that follow it, which the grammar puts inside it."""
        for redirect in (node, *node.children_by_field_name("redirect")):
            if redirection := self._redirection(redirect):
                further = redirect.children_by_field_name("destination")[1:]
                yield redirection, further + redirect.children_by_field_name("argument")

    def _redirection(self, node: Node) -> Redirection | None:
        operator = next((child.type for child in node.children if not child.is_named), "")
        if body := self._body(node):
            text = self._text[body.start : body.end]
            return Redirection(operator.ljust(2, "<"), Word(body.start, body.end, text, text))
        target = next((n for n in node.named_children if n.type != "file_descriptor"), None)
        return Redirection(operator, self._word(*self._span(target))) if target else None

    def _lines_of_words(self, nodes: list[Node]) -> list[list[Word]]:
        """The grammar cuts some words in two, and lets some commands run on over a line's end."""
        lines: list[list[tuple[int, int]]] = [[]]
        for start, end in sorted(map(self._span, nodes)):
            if start == end:  # a word that the grammar only wished for
                continue
            if (spans := lines[-1]) and (gap := self._source[spans[-1][1] : start]) != " ":
                gap = _CONTINUATION.sub("", gap)
                if not gap:
                    start = spans.pop()[0]
                elif "\n" in gap:
                    lines.append([])
            lines[-1].append((start, end))
        return [[self._word(*span) for span in spans] for spans in lines]

    def _span(self, node: Node) -> tuple[int, int]:
        return self._offset + node.start_byte, self._offset + node.end_byte

    def _word(self, start: int, end: int) -> Word:
        text = self._text[start:end]
        return Word(start, end, text, unquoted(text))


def _child(node: Node, kind: str) -> Node | None:
    return next((child for child in node.children if child.type == kind), None)


def _operands(test: Node) -> Iterator[Node]:
    """The words of `[ ... ]`, which the grammar reads as an expression."""
    stack = list(test.children)
    while stack:
        if (node := stack.pop()).type.endswith("_expression"):
            stack += node.children
        else:
            yield node


def _variables_set(command: Command) -> list[str]:
    if command.program == "read":
        return [word.value for word in command.words[1:]]
    return [found[1] for word in command.prefix if (found := ASSIGNMENT.match(word.value))]


def _closing_bracket(source: str, start: int, end: int) -> int:
    depth = 1
    for token in _BRACKET.finditer(source, start, end):
        depth += (token[0] == "(") - (token[0] == ")")
        if not depth:
            return token.start()
    return end
