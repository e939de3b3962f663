"""Rules that say the same thing twice, and so can be changed in one place and not the other."""

import re
from collections import defaultdict
from collections.abc import Iterator

from retest.derive.advice.host_files import Layout, folders_above
from retest.language.inline import folded
from retest.model.directive import Span
from retest.model.finding import Finding

_MOST_LISTED = 3  # for one pair of files; past this, one finding covers them all
_NEGATION = re.compile(r"\b(?:(?:do|must|should)(?: not|n't)|never)\b")
_FILLER = frozenset(("a", "an", "the", "please", "always", "must", "should", "you", "important"))
_WORD = re.compile(r"[<>=!]{1,2}(?= ?\d)|-{0,2}\w+")


def duplicates(layout: Layout) -> Iterator[Finding]:
    by_files: dict[tuple[str, str], list[tuple[Span, Span]]] = defaultdict(list)
    for again, first in _repeats(layout):
        by_files[again.path, first.path].append((again, first))
    for (path, other), repeats in by_files.items():
        if path != other and len(repeats) > _MOST_LISTED:
            detail = f"{len(repeats):,} rules here are also in {other}; keep them in one file"
            yield layout.advice("duplicate", path, repeats[0][0].line, detail)
        else:
            for again, first in repeats:
                yield layout.advice("duplicate", path, again.line, f"it repeats {first}")


def _repeats(layout: Layout) -> Iterator[tuple[Span, Span]]:
    """Files for two packages never load together, so what they share is no repeat."""
    scopes = {file.document.path: file.scope for file in reversed(layout.files)}
    firsts: dict[tuple[str, tuple[str, ...]], Span] = {}
    for path in sorted(layout.documents, key=lambda path: scopes.get(path, "")):
        folders = folders_above(scopes.get(path, ""))
        for rule in layout.rules[path]:
            assert rule.source  # the layout holds only rules that have one
            gist = _gist(rule.rule)
            if first := next((firsts[f, gist] for f in folders if (f, gist) in firsts), None):
                yield rule.source, first
            else:
                firsts[folders[-1], gist] = rule.source


def _gist(rule: str) -> tuple[str, ...]:
    words = _WORD.findall(_NEGATION.sub("not", folded(rule)))
    return tuple(word for word in words if word not in _FILLER)
