"""A document's blocks, each with the folders from which its claims may be meant."""

import posixpath
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from retest.derive.claims.layout import Layout, is_outside, joined, upwards
from retest.language.inline import folded
from retest.language.languages import ENGLISH, language_of
from retest.model.document import Block, Document, Shape
from retest.model.finding import Finding, Result

REACH = 240  # characters of a sentence that are read on each side of a claim
MOST_NEARBY = 12

Verdict = tuple[Result, str]  # and its detail

_CODE_SPAN = re.compile(r"(?<![`\\])(`{1,3})(?!`)(.{1,600}?)(?<!`)\1(?!`)", re.DOTALL)
_ADDRESS = re.compile(r"(?<=\]\()[^()<\s]{1,600}|\b[a-z]{2,10}://[^\s)>]*[^\s)>.,;]")
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)(?<!\bex)[.!?][*_)]*\s|。")
_NAME = re.compile(r"[\w.@/-]+")
_TERM = re.compile(
    r"[|*` ]{0,8}+([\w.-]{1,99}+(?:/[\w./-]{0,200}+|(?<=\.\w\w)|(?<=\.\w\w\w)))[*`:\s]"
)
_HOST_FOLDER = re.compile(
    r"(?:^|/)\.(?:claude|cursor|github|agents?|windsurf|devin|cline|clinerules|kiro|gemini|codex)"
    r"(?:/.*)?$"
)


@dataclass(frozen=True)
class Passage:
    document: Document
    block: Block
    homes: tuple[str, ...]  # the document's folder and those above it, nearest first
    nearby: tuple[str, ...]  # folders that the block, or its section so far, names
    in_inventory: bool  # it is an item of a list whose other items open with real paths

    @property
    def is_code(self) -> bool:
        return self.block.shape is Shape.CODE

    @property
    def is_memory(self) -> bool:
        path = self.document.path
        return is_outside(path) or "memor" in path.lower() or "name" in self.document.front_matter

    @cached_property
    def is_foreign(self) -> bool:
        """Whether it is in a language other than English, whose hedges we would miss."""
        return not self.is_code and language_of(self.prose.replace("·", " ")) is not ENGLISH

    @cached_property
    def folders(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.homes + self.nearby))

    @cached_property
    def code_spans(self) -> list["Mention"]:
        found = () if self.is_code else _CODE_SPAN.finditer(self.block.text)
        return [Mention(self, span.start(2), span[2]) for span in found]

    @cached_property
    def prose(self) -> str:
        """The text, with code spans and addresses blotted out so that offsets still match."""
        return blotted(self.block.text)

    def find(self, pattern: re.Pattern[str]) -> Iterator[tuple["Mention", re.Match[str]]]:
        """Each match in the prose, as a mention of the text that stands there."""
        for found in () if self.is_code else pattern.finditer(self.prose):
            yield self.at(*found.span()), found

    def at(self, start: int, end: int) -> "Mention":
        return Mention(self, start, self.block.text[start:end])

    def lines(self) -> Iterator["Mention"]:
        for start, text in zip(self.line_starts, self.block.text.split("\n"), strict=True):
            yield Mention(self, start, text)

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(end.end() for end in re.finditer("\n", self.block.text))]


