"""Telling a pattern's matches in comments from those in code."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from retest.model.errors import CannotTell
from retest.repo.code.commentary import comments
from retest.repo.files import Tree
from retest.system.patterns import search_all

MOST_PARSED = 200  # files; a match in any other is taken for code

_OPENING = re.compile(r"\w{0,2}?([^\w\s]{1,2})")  # a docstring may have a prefix

Span = tuple[int, int]


def with_hits_blanked(tree: Tree, paths: Iterable[str], pattern: str) -> dict[str, bytes]:
    """Each file in which the pattern strays into comments, with those comments blanked."""
    files = {}
    for path, text, matches in islice(_matching(tree, paths, pattern), MOST_PARSED):
        bare = text
        for start, end in comments(path, text):
            firsts = [first for first, last in matches if first < end and start < last]
            if firsts and not (
                min(firsts) <= start + 2 and _spells_marker(pattern, text[start:end])
            ):
                bare = bare[:start] + re.sub(r"\S", " ", text[start:end]) + bare[end:]
        # A match in code may only pass over a comment.
        if bare != text and len(search_all(pattern, bare)) < len(matches):
            files[path] = bare.encode(errors="replace")
    return files


def _matching(
    tree: Tree, paths: Iterable[str], pattern: str
) -> Iterator[tuple[str, str, list[Span]]]:
    for path in paths:
        with suppress(CannotTell):
            if (text := tree.read(path)) and (matches := search_all(pattern, text)):
                yield path, text, [match.span() for match in matches]


def _spells_marker(pattern: str, comment: str) -> bool:
    """As `^// Code generated` does, and `^.*generated` does not."""
    opening = _OPENING.match(comment)
    marker = opening[1] if opening else comment[:3]
    return (marker[0] if marker[0] in "#;%" else marker) in pattern.replace("\\", "")
