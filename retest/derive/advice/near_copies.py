"""Pairs of rules, in two files, that have nearly the same words."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

from retest.derive.advice.wording import Words
from retest.model.directive import Span

_FEWEST_SHARED = 3  # telling words
_LEAST_LIKENESS = 0.7
_MOST_WORDS = 120
_MOST_WITH_A_PHRASE = 12  # a commoner one leads to no copy, and would make the search quadratic


class Rule(NamedTuple):
    span: Span
    text: str
    words: Words
    topic: frozenset[str]


class Pair(NamedTuple):
    first: Rule
    copy: Rule
    in_mirrors: bool  # their files have more rules that are the same than nearly so


def near_copies(rules: Sequence[Rule]) -> Iterator[Pair]:
    files: dict[Words, set[str]] = defaultdict(set)
    for rule in rules:
        files[rule.words].add(rule.span.path)
    near = [
        (one, other)
        for one, other in _sharing_a_phrase(rules)
        # If either file has both wordings, they are two rules.
        if files[one.words].isdisjoint(files[other.words]) and _are_near(one.words, other.words)
    ]
    kin = Counter((a.span, b.span.path) for pair in near for a, b in (pair, pair[::-1]))
    unlike = Counter(frozenset((one.span.path, other.span.path)) for one, other in near)
    alike = Counter(
        frozenset(pair)
        for paths in files.values()
        if len(paths) <= _MOST_WITH_A_PHRASE
        for pair in combinations(paths, 2)
    )
    for one, other in near:
        # One that is like several in a file belongs to a family of rules, and is no copy.
        if kin[one.span, other.span.path] == kin[other.span, one.span.path] == 1:
            paths = frozenset((one.span.path, other.span.path))
            yield Pair(one, other, in_mirrors=alike[paths] > unlike[paths])


def _sharing_a_phrase(rules: Sequence[Rule]) -> Iterator[tuple[Rule, Rule]]:
    having: dict[tuple[str, str], list[int]] = defaultdict(list)
    for place, rule in enumerate(rules):
        for phrase in set(pairwise(rule.words)) if len(rule.words) <= _MOST_WORDS else ():
            having[phrase].append(place)
    rare = (places for places in having.values() if len(places) <= _MOST_WITH_A_PHRASE)
    pairs = {pair for places in rare for pair in combinations(places, 2)}
    return ((rules[one], rules[other]) for one, other in sorted(pairs))


def _are_near(one: Words, other: Words) -> bool:
    from rapidfuzz.distance import LCSseq

    shared = LCSseq.similarity(one, other)
    return shared >= _FEWEST_SHARED and 2 * shared >= _LEAST_LIKENESS * (len(one) + len(other))
