"""The directives of one document."""

import re
from collections.abc import Iterator
from itertools import groupby

from retest.instructions.ids import directive_id
from retest.instructions.memory import declares_check, index_summary, is_memory, memory_type
from retest.instructions.outline import Node, outline_of
from retest.language.cues import cue
from retest.language.inline import CODE, sentences, skeleton, without_code
from retest.language.kinds import guess_kind
from retest.language.languages import UNKNOWN, Language, language_of
from retest.language.orders import Force, force_of
from retest.language.reasons import reason_in, without_reason
from retest.language.sections import force_needed, polarity, tells_what_happens
from retest.model.directive import Directive, Span
from retest.model.document import Block, Document, Shape

_LONGEST_TITLE = 80  # characters
_LONGEST_LIST = 15  # lines; a longer list under a rule is reference material
_LONGEST_FACT = 20  # lines
_LINK_TO_A_SECTION = re.compile(r"\[[^\[\]]*\]\(#[^()]*\)")


class Extractor:
    """A node is a rule when its wording has the force that its place in the file needs."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._lines = document.text.split("\n")
        self._is_memory = is_memory(document)
        self._forces: dict[Node, Force] = {}
        prose = (block.text for block in document.blocks if block.shape is not Shape.CODE)
        self.language: Language = language_of("\n".join(map(without_code, prose)))

    def directives(self) -> list[Directive]:
        nodes = outline_of(self._document)
        found = list(self._among(nodes, None))
        fact = memory_type(self._document)
        is_one_rule = (fact == "feedback" or (fact and found)) and not _is_a_manual(nodes, found)
        if is_one_rule or declares_check(self._document):
            return list(self._whole_file(nodes))
        return found

    def _whole_file(self, nodes: list[Node]) -> Iterator[Directive]:
        """A one-fact memory is one rule, however many paragraphs it takes."""
        prose = [each for each in nodes if each.block.shape is not Shape.HEADING] or nodes
        if prose:
            first = next((each for each in prose if not _is_a_title(each)), prose[0])
            rule = without_reason(first.words)
            end = self._document.text.rstrip().count("\n") + 1
            everything = "\n".join(map(_with_items, prose))
            yield self._directive(rule, nodes[0].block, end, context=everything)

    def _among(self, nodes: list[Node], lead: Node | None) -> Iterator[Directive]:
        for _, group in groupby(nodes, key=lambda each: each.block.shape):
            siblings = list(group)
            stance = _stance(siblings[0], lead)
            needed = Force.NONE if stance else self._force_needed(siblings, lead)
            for node in siblings:
                inner = list(self._among(node.items, node))
                if self._force(node) < needed or not self._may_be_a_rule(node):
                    yield from inner
                elif _owns_items(node, len(inner)):
                    yield self._rule(_with_items(node), node, node.last_line, stance, lead)
                else:
                    if not (inner and _only_introduces(node)):
                        yield self._rule(node.words, node, node.end_line, stance, lead)
                    yield from inner

    def _force_needed(self, siblings: list[Node], lead: Node | None) -> Force:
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

    def _may_be_a_rule(self, node: Node) -> bool:
        block = node.block
        if not node.words or index_summary(self._document, block) is not None:
            return False
        if block.shape is Shape.ROW:
            return bool(block.header)
        if block.shape is Shape.HEADING:
            orders = cue("outline.heading_that_orders").search(node.words)
            return bool(orders) and not polarity(node.words)
        is_contents = _LINK_TO_A_SECTION.fullmatch(block.text)
        return not is_contents and not (polarity(node.words) and node.items)

    def _force(self, node: Node) -> Force:
        if node not in self._forces:
            force = _force_in(node, self.language)
            # An agent that remembers a tool as blocked stays away from it, with no order to.
            is_obeyed = self._is_memory and cue("conditions.out_of_use").search(
                skeleton(node.words)
            )
            self._forces[node] = max(force, Force.ADVICE) if is_obeyed else force
        return self._forces[node]

    def _rule(
        self, words: str, node: Node, end: int, stance: str | None, lead: Node | None
    ) -> Directive:
        if node.block.shape is Shape.ROW:
            words = " | ".join(filter(None, map(str.strip, words.split("|"))))
        if node.introduces and node.code and "\n" not in node.code:
            words = words.replace(node.words, f"{node.words} `{node.code.strip()}`")
        if stance and not cue("outline.own_stance").match(words):
            words = f"{stance}: {words}"
        when = f"{lead.words} " if lead and cue("outline.circumstance").match(lead.words) else ""
        return self._directive(without_reason(words), node.block, end, context=words, prefix=when)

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


def _is_a_manual(nodes: list[Node], rules: list[Directive]) -> bool:
    """Whether a memory that ought to hold one fact has grown into a page of separate rules."""
    if not nodes or nodes[-1].last_line - nodes[0].block.line < _LONGEST_FACT:
        return False
    starts = {each.block.line for each in nodes}
    return sum(rule.source.line in starts for rule in rules if rule.source) > 1


def _is_a_title(node: Node) -> bool:
    is_short = node.words.count(" ") < 4
    return is_short and node.introduces and not (node.items or node.code)


def _force_in(node: Node, language: Language) -> Force:
    words = node.words
    if language is UNKNOWN and node.block.shape is Shape.ITEM:
        return Force.NONE if words.startswith(CODE) else Force.DEMAND
    if language.file and any(language.finds("order", skeleton(each)) for each in sentences(words)):
        return Force.ADVICE
    if node.block.shape is Shape.ROW:
        return max(force_of(cell.strip()) for cell in words.split("|"))
    # With its code in view, "Run the tests:" is seen to be only a caption.
    return force_of(f"{words} `code`" if node.introduces and node.code else words)


def _stance(node: Node, lead: Node | None) -> str | None:
    """The "Never" or "Ask first" above a list, without which its items say the opposite."""
    block = node.block
    if block.shape is not Shape.ITEM or not (lead or block.headings):
        return None
    return polarity(lead.words if lead else block.headings[-1])


def _owns_items(node: Node, rules_in_them: int) -> bool:
    """Whether the list under a rule only completes it, as opposed to holding more rules."""
    if rules_in_them and (not node.introduces or 2 * rules_in_them >= len(node.items)):
        return False
    return bool(node.items) and node.last_line - node.block.line < _LONGEST_LIST


def _with_items(node: Node) -> str:
    items = "; ".join(_with_items(item).removesuffix(".") for item in node.items)
    return f"{node.words} {items}".rstrip()


def _only_introduces(node: Node) -> bool:
    """Whether, like "Follow these rules:", it adds nothing to the rules under it."""
    if not (node.items and node.introduces) or len(sentences(node.words)) > 1:
        return False
    return node.words.count(" ") < 6 or bool(cue("outline.points_ahead").search(node.words))
