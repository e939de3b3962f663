"""The directives of one document."""

import re
from collections.abc import Iterator
from itertools import groupby

from retest.instructions.ids import directive_id
from retest.instructions.memory import declares_check, index_summary, memory_type
from retest.instructions.outline import Passage, passages_of
from retest.language.inline import CODE, sentences, skeleton, without_code
from retest.language.kinds import guess_kind
from retest.language.languages import UNKNOWN, Language, language_of
from retest.language.orders import Force, force_of
from retest.language.reasons import WHY, reason_in
from retest.language.sections import force_needed, polarity, tells_what_happens
from retest.model.directive import Directive, Span
from retest.model.document import Block, Document, Shape

_LONGEST_TITLE = 80  # characters
_LONGEST_LIST = 15  # lines; a longer list under a rule is reference material
_LONGEST_FACT = 20  # lines
_CIRCUMSTANCE = re.compile(r"(?i)(?:when|whenever|if|before|after|for)\b[^.]{1,70}:$")
_STATES_ITS_STANCE = re.compile(r"(?i)\W*(?:always|never|do not|don.?t|do:|avoid|must|should)\W")
_HEADING_THAT_ORDERS = re.compile(r"(?i)\b(?:always|never|do not|don.t|must|should|avoid) \S")
_LINK_TO_A_SECTION = re.compile(r"\[[^\[\]]*\]\(#[^()]*\)")
_POINTS_AHEAD = re.compile(r"(?i)\b(?:these|the following|as follows|below)\b")


