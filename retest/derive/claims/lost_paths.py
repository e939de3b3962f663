"""What to make of a path that is in none of the places where it was expected.

Not finding it is never enough. It is false only with a sign that it was meant to be here: git
remembers it, it starts in a folder of this project, or the text sends the reader to it.
"""

import posixpath
from dataclasses import dataclass

from retest.derive.claims import path_names
from retest.derive.claims.claim import Claim
from retest.derive.claims.doubts import Doubt, is_pointed_at
from retest.derive.claims.scope import Scope
from retest.language.cues import cue
from retest.language.prose import Mention
from retest.probes import InProject
from retest.repo.copies import Copy, copy_kind
from retest.repo.history import GitHistory
from retest.repo.paths import Paths, is_outside, joined, shown

# The file's having once been here does not answer these.
_LASTING = (Doubt.ELSEWHERE, Doubt.CONVENTION, Doubt.OPTIONAL, Doubt.UNCOMMITTED, Doubt.PAST)


@dataclass(frozen=True)
class LostPath:
    path: str
    places: list[str]  # where it was expected, from the root
    mention: Mention
    scope: Scope
    doubt: Doubt | None
    meant: bool  # how it is used shows that it should be here

    @property
    def paths(self) -> Paths:
        return self.scope.paths

    @property
    def history(self) -> GitHistory:
        return self.scope.repo.history

    def as_remembered(self) -> Claim | None:
        others = self.paths.ending_in(self.path)
        if others and self._is_bare and ("." in self.path or self._went_one_down(others)):
            return None  # a name alone stays true when the thing moves
        former = self._former(anywhere=not (others or self.doubt))
        if not former or not (commit := self.history.last_seen(former)):
            return None
        if self.paths.unknowable(former):
            return None if others else self._claim(former)
        # Words that were written while the file was there were surely about it.
        is_loose = former not in self.places and not path_names.is_distinctive(self.path)
        if others or self.doubt or (is_loose and self._is_bare):
            if self.doubt in _LASTING or not self._was_said(commit, self.mention.text):
                return None
        elif self.scope.is_foreign and not self._was_said(commit, self.mention.whole_line):
            return self._claim(former, doubt=Doubt.FOREIGN)
        had = "it" if former == self.path else former
        moved = namesake(former, self.paths)
        return self._claim(former, f"; commit {commit[:8]} still had {had}{moved}")

    def as_shortened(self) -> Claim | None:
        """People leave out the first folders, and imports leave out the extension."""
        others = self.paths.ending_in(self.path)
        if not others and not self._is_bare and not path_names.is_file_name(self.path):
            folder, name = posixpath.split(self.path)
            places = (f"{above}/{name}" for above in self.paths.ending_in(folder))
            others = next(filter(None, map(self.paths.with_stem, places)), [])
        return Claim(self.mention, "path", (InProject(others[0]),)) if others else None

    def as_never_seen(self, doubt_from_spelling: Doubt | None) -> Claim:
        place = next(filter(self.paths.unknowable, self.places), self.places[0])
        if doubt := self.doubt or doubt_from_spelling or self._doubt_from_shape():
            return self._claim(place, doubt=doubt)
        return self._claim(place, namesake(self.path, self.paths))

    @property
    def is_anchored(self) -> bool:
        """Whether it starts in a folder that this project has."""
        top = self.path.partition("/")[0]
        starts = {place.removesuffix(self.path) + top for place in self.places}
        # In packages/ui/AGENTS.md, `ui/button` is how the package is imported.
        if not path_names.is_file_name(self.path):
            starts.discard(self.scope.homes[0])
        return not self._is_bare and any(map(self.paths.is_folder, starts))

    def _claim(self, place: str, more: str = "", doubt: Doubt | None = None) -> Claim:
        return Claim(self.mention, "path", (InProject(place),), self._where_sought + more, doubt)

    def _former(self, *, anywhere: bool) -> str | None:
        """Where it was last, of the places expected or else of all."""
        deleted = self.history.ending_in(self.path)
        deleted = deleted if anywhere and path_names.is_file_name(self.path) else []
        expected = [place for place in self.places if self.history.last_seen(place)]
        return next(iter([*deleted, *expected] if self._is_bare else [*expected, *deleted]), None)

    def _went_one_down(self, others: list[str]) -> bool:
        """As when `commands/` becomes `src/commands/`. Further off, it may be a namesake."""
        return any(joined(other, f"../../{self.path}") in self.places for other in others)

    def _was_said(self, commit: str, words: str) -> bool:
        return self.history.said_at(commit, self.mention.passage.path, words)

    @property
    def _is_bare(self) -> bool:
        return "/" not in self.path

    @property
    def _is_meant(self) -> bool:
        if self.meant or self.is_anchored:
            return True
        if is_outside(self.mention.passage.path):
            return False  # personal memory also speaks of other projects
        if cue("path_names.usual_folder").match(self.path):
            return True
        if not path_names.is_file_name(self.path):
            return False
        return is_pointed_at(self.mention) or (
            self.mention.is_quoted
            and path_names.is_distinctive(self.path)
            and not (self.scope.is_memory or self.scope.is_foreign)  # they range over other code
            and bool(self.paths.first_match(f"*{posixpath.splitext(self.path)[1]}"))
        )

    def _doubt_from_shape(self) -> Doubt | None:
        if not self._is_meant:
            return Doubt.NO_SIGN
        if copy_kind(self.mention.passage.path, Copy.SAMPLE):  # it is shipped to other projects
            return Doubt.ELSEWHERE
        folder, (_, *rest) = min(map(self.paths.deepest, self.places), key=lambda way: len(way[1]))
        if rest and len(self.paths.matches(posixpath.join(folder, "*", *rest))) > 1:
            return Doubt.PATTERN
        # So little of it is here that it is likely another project's.
        return Doubt.ELSEWHERE if len(rest) > 1 + path_names.is_file_name(self.path) else None

    @property
    def _where_sought(self) -> str:
        if self._is_bare and not self.paths.ending_in(self.path):
            return f"nothing in the project is named {self.path}"
        homes = dict.fromkeys((self.scope.homes[0], ""))
        return f"no {self.path} under {' or '.join(map(shown, homes))}"


def namesake(path: str, paths: Paths) -> str:
    """Where the path seems to have moved, as the end of a sentence."""
    folder, name = posixpath.split(path)
    folders = set(folder.split("/"))
    same_name = [
        other
        for other in paths.ending_in(name)
        if not folder or path_names.is_distinctive(name) or folders.intersection(other.split("/"))
    ]
    stem = posixpath.splitext(path)[0]
    retyped = [other for other in paths.with_stem(path) if posixpath.splitext(other)[0] == stem]
    for others in (paths.ending_in(path), same_name, retyped):
        if len(others) == 1:
            return f"; it may now be {others[0]}"
    return ""