@dataclass(frozen=True)
class Mention:
    """A piece of a passage's text."""

    passage: Passage
    start: int
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def line(self) -> str:
        """Its line, as far as `REACH` on each side."""
        text = self.passage.block.text
        before = text[max(self.start - REACH, 0) : self.start].rpartition("\n")[2]
        return before + text[self.start : self.end + REACH].partition("\n")[0]

    @property
    def is_quoted(self) -> bool:
        return self.passage.block.text[self.start - 1 : self.start] == "`"

    @property
    def heads_inventory_item(self) -> bool:
        term = _TERM.match(self.passage.block.text) if self.passage.in_inventory else None
        return bool(term and term.start(1) == self.start)

    def part(self, start: int, end: int) -> "Mention":
        return Mention(self.passage, self.start + start, self.text[start:end])

    @cached_property
    def before(self) -> str:
        """Its sentence so far. In a code block, that is what introduces it."""
        if not self.passage.is_code:
            words = self.passage.prose[max(self.start - REACH, 0) : self.start]
            return _last_sentence(words)
        above = self.passage.block.text[max(self.start - REACH, 0) : self.start].split("\n")[-3:-1]
        comments = [line for line in above if line.lstrip().startswith("#")]
        return _last_sentence(" ".join([blotted(self.passage.block.lead[-REACH:]), *comments]))

    @cached_property
    def after(self) -> str:
        """The rest of its sentence. In a code block, that is the comment on its line."""
        if self.passage.is_code:
            rest = self.passage.block.text[self.end : self.end + REACH].partition("\n")[0]
            return folded(rest.partition("#")[2])
        words = self.passage.prose[self.end : self.end + REACH]
        return " ".join(folded(_SENTENCE_END.split(words)[0]).split())

    def finding(self, kind: str, result: Result, detail: str, *, portable: bool = True) -> Finding:
        document = self.passage.document
        return Finding(
            path=document.path,
            line=self.passage.block.line + bisect_right(self.passage.line_starts, self.start) - 1,
            claim=self.text.partition("\n")[0].strip(),
            kind=kind,
            result=result,
            detail=detail,
            portable=portable and not is_outside(document.path),
        )


def blotted(text: str) -> str:
    text = _CODE_SPAN.sub(lambda span: span[1] + "·" * len(span[2]) + span[1], text)
    return _ADDRESS.sub(lambda address: "·" * len(address[0]), text)


def passages_of(document: Document, layout: Layout) -> Iterator[Passage]:
    homes = _homes(document.path)
    scoped = _folders_named(
        " ".join(map(str, document.front_matter.values()))[:2000], homes, layout
    )
    headings: tuple[str, ...] | None = None
    titled: list[str] = []
    earlier: list[str] = []
    inventories = _inventories(document, layout)
    for block in document.blocks:
        if block.headings != headings:
            headings, earlier = block.headings, []
            titles = " ".join(heading[:REACH] for heading in headings)
            titled = _folders_named(f"{titles} {titles.lower()}", homes, layout)
        own = _folders_named(block.text, homes, layout)
        nearby = list(dict.fromkeys(own + titled + earlier + scoped))[:MOST_NEARBY]
        yield Passage(document, block, homes, tuple(nearby), _list_of(block) in inventories)
        earlier = list(dict.fromkeys(own + earlier))[:MOST_NEARBY]


def _list_of(block: Block) -> object:
    return block.shape, block.headings, block.lead, block.depth


def _inventories(document: Document, layout: Layout) -> set[object]:
    """The lists and tables in which most items open with a path that is there."""
    found = defaultdict(list)
    for block in document.blocks:
        if block.shape in (Shape.ITEM, Shape.ROW) and (term := _TERM.match(block.text)):
            found[_list_of(block)].append(bool(layout.ending_in(term[1].strip("/"))))
    return {key for key, there in found.items() if sum(there) >= max(2, 2 * len(there) / 3)}


def _homes(path: str) -> tuple[str, ...]:
    if is_outside(path):
        return ("",)
    folder = posixpath.dirname(path)
    # A file in `web/.cursor/rules/` speaks of `web/`.
    return tuple(dict.fromkeys((*upwards(_HOST_FOLDER.sub("", folder)), *upwards(folder))))


def _folders_named(text: str, homes: tuple[str, ...], layout: Layout) -> list[str]:
    folders = []
    for name in dict.fromkeys(_NAME.findall(text)):
        name = name.removeprefix("./").rstrip(".").strip("/")
        for home in homes:
            path = f"{home}/{name}" if home else name
            if "/" in name and not layout.is_folder(path):
                path = joined(path, "..")
            if name and path != home and layout.is_folder(path):
                folders.append(path)
    return folders


def _last_sentence(words: str) -> str:
    return " ".join(folded(_SENTENCE_END.split(words)[-1]).split())
