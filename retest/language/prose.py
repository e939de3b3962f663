"""A stretch of a document, and the pieces of it that something is asked about."""

import posixpath
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby, pairwise
from typing import Self

from retest.language.cues import cue
from retest.language.inline import BLOT, CODE_SPAN, blotted, folded, readable, sentence_ends
from retest.model.document import Block, Shape

REACH = 400  # characters of a sentence that are read on each side of a mention
LONGEST_SENTENCE = 800
_CONTEXT = 500  # characters either side of a sentence
_LINES_IN_A_COMMENT = 5  # that are read of one
_WEB_LINK = re.compile(r"\[([^\[\]]{1,300})\]\((https?://[^\s()]{1,500})")
_SHELLS = ("bash", "sh", "shell", "zsh", "fish", "console", "shell-session", "powershell", "pwsh")


@dataclass(frozen=True)
class Passage:
    """A block, a rule or one sentence of either. Those that read alike are equal."""

    text: str
    path: str = ""  # of its file
    headings: tuple[str, ...] = ()  # those above it, outermost first
    lead: str = ""  # the item or paragraph that introduces it
    language: str | None = None  # of a code block, "" if it names none; None for prose
    context: str = ""  # of a sentence: itself, with those around it
    links: tuple[tuple[str, str], ...] = ()  # the words and web address of each in its block
    line: int = field(default=0, compare=False)

    @classmethod
    def of(cls, block: Block, path: str) -> Self:
        language = block.language if block.shape is Shape.CODE else None
        links = tuple((readable(words), url) for words, url in _WEB_LINK.findall(block.text))
        return cls(
            block.text, path, block.headings, block.lead, language, links=links, line=block.line
        )

    @property
    def is_code(self) -> bool:
        return self.language is not None

    @property
    def is_shell(self) -> bool:
        return self.language in _SHELLS

    @property
    def heading(self) -> str:
        return "".join(self.headings[-1:])

    @property
    def titles(self) -> str:
        """All that says what it is about: its headings and its lead."""
        return " / ".join((*self.headings, self.lead[:200]))

    @property
    def folder(self) -> str:
        """The part of the project that its file speaks for: `web` for `web/.cursor/rules/a.mdc`."""
        folder = "" if posixpath.isabs(self.path) else posixpath.dirname(self.path)
        return re.sub(r"(?:^|/)\..*", "", folder)

    def is_under(self, file: str) -> bool:
        """Whether a manifest or settings file is in its folder, or in one above."""
        return f"{self.folder}/".startswith(file[: file.rfind("/") + 1])

    @cached_property
    def prose(self) -> str:
        """The text, with code and addresses blotted out so that offsets still match."""
        return blotted(self.text)

    @cached_property
    def code_spans(self) -> list["Mention"]:
        found = () if self.is_code else CODE_SPAN.finditer(self.text)
        spans = (span for span in found if not self.text.endswith("\\", 0, span.start()))
        return [Mention(self, span.start(2), span[2], len(span[1])) for span in spans]

    @cached_property
    def surroundings(self) -> "Passage":
        """A sentence's context, to be read as a whole."""
        return replace(self, text=self.context)

    def in_code(self, position: int) -> bool:
        return self.prose[position] in (BLOT, "`")

    def says(self, cue_name: str) -> bool:
        """Whether its prose, outside code spans, has that cue."""
        return cue(cue_name).search(self.prose) is not None

    def at(self, start: int, end: int) -> "Mention":
        return Mention(self, start, self.text[start:end])

    def find(self, pattern: re.Pattern[str]) -> Iterator[tuple["Mention", re.Match[str]]]:
        """Each match in the prose, as a mention of the text that stands there."""
        for found in () if self.is_code else pattern.finditer(self.prose):
            yield self.at(*found.span()), found

    def lines(self) -> Iterator["Mention"]:
        for start, text in zip(self._line_starts, self.text.split("\n"), strict=True):
            yield Mention(self, start, text)

    def start_of(self, line: int) -> int:
        return self._line_starts[line - self.line]

    def line_at(self, position: int) -> int:
        return self.line + bisect_right(self._line_starts, position) - 1

    def sentences(self) -> Iterator["Passage"]:
        """Any that is too long to be one is left out."""
        for start, end in pairwise([0, *self._ends]):
            if end - start <= LONGEST_SENTENCE and self.text[start:end].strip():
                context = self.text[max(start - _CONTEXT, 0) : end + _CONTEXT]
                text = self.text[start:end]
                yield replace(self, text=text, context=context, line=self.line_at(start))

    def sentence_around(self, position: int) -> tuple[int, int]:
        index = min(bisect_right(self._ends, position), len(self._ends) - 1)
        return self._ends[index - 1] if index else 0, self._ends[index]

    @cached_property
    def introduction(self) -> str:
        """The last sentence of its lead, folded and blotted."""
        return last_sentence(self.lead)

    @cached_property
    def comments_by_line(self) -> list[list[str]]:
        """Of code. A comment heads the lines up to the next, or to a blank one.

        One that heads nothing speaks of the lines above it.
        """
        lines = (line.strip() for line in self.text.split("\n"))
        runs = [list(run) for _, run in groupby(lines, lambda line: (not line, line[:1] == "#"))]
        padded = [[""], *runs, [""], [""]]
        found = []
        for above, run, below, further in zip(padded, runs, padded[2:], padded[3:], strict=False):
            around = above[-_LINES_IN_A_COMMENT:][::-1]
            around += [] if further[0] else below[:1]
            found += [[line for line in around if line.startswith("#")]] * len(run)
        return found

    @cached_property
    def _ends(self) -> list[int]:
        return sentence_ends(self.text)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(end.end() for end in re.finditer("\n", self.text))]


