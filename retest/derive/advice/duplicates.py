"""Rules that say the same thing twice, and so can be changed in one place and not the other."""

import re
from collections import defaultdict
from collections.abc import Iterator

from retest.derive.advice.host_files import HostFiles, folders_above
from retest.instructions.forms import is_on_demand
from retest.language.cues import cue
from retest.language.inline import folded
from retest.language.words import words_in
from retest.model.directive import Span
from retest.model.finding import Finding

_MOST_LISTED = 3  # for one pair of files; past this, one finding covers them all
_WORD = re.compile(r"[<>=!]{1,2}(?= ?\d)|-{0,2}\w+")


def duplicates(hosts: HostFiles) -> Iterator[Finding]:
    by_files: dict[tuple[str, str], list[tuple[Span, Span]]] = defaultdict(list)
    for again, first in _repeats(hosts):
        by_files[again.path, first.path].append((again, first))
    for (path, other), repeats in by_files.items():
        if path != other and len(repeats) > _MOST_LISTED:
            detail = f"{len(repeats):,} rules here are also in {other}; keep them in one file"
            yield hosts.advice("duplicate", path, repeats[0][0].line, detail)
        else:
            for again, first in repeats:
                yield hosts.advice("duplicate", path, again.line, f"it repeats {first}")


def _repeats(hosts: HostFiles) -> Iterator[tuple[Span, Span]]:
    """Two packages' files never load together, and a skill must stand alone: they may repeat."""
    scopes = {file.document.path: file.scope for file in reversed(hosts.files)}
    firsts: dict[tuple[str, tuple[str, ...]], Span] = {}
    standing = (path for path in hosts.documents if not is_on_demand(path))
    for path in sorted(standing, key=lambda path: scopes.get(path, "")):
        folders = folders_above(scopes.get(path, ""))
        for rule in hosts.rules[path]:
            assert rule.source  # only rules that have one are kept
            gist = _gist(rule.rule)
            if first := next((firsts[f, gist] for f in folders if (f, gist) in firsts), None):
                yield rule.source, first
            else:
                firsts[folders[-1], gist] = rule.source


def _gist(rule: str) -> tuple[str, ...]:
    words = _WORD.findall(cue("negation.never").sub("not", folded(rule)))
    return tuple(word for word in words if word not in words_in("filler"))
