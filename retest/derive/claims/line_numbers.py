"""References to a line of a file, such as `src/app.py:12` or `src/app.py#L12`."""

import re
from collections.abc import Iterator
from contextlib import suppress

from retest.derive.claims import path_names
from retest.derive.claims.claim import Claim
from retest.derive.claims.doubts import Doubt, doubt_of
from retest.derive.claims.scope import Scope
from retest.language.cues import cue
from retest.language.prose import REACH, Mention
from retest.model.errors import CannotTell
from retest.model.evidence import Observation
from retest.model.units import counted
from retest.probes import Probe, Reach, Shell
from retest.probes.base import observed
from retest.repo.paths import joined
from retest.repo.view import Repo

# How many lines off a name may be.
AT_THE_LINE = 2  # when the words were written, for them to be about it
WITHIN_SIGHT = 20  # now, for a reader who goes there to find it

_REFERENCE = re.compile(
    r"(?<![\w/.:@\\-])(?P<path>[\w./\\-]{1,300}+)(?::L?|#L)(?P<first>\d{1,7})"
    r"(?:[-\u2013]L?(?P<last>\d{1,7}))?\b"
)
_WORD = re.compile(r"[\w./\\-]++")
_IDENTIFIER = re.compile(r"[A-Za-z_]\w{3,}")


class _HasLine(Probe, frozen=True):
    reach = Reach.REPOSITORY

    place: str
    first: int
    last: int
    names: tuple[str, ...]  # that stood there, of which one must still be within sight

    def observe(self, repo: Repo, shell: Shell) -> Observation:
        lines = (repo.tree.read(self.place) or "").removesuffix("\n").split("\n")
        length = f"{self.place} has {counted(len(lines), 'line')}"
        if self.first > len(lines) or not self.names:
            return observed(self.first <= len(lines), length)
        in_sight = range(self.first - WITHIN_SIGHT, self.last + WITHIN_SIGHT + 1)
        where = [_lines_with(name, lines) for name in self.names]
        if any(number in in_sight for numbers in where for number in numbers):
            return observed(True, length)
        nearest = min(where[0], key=lambda number: abs(number - self.first), default=None)
        now = f"the nearest is now at line {nearest}" if nearest else "it has left the file"
        was = f"{self.names[0]} was at line {self.first} of {self.place} when this was written"
        return observed(False, f"{was}; {now}")


def line_claims(scope: Scope) -> Iterator[Claim]:
    passage = scope.passage
    seen = set()  # a link's text often repeats its target
    for found in () if passage.is_code else _REFERENCE.finditer(passage.text):
        place, first = _file_named(found["path"], scope), int(found["first"])
        if place and (place, first) not in seen:
            seen.add((place, first))
            mention = passage.at(*found.span())
            names = _names_that_stood(mention, place, first, scope.repo)
            probe = _HasLine(place, first, max(first, int(found["last"] or 0)), names)
            yield Claim(mention, "line", (probe,), doubt=None if names else _doubt(mention, scope))


def _file_named(written: str, scope: Scope) -> str | None:
    """None if it may be any of several."""
    path = written.replace("\\", "/").lstrip("/")
    if not path_names.is_file_name(path):
        return None
    places = (joined(home, path) for home in scope.homes if "/" in path)
    exact = [place for place in places if scope.paths.tracks(place)]
    files = exact[:1] or scope.paths.ending_in(path)
    return files[0] if len(files) == 1 and not scope.paths.is_folder(files[0]) else None


def _doubt(mention: Mention, scope: Scope) -> Doubt | None:
    return Doubt.BORROWED if scope.traits.is_on_demand else doubt_of(mention)


def _names_that_stood(mention: Mention, place: str, line: int, repo: Repo) -> tuple[str, ...]:
    """Those of the sentence's names that were at that line when the reference was written."""
    names = list(dict.fromkeys(_names_around(mention)))
    for then in repo.history.as_written(mention.text, place) if names else ():
        with suppress(CannotTell):
            lines = (then.read(place) or "").split("\n")
            there = lines[max(line - 1 - AT_THE_LINE, 0) : line + AT_THE_LINE]
            if stood := tuple(name for name in names if _lines_with(name, there)):
                return stood
    return ()


def _names_around(mention: Mention) -> Iterator[str]:
    """The identifiers in its sentence: in code spans, or spelt as only code is."""
    passage = mention.passage
    start, end = passage.sentence_around(mention.start)
    near = max(start, mention.start - REACH), min(end, mention.end + REACH)
    for word in _WORD.finditer(passage.text, *near):
        if "/" not in word[0] and not path_names.is_file_name(word[0].rstrip(".")):
            for name in _IDENTIFIER.findall(word[0]):
                if passage.in_code(word.start()) or cue("path_names.several_words").search(name):
                    yield name


def _lines_with(name: str, lines: list[str]) -> list[int]:
    has_name = re.compile(rf"\b{name}\b").search
    return [number for number, line in enumerate(lines, 1) if name in line and has_name(line)]
