"""A note's sentences, and whether what one says is said of this machine, today."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property, lru_cache
from itertools import pairwise

from retest.derive.claims.claim import Claim
from retest.derive.claims.doubts import Doubt
from retest.instructions.memory import index_summary, memory_type
from retest.language.cues import cue
from retest.language.inline import BLOT, CODE_SPAN, sentence_ends, with_plain_marks
from retest.language.prose import LONGEST_SENTENCE, Mention, Passage
from retest.model.document import Block, Document, Shape
from retest.probes import AnyOf, Probe
from retest.repo.paths import joined

_CONTEXT = 1500  # characters of a note that are read on each side of a sentence
_BLOCKS = 20  # and how many of its blocks
_LONGEST_FENCE = 3000  # a longer one is a script or a log, and no advice
_NOTE_FILE = re.compile(r"[\w./-]{1,200}\.md\b")
_SHORT_MONTH = re.compile(r"(?:Jan|Feb|Mar|Apr|Aug|Sep|ept|Oct|Nov|Dec)\. \d")  # ends no sentence
_KEPT = re.compile(r"`[^`]{1,400}`|\*{2,3}|\s+|(?:[^`*\s]+ (?=\S))*[^`*\s]+|.")
_SUMMARY = re.compile(r"""^description: *["']?(.*?)["']? *$""", re.MULTILINE)
_NO_WORDS = re.compile(
    r"(?<![\w/])(?:~|\$\{?HOME\}?)?/[^\s`,;)]*[^\s`,;).:]|\b\w++://\S+|\]\([^)]{0,500}+\)"
)


class Whereabouts(Enum):
    HERE = auto()
    ELSEWHERE = auto()


@dataclass(frozen=True)
class Remark:
    """A sentence of a note, or a whole fence. Offsets are those of `text`."""

    note: Document
    passage: Passage  # its block
    text: str  # a sentence is on one line, without bold
    origins: Sequence[int]  # where each character is in the passage
    earlier: str  # what sets its scene: titles and the text before it, on a line each
    later: str  # the rest of its block, or of a note that holds one fact
    summed_up: str = ""  # of a header's summary or a line of an index: the text that it stands for

    @cached_property
    def words(self) -> str:
        """Its text with paths, addresses and commands blotted out."""
        return _words_of(self.text)

    def claim(
        self, span: tuple[int, int], kind: str, *probes: Probe, doubt: str | None = None
    ) -> Claim:
        """With a doubt, nothing is looked at: that it is so here would be mere chance."""
        return Claim(self.mention(*span), kind, () if doubt else probes, doubt=doubt)

    def mention(self, start: int, end: int) -> Mention:
        """It takes in the backtick that closes or opens a code span of its own."""
        if self.text.count("`", start, end) % 2:
            opens_inside = self.text.count("`", 0, start) % 2
            start, end = (self.text.rfind("`", 0, start), end) if opens_inside else (start, end + 1)
        return self.passage.at(self.origins[start], self.origins[min(end, len(self.text)) - 1] + 1)

    def opens_block(self, start: int) -> bool:
        return not self.passage.text[: self.origins[start]].strip("*| ")

    def clause(self, start: int, end: int) -> tuple[str, str]:
        """The words of its clause, before and after a stretch."""
        if self.passage.is_code:
            around = self.passage.at(start, end)
            return around.before, around.after
        gap = cue("notes.between_clauses")
        return gap.split(self.words[:start])[-1], gap.split(self.words[end:], maxsplit=1)[0]

    def doubt(self, start: int, end: int) -> Doubt | None:
        """Why a stretch may not be said of this machine, today."""
        if self.place(start, end) is Whereabouts.ELSEWHERE:
            return Doubt.OTHER_MACHINE
        return self.doubt_of_time(start, end)

    def doubt_of_time(self, start: int, end: int) -> Doubt | None:
        """Why it may not be said of today."""
        before, after = self.clause(start, end)
        opening = before if self.passage.is_code else self.words[:start]
        if trouble := cue("notes.on_trouble").match(opening):
            opening, before = opening[trouble.end() :], before.removeprefix(trouble[0])
        if cue("notes.supposing").search(cue("notes.full_break").split(opening)[-1]):
            return Doubt.SUPPOSED
        if cue("notes.question").search(after) or self.passage.text.startswith("[ ]"):
            return Doubt.SUPPOSED
        if self._is_under("notes.title_of_plans", start):
            return Doubt.SUPPOSED
        if self.is_an_example(start):
            return Doubt.EXAMPLE
        if self.is_set_aside(start, end) or self._is_narrated(before, self.words[start:end], after):
            return Doubt.PAST
        return None

    def is_set_aside(self, start: int, end: int) -> bool:
        """Struck out, under a title of the past, or put right further on."""
        return bool(
            self.passage.text.count("~~", 0, self.origins[start]) % 2
            or self._is_under("notes.title_of_the_past", start)
            or cue("notes.correction").search(f"{self.words[end:]}\n{self.later}\n{self.summed_up}")
        )

    def is_an_example(self, start: int) -> bool:
        """Under a title that says so, or part of the way through a quotation."""
        opening = "" if self.passage.is_code else self.words[:start]
        is_quoted = opening.count('"') % 2 == 1 and " " in opening.rpartition('"')[2]
        return is_quoted or self._is_under("notes.title_of_examples", start)

    def place(self, start: int, end: int) -> Whereabouts | None:
        """The nearest words that name one decide: in its clause, before it, then after it."""
        if self._opens_with_setting(start):
            return Whereabouts.ELSEWHERE
        before, after = self.clause(start, end)
        own = _places_in(before + self.words[start:end])[-1:] + _places_in(after)[:1]
        if own:
            return Whereabouts.ELSEWHERE if Whereabouts.ELSEWHERE in own else Whereabouts.HERE
        rest = "" if self.passage.is_code else self.words[end + len(after) :]
        if cue("notes.afterthought").match(rest):
            return Whereabouts.ELSEWHERE
        if said := _places_in(self.words[:start]):
            return said[-1]
        if self._is_beside_login(start, end):
            return Whereabouts.ELSEWHERE
        return self._place_of_scene

    @cached_property
    def is_about_machine(self) -> bool:
        """Whether it, or a title above it, speaks of this machine."""
        titles = (self.passage.heading, self.passage.lead, self.words.partition(":")[0])
        return bool(
            cue("notes.this_machine").search(f"{self.earlier[-300:]}\n{self.words}")
            or any(map(cue("notes.title_of_machine").search, (_name_of(self.note), *titles[:2])))
            or cue("notes.title_of_machine").fullmatch(titles[2])
        )

    def _is_under(self, title: str, start: int) -> bool:
        """Its heading, the line that leads into its list, or a label that opens it."""
        label = self.words[:start].rpartition(":")[0]
        return any(map(cue(title).match, (self.passage.heading, self.passage.lead, label)))

    def _opens_with_setting(self, start: int) -> bool:
        """As "Under cron, …" does. That has a PATH of its own, so the word places nothing."""
        is_set = not self.passage.is_code and cue("notes.setting").match(self.words[:start])
        return bool(is_set) and Whereabouts.HERE not in _places_in(self.words.replace("PATH", ""))

    def _is_beside_login(self, start: int, end: int) -> bool:
        """A note that tells how to log in somewhere is about that place, but for the key."""
        text = self.note.text if memory_type(self.note) else self.passage.text
        return "/.ssh/" not in self.text[start:end] and _tells_of_login(text)

    @cached_property
    def _place_of_scene(self) -> Whereabouts | None:
        """A summary leaves out much, so the text's setting is its own."""
        places = _places_in(self.earlier)[-1:] or _places_in(self.summed_up[:_CONTEXT])
        return next(iter(places), None)

    @staticmethod
    def _is_narrated(before: str, own: str, after: str) -> bool:
        if cue("notes.hearsay").search(before) or cue("notes.former").search(before):
            return True
        if cue("notes.present_before").search(before) or cue("notes.present").match(after):
            return False
        if cue("notes.present").search(own):
            return False
        if cue("notes.called_old").search(before):
            return True
        return bool(cue("notes.past").search(f"{before}{BLOT}{after.partition(', and ')[0]}"))


def any_of(probes: Sequence[Probe]) -> Probe:
    return probes[0] if len(probes) == 1 else AnyOf(tuple(probes))


def remarks_in(note: Document, others: Mapping[str, Document]) -> Iterator[Remark]:
    """Those of its text, and then those of the summary in its header. `others` are by path."""
    name, summary = _name_of(note), _summary_of(note)
    texts = [_words_of(_flattened(block.text)[0]) for block in note.blocks]
    is_one_fact = memory_type(note) is not None
    for number, block in enumerate(note.blocks):
        scene = [name, _words_of(summary.text) if summary and is_one_fact else ""]
        scene += map(_words_of, block.headings)
        if is_one_fact:  # an item speaks for itself, but a paragraph sets the scene for the next
            scene += (
                texts[above]
                for above in range(max(number - _BLOCKS, 0), number)
                if note.blocks[above].shape is Shape.PARAGRAPH
                and note.blocks[above].headings == block.headings
            )
        scene += map(_words_of, filter(None, (block.lead, block.header)))
        later = "\n".join(texts[number + 1 : number + _BLOCKS]) if is_one_fact else ""
        indexed = _indexed_by(block, note, others)
        whole = Remark(note, Passage.of(block, note.path), "", (), "\n".join(scene), later, indexed)
        yield from _sentences(whole)
    if summary:
        text = "\n".join(texts[:_BLOCKS])
        yield from _sentences(Remark(note, summary, "", (), name, text, text))


def _sentences(block: Remark) -> Iterator[Remark]:
    passage, earlier, later = block.passage, block.earlier[-_CONTEXT:], block.later[:_CONTEXT]
    if passage.is_code:
        if len(text := passage.text) <= _LONGEST_FENCE:
            yield replace(block, text=text, origins=range(len(text)), earlier=earlier, later=later)
        return
    text, origins = _flattened(passage.text)
    words = _words_of(text)
    *ends, last = sentence_ends(text)
    ends = [end for end in ends if not _SHORT_MONTH.fullmatch(text, end - 5, end + 1)]
    for start, end in pairwise([0, *ends, last]):
        if 0 < end - start <= LONGEST_SENTENCE:
            yield replace(
                block,
                text=text[start:end].rstrip(),
                origins=origins[start:end],
                earlier=f"{earlier}\n{words[max(start - _CONTEXT, 0) : start]}",
                later=f"{words[end : end + _CONTEXT]}\n{later}",
            )


def _indexed_by(block: Block, index: Document, others: Mapping[str, Document]) -> str:
    """The words of the note that a line of an index points to."""
    link = index_summary(index, block) is not None and _NOTE_FILE.search(block.text)
    note = others.get(joined(posixpath.dirname(index.path), link[0])) if link else None
    texts = (_flattened(each.text)[0] for each in note.blocks[:_BLOCKS]) if note else ()
    return "\n".join(map(_words_of, texts))


def _name_of(note: Document) -> str:
    return re.sub(r"[-_]", " ", str(note.front_matter.get("name", "")))


def _summary_of(note: Document) -> Passage | None:
    header = note.text.partition("\n---")[0] if note.front_matter else ""
    found = _SUMMARY.search(header)
    line = header.count("\n", 0, found.start()) + 1 if found else 0
    return Passage(found[1], note.path, line=line) if found and found[1] else None


def _flattened(text: str) -> tuple[str, list[int]]:
    """On one line and without bold, with the offset that each character had."""
    kept: list[str] = []
    origins: list[int] = []
    for found in _KEPT.finditer(text):
        piece = " " if found[0].isspace() else "" if found[0].startswith("**") else found[0]
        kept.append(piece.replace("\n", " "))
        origins += range(found.start(), found.start() + len(piece))
    return with_plain_marks("".join(kept)), origins


def _words_of(text: str) -> str:
    def blot(found: re.Match[str]) -> str:
        return BLOT * len(found[0])

    def if_long(span: re.Match[str]) -> str:
        return span[1] + BLOT * len(span[2]) + span[1] if " " in span[2] else span[0]

    return _NO_WORDS.sub(blot, CODE_SPAN.sub(if_long, text))


@lru_cache(maxsize=1)  # each sentence of a text asks in turn
def _tells_of_login(text: str) -> bool:
    return bool(cue("notes.login").search(text))


def _places_in(words: str) -> list[Whereabouts]:
    found = cue("notes.place").finditer(words)
    return [Whereabouts.HERE if each["here"] else Whereabouts.ELSEWHERE for each in found]
