"""A sentence of an instruction file, and what a recipe makes of it."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from retest.probes import Probe

LONGEST_SENTENCE = 800
_REACH = 500  # characters either side of a sentence that count as its context

_SPAN = re.compile(r"(?<!`)(`{1,2})(?!`)([^`]{1,300})\1(?!`)")
_END = re.compile(
    rf"{_SPAN.pattern}|(?P<end>(?<!e\.g)(?<!i\.e)(?<!etc)(?<!vs)[.!?][*_)]{{0,3}}\s+(?![a-z]\b)"
    r"|\n(?=\s{0,12}(?:[-*+]|\d{1,3}\.) |\n))"
)
_VERB = r"(?:us(?:e|ing)|run(?:ning)?|call(?:ing)?|invoke|import|add|install|introduce)"
# The last of these before a word says whether that word is ordered or forbidden.
_STANCE = re.compile(
    r"(?P<against>(?:\b(?:not?|never|nor|neither|avoid|without|instead of|rather than|over"
    r"|vs|versus|forbidden|banned|stop|unlike|except|cannot|dont)\b|n['\u2019]t\b|\u274c)"
    rf"(?:[\s*_:]+(?:(?:ever|directly|manually|just|try|need|to|be)\s+){{0,3}}{_VERB}"
    rf"(?: or {_VERB})?\b)?)"
    r"|\b(?:use|run|call|prefer|always|only|but|because|since|so)\b|[;\u2014]| -{1,2} |\.\s",
    re.IGNORECASE,
)
_DISMISSED = re.compile(
    r"[`*_]*(?: \w+)? (?:is|are|was|were|does|do|has been|must|should|will) ?(?:n['\u2019]t|not\b"
    r"|never|forbidden|banned|disabled|unsupported|broken|gone)"
    r"|[`*_]*,? or (?:similar|an? |other|equivalent)",
    re.IGNORECASE,
)
_SUPPOSED = re.compile(
    r"\b(?:if|unless|whether|e\.g|for (?:example|instance)|such as|like|examples?|consider|may"
    r"|might|could|would)\b",
    re.IGNORECASE,
)
_ANOTHER_TIME = re.compile(
    r"\b(?:previously|formerly|used to be|no longer|any ?more|migrat(?:ed|ing|ion)|legacy"
    r"|deprecated|removed|dropped|replac(?:ed|es|ing)|switched|moved|old|was|were|planned|future"
    r"|todo|eventually|optional(?:ly)?|alternative(?:ly|s)?)\b",
    re.IGNORECASE,
)
_REASON = re.compile(r"\b(?:because|since|due to|until)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Mention:
    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Statement:
    text: str
    context: str  # with the sentences around it
    path: str  # of its file
    headings: str = ""
    line: int = 0

    @property
    def folder(self) -> str:
        """The part of the project that its file speaks for."""
        if posixpath.isabs(self.path):
            return ""
        return re.sub(r"(?:^|/)\..*", "", posixpath.dirname(self.path))

    def is_under(self, file: str) -> bool:
        """Whether a manifest or settings file is in its folder, or in one above."""
        return f"{self.folder}/".startswith(file[: file.rfind("/") + 1])

    @cached_property
    def spans(self) -> list[Mention]:
        """Its code spans."""
        return [Mention(found[2].strip(), *found.span()) for found in _SPAN.finditer(self.text)]

    @cached_property
    def passage(self) -> "Statement":
        """Its context, read as one statement."""
        return Statement(self.context, self.context, self.path)

    @cached_property
    def prose(self) -> str:
        """The text with its code spans blanked, so that positions stay the same."""
        return _SPAN.sub(lambda found: "\0" * len(found[0]), self.text)

    def in_code(self, position: int) -> bool:
        return self.prose[position] == "\0"

    def says(self, pattern: str) -> bool:
        return re.search(pattern, self.prose, re.IGNORECASE) is not None

    def forbids(self, start: int) -> bool:
        """Whether the words at a position are what must not be used."""
        stances = list(_STANCE.finditer(self.prose, 0, start))
        return bool(stances and stances[-1]["against"])

    def asserts(self, start: int, end: int) -> bool:
        """Whether some words are said of this project today: not denied, supposed or recalled."""
        return not (
            self.forbids(start)
            or _DISMISSED.match(self.text, end)
            or _SUPPOSED.search(self.prose, 0, start)
            or self.recalls(end)
        )

    def recalls(self, position: int) -> bool:
        """Whether it tells of another time here. A reason that follows may be history."""
        reason = _REASON.search(self.prose, position)
        return bool(
            _ANOTHER_TIME.search(self.prose, 0, reason.start() if reason else len(self.text))
        )


@dataclass(frozen=True)
class Condition:
    """Something that a statement takes to be so, and the probes that hold while it is."""

    claim: str  # a literal piece of the statement
    premise: str  # reads after "it holds while"
    probes: tuple[Probe, ...]
    seen: str | None = None  # what contradicts it, where the probes' own account is less plain
    is_reason: bool = True  # False if the rule only mentions it, and does not rest on it


def statements_in(text: str, path: str, headings: str = "", line: int = 0) -> Iterator[Statement]:
    start = 0
    for end in (*(found.end() for found in _END.finditer(text) if found["end"]), len(text)):
        sentence = text[start:end]
        if sentence.strip() and len(sentence) <= LONGEST_SENTENCE:
            context = text[max(start - _REACH, 0) : end + _REACH]
            yield Statement(sentence, context, path, headings, line)
        line += sentence.count("\n")
        start = end


def word(text: str) -> str:
    """A pattern for some text as a whole word, escaped no more than it must be."""
    escaped = re.sub(r"[][(){}.*+?^$|\\]", r"\\\g<0>", text)
    return re.sub(r"^(?=\w)|(?<=\w)$", r"\\b", escaped)