@dataclass(frozen=True)
class Mention:
    """A piece of a passage's text."""

    passage: Passage
    start: int
    text: str
    ticks: int = 0  # on each side, if it is a whole code span

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def opening(self) -> int:
        """Where it starts, with its backticks."""
        return self.start - self.ticks

    @property
    def closing(self) -> int:
        return self.end + self.ticks

    @property
    def line(self) -> int:
        return self.passage.line_at(self.start)

    @property
    def whole_line(self) -> str:
        """As far as `REACH` on each side."""
        text = self.passage.text
        before = text[max(self.start - REACH, 0) : self.start].rpartition("\n")[2]
        return before + text[self.start : self.end + REACH].partition("\n")[0]

    @property
    def is_quoted(self) -> bool:
        return self.passage.text[self.start - 1 : self.start] == "`"

    @property
    def is_in_first_sentence(self) -> bool:
        passage = self.passage
        is_first = not passage.context or passage.context.startswith(passage.text)
        return is_first and passage.sentence_around(self.start)[0] == 0

    @property
    def comments(self) -> list[str]:
        """In a code block, the lines of comment that speak of its line, nearest first."""
        return self.passage.comments_by_line[self.line - self.passage.line]

    def part(self, start: int, end: int) -> "Mention":
        return Mention(self.passage, self.start + start, self.text[start:end])

    @cached_property
    def before(self) -> str:
        """Its sentence so far, folded and blotted. In a code block, that is what introduces it."""
        passage, farthest = self.passage, max(self.start - REACH, 0)
        if passage.is_code:
            above = passage.text[farthest : self.start].split("\n")[-3:-1]
            comments = (line for line in above if line.lstrip().startswith("#"))
            return last_sentence(" ".join([passage.lead, *comments]))
        start = max(passage.sentence_around(self.start)[0], farthest)
        return _tidy(passage.prose[start : self.start])

    @cached_property
    def after(self) -> str:
        """The rest of its sentence. In a code block, that is the comment on its line."""
        passage, farthest = self.passage, self.end + REACH
        if passage.is_code:
            return _tidy(passage.text[self.end : farthest].partition("\n")[0].partition("#")[2])
        end = min(passage.sentence_around(max(self.end - 1, self.start))[1], farthest)
        return _tidy(passage.prose[self.end : end])


def last_sentence(text: str) -> str:
    text = text[-REACH:].rstrip()
    return _tidy(blotted(text)[max([0, *sentence_ends(text)[:-1]]) :])


def _tidy(words: str) -> str:
    return re.sub(r"\s+", " ", folded(words))
