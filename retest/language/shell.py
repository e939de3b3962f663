"""Reads shell scripts, and never runs them. The grammar is tree-sitter's for Bash."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Language, Node


@dataclass(frozen=True)
class Word:
    start: int  # in characters, from the start of the script
    end: int
    text: str  # as written
    value: str  # with its quoting removed


@dataclass(frozen=True)
class Redirection:
    operator: str  # without the number before it: `2>` is `>`
    target: Word


@dataclass(frozen=True)
class Command:
    words: tuple[Word, ...]  # from the program on: after assignments, and wrappers such as sudo
    redirections: tuple[Redirection, ...] = ()

    @property
    def program(self) -> str:
        return self.words[0].value


def commands_in(script: str) -> list[Command]:
    """Every simple command, in order, of a script as people write one in documentation."""
    return _Reader(script, _PROSE.sub(_plain, _for_the_grammar(script))).read()


# The grammar reads a copy of the same length, in which whatever would mislead it is blanked out.
# Words are then cut from the original.
_MISREAD = re.compile(
    r"[^\t\n\r -~]"  # so that a byte is a character
    r"|(?<!\S)\$(?=\s)"  # it would join the next word
    r"|\\[\\ ]"  # an escaped space would end a word
    r"|(?<=\n)\\(?=\w)"  # `\ls` would join the line before
)
_PROSE = re.compile(
    r"(?P<prompt>^[ \t]*+(?:_(?= \S)|%(?= \S)|>(?= \w+ [\w-])))"
    r"|(?<!<)<[\w.@-][\w ./:|,=@*-]{0,60}(?<! )(?<! \d)>"  # <target>
    r"|(?<!\S)\[[\w.-][\w ./:|,=-]{0,60}\]"  # [options]
    r"|(?<=[\w\]>] )[\w:.=-]++(?:\|[\w:.-]++)++(?=[ \t]*+(?:$|#|&&|;))"  # build|test
    r"|(?<=\w\w)'(?=(?:s|t|ll|re|ve|d) [^'\n]*+$|(?:s|t)$)",  # don't
    re.MULTILINE,
)
_LINE = re.compile(
    r"""(?:\\\r?\n|(?<!<)<<-?[ ]?["'\\]?(?P<terminator>\w++)|[^\n])*+\n?"""  # with continuations
)
_LINES_IN_A_STATEMENT = 60  # how far to look for the end of one that a line leaves open
_RETRIED_CHARACTERS = 100_000
_MAX_NESTING = 20  # of substitutions, each of which is also a word that holds all those within it

_SIMPLE = ("command", "declaration_command", "unset_command", "test_command")
_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_SEQUENCES = ("list", "pipeline", "negated_command")
_SUBSTITUTIONS = ("command_substitution", "process_substitution")
_SUBSTITUTED = re.compile(r"\\.|`((?:\\.|[^`\\])*+)`|\$\((?!\()", re.DOTALL)
_BRACKET = re.compile(r"""\\.|'[^'\n]*'|"[^"\n]*"|[()]""", re.DOTALL)
_QUOTED = re.compile(r"""\\(.)|\$?'([^']*)'|"((?:\\.|[^"\\])*+)\"""", re.DOTALL)
_ESCAPED_IN_QUOTES = re.compile(r'\\(?:\n|([$`"\\]))')
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*\+?=")
_KEYWORDS = {"!", "{", "}", "if", "then", "elif", "else", "fi", "while", "do", "done", "esac"}
# Programs that run the rest of their words, each with those of its flags that take a value.
_WRAPPERS = {
    "command": (),
    "corepack": (),
    "env": ("-u", "--unset", "-C", "--chdir"),
    "exec": ("-a",),
    "nice": ("-n",),
    "nohup": (),
    "sudo": ("-u", "--user", "-g", "--group"),
    "time": ("-f", "-o"),
    "timeout": ("-s", "--signal", "-k", "--kill-after"),
}
_RUNS_NOTHING = re.compile(r"command -[vV]|corepack (?!(?:npm|npx|pnpm|pnpx|yarn)\b).*")


class _Reader:
    def __init__(self, script: str, source: str) -> None:
        self._script = script
        self._source = source
        self._commands: list[Command] = []
        self._retries_left = _RETRIED_CHARACTERS
        self._offset = 0  # of the tree that is being read

    def read(self) -> list[Command]:
        parts = [(0, len(self._source), 0)]
        while parts:
            start, end, nesting = parts.pop()
            for offset, root in self._trees(start, end):
                self._offset = offset
                parts += self._read_tree(root, nesting)
        return sorted(self._commands, key=lambda command: command.words[0].start)

    def _trees(self, start: int, end: int) -> Iterator[tuple[int, "Node"]]:
        """One tree, or where that is broken one for each statement, so that no error spreads."""
        whole = _parse(self._source[start:end])
        if not whole.has_error:
            yield start, whole
            return
        ends = list(self._line_ends(start, end))
        line = 0
        while line < len(ends):
            root = _parse(self._source[start : ends[line]])
            further = range(line + 1, min(line + _LINES_IN_A_STATEMENT, len(ends)))
            for last in further if root.has_error else ():
                self._retries_left -= ends[last] - start
                if self._retries_left < 0:
                    break
                if not (longer := _parse(self._source[start : ends[last]])).has_error:
                    root, line = longer, last
                    break
            yield start, root
            start, line = ends[line], line + 1

    def _line_ends(self, start: int, end: int) -> Iterator[int]:
        """A line takes in its continuations and its here-document."""
        while start < end and (line := _LINE.match(self._source, start, end)):
            start = line.end()
            if line["terminator"]:
                closing = re.compile(rf"^\s*?{line['terminator']}\r?$\n?", re.MULTILINE)
                found = closing.search(self._source, start, end)
                start = found.end() if found else end
            yield start

    def _read_tree(self, root: "Node", nesting: int) -> Iterator[tuple[int, int, int]]:
        """Notes its commands, and gives the parts that must be parsed by themselves."""
        stack: list[tuple[Node, Sequence[Node], int]] = [(root, (), nesting)]
        while stack:
            node, redirects, nesting = stack.pop()
            kind, children = node.type, node.named_children
            nesting += kind in _SUBSTITUTIONS
            if nesting > _MAX_NESTING:
                continue
            # The grammar misses substitutions in a here-document, and joins `a` `b` into one.
            if kind == "heredoc_redirect":
                children = [child for child in children if child.type != "heredoc_body"]
                if body := self._expanded_body(node):
                    yield from ((*part, nesting + 1) for part in self._substitutions(body))
            elif kind == "command_substitution" and node.children[0].type == "`":
                yield from ((*part, nesting) for part in self._substitutions(node))
                continue
            if kind in _SIMPLE:
                self._read_command(node, redirects)
                redirects = ()
            elif kind == "redirected_statement":
                redirects = [*(c for c in children if c.type in _REDIRECTS), *redirects]
            for child in children:
                passed_over = kind in _SEQUENCES and child != children[-1]
                inherited = () if passed_over or child.type in _REDIRECTS else redirects
                stack.append((child, inherited, nesting))

    def _read_command(self, node: "Node", redirects: Sequence["Node"]) -> None:
        pieces = list(_operands(node)) if node.type == "test_command" else node.children
        arguments = [piece for piece in pieces if piece.type not in (*_REDIRECTS, "comment")]
        redirections = []
        for redirect in (*(piece for piece in pieces if piece.type in _REDIRECTS), *redirects):
            for operator, target, rest in _redirections(redirect):
                redirections.append(Redirection(operator, self._word(*self._span(target))))
                arguments += rest
        for words in self._lines_of_words(arguments):
            if words := _unwrapped(words):
                self._commands.append(Command(tuple(words), tuple(redirections)))

    def _lines_of_words(self, nodes: list["Node"]) -> list[list[Word]]:
        """The grammar cuts some words in two, and lets some commands run on over a line's end."""
        lines: list[list[tuple[int, int]]] = [[]]
        for start, end in sorted(self._span(node) for node in nodes):
            if start == end:
                continue
            if spans := lines[-1]:
                gap = re.sub(r"\\\r?\n", "", self._source[spans[-1][1] : start])
                if not gap:
                    start = spans.pop()[0]
                elif "\n" in gap:
                    lines.append([])
            lines[-1].append((start, end))
        return [[self._word(*span) for span in spans] for spans in lines]

    def _expanded_body(self, heredoc: "Node") -> "Node | None":
        parts = {child.type: child for child in heredoc.children}
        opening = parts.get("heredoc_start")
        is_plain = opening and re.search(rb"""['"\\]""", opening.text or b"")
        return None if is_plain else parts.get("heredoc_body")

    def _substitutions(self, node: "Node") -> Iterator[tuple[int, int]]:
        position, end = self._span(node)
        while found := _SUBSTITUTED.search(self._source, position, end):
            position = found.end()
            if found[1]:
                yield found.span(1)
            elif found[0] == "$(":
                position = _closing_bracket(self._source, position, end)
                yield found.end(), position

    def _span(self, node: "Node") -> tuple[int, int]:
        return self._offset + node.start_byte, self._offset + node.end_byte

    def _word(self, start: int, end: int) -> Word:
        text = self._script[start:end]
        return Word(start, end, text, _QUOTED.sub(_unquoted, text))


@cache
def _bash() -> "Language":
    import tree_sitter_bash
    from tree_sitter import Language

    return Language(tree_sitter_bash.language())


def _parse(source: str) -> "Node":
    from tree_sitter import Parser

    return Parser(_bash()).parse(source.encode()).root_node  # threads cannot share a parser


def _for_the_grammar(script: str) -> str:
    return _MISREAD.sub(lambda found: "_" * len(found[0]), script)


def _plain(found: re.Match[str]) -> str:
    return (" " if found["prompt"] else "_") * len(found[0])


def _operands(test: "Node") -> Iterator["Node"]:
    """The words of `[ ... ]`, which the grammar reads as an expression."""
    stack = [test]
    while stack:
        node = stack.pop()
        if node is test or node.type.endswith("_expression"):
            stack += node.children
        else:
            yield node


def _redirections(redirect: "Node") -> Iterator[tuple[str, "Node", list["Node"]]]:
    """Each operator and target, and the command's further words, which the grammar puts here."""
    operator = next((child.type for child in redirect.children if not child.is_named), "")
    operands = [child for child in redirect.named_children if child.type != "file_descriptor"]
    if redirect.type == "heredoc_redirect" and operands:
        yield operator, operands[0], redirect.children_by_field_name("argument")
        for inner in redirect.children_by_field_name("redirect"):
            yield from _redirections(inner)
    elif operands:
        yield operator, operands[0], operands[1:]


def _closing_bracket(source: str, start: int, end: int) -> int:
    depth = 1
    for token in _BRACKET.finditer(source, start, end):
        depth += (token[0] == "(") - (token[0] == ")")
        if not depth:
            return token.start()
    return end


def _unquoted(quoted: re.Match[str]) -> str:
    escaped, single, double = quoted.groups()
    if double is not None:
        return _ESCAPED_IN_QUOTES.sub(r"\1", double)
    return single if escaped is None else escaped.strip("\n")


def _unwrapped(words: list[Word]) -> list[Word]:
    """From the program on. A wrapper with nothing to run is itself the program."""
    at, wrapper = 0, len(words)
    while at < len(words):
        name = posixpath.basename(words[at].value)
        if _ASSIGNMENT.match(words[at].text) or words[at].text in _KEYWORDS:
            at += 1
            continue
        called = " ".join(word.value for word in words[at : at + 2])
        if name not in _WRAPPERS or _RUNS_NOTHING.fullmatch(called):
            return words[at:]
        wrapper, at = at, at + 1
        while at < len(words) and words[at].value.startswith("-"):
            at += 2 if words[at].value in _WRAPPERS[name] else 1
        at += name == "timeout"  # its duration
    return words[wrapper:]