class Extractor:
    """A passage is a rule when its wording has the force that its place in the file needs."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._lines = document.text.split("\n")
        self._forces: dict[Passage, Force] = {}
        prose = (block.text for block in document.blocks if block.shape is not Shape.CODE)
        self.language: Language = language_of("\n".join(map(without_code, prose)))

    def directives(self) -> list[Directive]:
        passages = passages_of(self._document)
        found = list(self._among(passages, None))
        fact = memory_type(self._document)
        is_one_rule = (fact == "feedback" or (fact and found)) and not _is_a_manual(passages, found)
        if is_one_rule or declares_check(self._document):
            return list(self._whole_file(passages))
        return found

    def _whole_file(self, passages: list[Passage]) -> Iterator[Directive]:
        """A one-fact memory is one rule, however many paragraphs it takes."""
        prose = [each for each in passages if each.block.shape is not Shape.HEADING] or passages
        if prose:
            first = next((each for each in prose if not _is_a_title(each)), prose[0])
            rule = WHY.split(first.words)[0].strip() or first.words
            end = self._document.text.rstrip().count("\n") + 1
            everything = "\n".join(map(_with_items, prose))
            yield self._directive(rule, passages[0].block, end, context=everything)

    def _among(self, passages: list[Passage], lead: Passage | None) -> Iterator[Directive]:
        for _, group in groupby(passages, key=lambda each: each.block.shape):
            siblings = list(group)
            stance = _stance(siblings[0], lead)
            needed = Force.NONE if stance else self._force_needed(siblings, lead)
            for passage in siblings:
                inner = list(self._among(passage.items, passage))
                if self._force(passage) < needed or not self._may_be_a_rule(passage):
                    yield from inner
                elif _owns_items(passage, len(inner)):
                    yield self._rule(_with_items(passage), passage, passage.last_line, stance, lead)
                else:
                    if not (inner and _only_introduces(passage)):
                        yield self._rule(passage.words, passage, passage.end_line, stance, lead)
                    yield from inner

    def _force_needed(self, siblings: list[Passage], lead: Passage | None) -> Force:
        block = siblings[0].block
        if block.shape in (Shape.HEADING, Shape.ROW):
            return Force.DEMAND
        # The first heading names the file, and says nothing of one section.
        titles = block.headings[1:] or block.headings
        if lead and (len(lead.words) <= _LONGEST_TITLE or tells_what_happens(lead.words)):
            titles += (lead.words,)
        needed = force_needed(titles)
        if block.shape is Shape.PARAGRAPH:
            return max(needed, Force.STEP)
        # A list tends to be all of one sort, so its clear rules vouch for the others.
        clear = sum(self._force(each) >= max(needed, Force.STEP) for each in siblings)
        if clear > len(siblings) / 2:
            return Force.FRAGMENT
        return min(needed, Force.STEP) if clear > len(siblings) / 4 else needed

    def _may_be_a_rule(self, passage: Passage) -> bool:
        block = passage.block
        if not passage.words or index_summary(self._document, block) is not None:
            return False
        if block.shape is Shape.ROW:
            return bool(block.header)
        if block.shape is Shape.HEADING:
            return bool(_HEADING_THAT_ORDERS.search(passage.words)) and not polarity(passage.words)
        is_contents = _LINK_TO_A_SECTION.fullmatch(block.text)
        return not is_contents and not (polarity(passage.words) and passage.items)

    def _force(self, passage: Passage) -> Force:
        if passage not in self._forces:
            self._forces[passage] = _force_in(passage, self.language)
        return self._forces[passage]

    def _rule(
        self, words: str, passage: Passage, end: int, stance: str | None, lead: Passage | None
    ) -> Directive:
        if passage.block.shape is Shape.ROW:
            words = " | ".join(filter(None, map(str.strip, words.split("|"))))
        if passage.introduces and passage.code and "\n" not in passage.code:
            words = words.replace(passage.words, f"{passage.words} `{passage.code.strip()}`")
        if stance and not _STATES_ITS_STANCE.match(words):
            words = f"{stance}: {words}"
        circumstance = f"{lead.words} " if lead and _CIRCUMSTANCE.match(lead.words) else ""
        rule = WHY.split(words)[0].strip() or words
        return self._directive(rule, passage.block, end, context=words, prefix=circumstance)

    def _directive(
        self, rule: str, start: Block, end: int, *, context: str, prefix: str = ""
    ) -> Directive:
        line = start.line
        kind, why = guess_kind(prefix + context, self.language, "".join(start.headings[-1:]))
        return Directive(
            id=directive_id(rule),
            rule=prefix + rule,
            kind=kind,
            guess=why,
            reason=reason_in(context, self.language),
            source=Span(self._document.path, line, end),
            text="\n".join(self._lines[line - 1 : end]),
        )


def _is_a_manual(passages: list[Passage], rules: list[Directive]) -> bool:
    """Whether a memory that ought to hold one fact has grown into a page of separate rules."""
    if not passages or passages[-1].last_line - passages[0].block.line < _LONGEST_FACT:
        return False
    starts = {each.block.line for each in passages}
    return sum(rule.source.line in starts for rule in rules if rule.source) > 1


def _is_a_title(passage: Passage) -> bool:
    is_short = passage.words.count(" ") < 4
    return is_short and passage.introduces and not (passage.items or passage.code)


def _force_in(passage: Passage, language: Language) -> Force:
    words = passage.words
    if language is UNKNOWN and passage.block.shape is Shape.ITEM:
        return Force.NONE if words.startswith(CODE) else Force.DEMAND
    if language.order and any(language.find("order", skeleton(each)) for each in sentences(words)):
        return Force.ADVICE
    if passage.block.shape is Shape.ROW:
        return max(force_of(cell.strip()) for cell in words.split("|"))
    # With its code in view, "Run the tests:" is seen to be only a caption.
    return force_of(f"{words} `code`" if passage.introduces and passage.code else words)


def _stance(passage: Passage, lead: Passage | None) -> str | None:
    """The "Never" or "Ask first" above a list, without which its items say the opposite."""
    block = passage.block
    if block.shape is not Shape.ITEM or not (lead or block.headings):
        return None
    return polarity(lead.words if lead else block.headings[-1])


def _owns_items(passage: Passage, rules_in_them: int) -> bool:
    """Whether the list under a rule only completes it, as opposed to holding more rules."""
    if rules_in_them and (not passage.introduces or 2 * rules_in_them >= len(passage.items)):
        return False
    return bool(passage.items) and passage.last_line - passage.block.line < _LONGEST_LIST


def _with_items(passage: Passage) -> str:
    items = "; ".join(_with_items(item).removesuffix(".") for item in passage.items)
    return f"{passage.words} {items}".rstrip()


def _only_introduces(passage: Passage) -> bool:
    """Whether, like "Follow these rules:", it adds nothing to the rules under it."""
    if not (passage.items and passage.introduces) or len(sentences(passage.words)) > 1:
        return False
    return passage.words.count(" ") < 6 or bool(_POINTS_AHEAD.search(passage.words))
