"""Sentences that are alike but for a "never", or but for a value."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from retest.derive.advice.audiences import audiences
from retest.derive.advice.host_files import HostFiles
from retest.derive.advice.wording import BAN, Words, telling_words, topic_of
from retest.instructions.forms import is_on_demand
from retest.language.cues import cue
from retest.language.inline import readable, sentences
from retest.language.sections import polarity
from retest.model.directive import Span
from retest.model.document import Block, Shape
from retest.model.finding import Finding

_LONGEST = 200  # characters of a sentence


class _Statement(NamedTuple):
    span: Span
    text: str
    subject: Words  # all but its ban and its values
    is_ban: bool
    values: dict[str, Words]  # by their kind
    is_setting: bool


def conflicts(hosts: HostFiles) -> Iterator[Finding]:
    for documents in audiences(hosts):
        alike: dict[object, list[_Statement]] = defaultdict(list)
        for document in documents:
            rules = {rule.source.line for rule in hosts.rules[document.path] if rule.source}
            for block in document.blocks:
                said = _statement(block, document.path)
                if said and (said.is_setting or block.line in rules):
                    alike[said.subject, topic_of(block, document)].append(said)
        for first, *others in alike.values():
            if _are_options([first, *others]):
                continue
            for other in (each for each in others if _are_opposed(first, each)):
                detail = f'it contradicts {first.span}, which says "{first.text}"'
                yield hosts.advice("conflict", other.span.path, other.span.line, detail)


def _statement(block: Block, path: str) -> _Statement | None:
    """Of its first sentence, since a later one may hang on a condition before it."""
    if block.shape not in (Shape.ITEM, Shape.PARAGRAPH):
        return None
    text = next(iter(sentences(readable(block.text))), "")
    words = telling_words(text) if len(text) <= _LONGEST and not text.endswith((":", "?")) else ()
    if not words:
        return None
    stance = polarity(block.lead or "".join(block.headings[-1:])) or ""
    if block.shape is Shape.ITEM and BAN in telling_words(stance) and words[0] != BAN:
        words, text = (BAN, *words), f"{stance}: {text}"

    subject: list[str] = []
    values: dict[str, Words] = {}
    for word in words[words[0] == BAN :]:
        if (value := cue("rewordings.value").fullmatch(word)) and (kind := value.lastgroup):
            values[kind] = (*values.get(kind, ()), word)
        else:
            subject.append(word)
    is_setting = bool(values) and any(map(cue("rewordings.setting").fullmatch, words))
    if is_setting:
        subject = sorted(w for w in subject if not cue("rewordings.limiting").fullmatch(w))
    span = Span(path, block.line, block.end_line)
    return _Statement(span, text, tuple(subject), words[0] == BAN, values, is_setting)


def _are_options(alike: list[_Statement]) -> bool:
    """As when one file lists "Support Python 3.12" and "Support Python 3.13"."""
    firsts: dict[str, _Statement] = {}
    orders = (each for each in alike if not (each.is_setting or each.is_ban))
    return any(firsts.setdefault(each.span.path, each).values != each.values for each in orders)


def _are_opposed(one: _Statement, other: _Statement) -> bool:
    if one.span.path == other.span.path and is_on_demand(one.span.path):
        return False  # they are likely steps for different cases
    if one.is_ban != other.is_ban:
        return one.values == other.values and bool(one.subject or one.values)
    shared = one.values.keys() & other.values.keys()
    differing = {kind for kind in shared if one.values[kind] != other.values[kind]}
    if one.is_ban:  # two things may both be banned, but there is one limit
        return "number" in differing and one.is_setting
    return bool(differing)
