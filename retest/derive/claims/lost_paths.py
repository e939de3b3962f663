"""What to make of a path that is in none of the places where it was expected.

Not finding it is never enough. It is false if git remembers it, or else only on a strong sign.
"""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from retest.derive.claims import path_names
from retest.derive.claims.claim import Claim
from retest.derive.claims.doubts import Doubt
from retest.derive.claims.scope import Scope
from retest.derive.claims.signs import Sought, doubt_without_history, is_part_of_skill
from retest.language.prose import Mention
from retest.language.stance import Stance
from retest.probes import InProject
from retest.repo.copies import is_ours
from retest.repo.history import GitHistory
from retest.repo.paths import COMPILED_FROM, Paths, joined, shown

# The file's having once been here does not answer these.
_LASTING = (Doubt.ELSEWHERE, Doubt.CONVENTION, Doubt.OPTIONAL, Doubt.UNCOMMITTED, Doubt.PAST)


@dataclass(frozen=True)
class LostPath(Sought):
    doubt: Doubt | None  # that its words raise

    @property
    def history(self) -> GitHistory:
        return self.scope.repo.history

    def as_remembered(self) -> Claim | None:
        others = self.paths.ending_in(self.path)
        if others and self.is_bare and "." in self.path:
            return None  # a name alone stays true when the thing moves
        if self._may_be_borrowed and self.is_bare and not path_names.is_distinctive(self.path):
            return None  # any project has a `scripts/`
        former = self._former(anywhere=not (others or self.doubt or self.is_rooted))
        if not former or not (commit := self.history.last_seen(former)):
            return None
        is_name = "/" not in self.mention.text.rstrip("/")
        if is_name and any(self._is_move(former, other) for other in others):
            return None
        if self.paths.unknowable(former):
            return None if others else self._claim(former)
        # Words that were written while the file was there were surely about it.
        is_loose = former not in self.places and not path_names.is_distinctive(self.path)
        if others or self.doubt or (is_loose and self.is_bare) or self._may_be_borrowed:
            if self.doubt in _LASTING or not self._was_said(commit, self.mention.text):
                return None
        elif (doubt := self._doubt_of_later_words) and not self._was_said(
            commit, self.mention.whole_line
        ):
            return self._claim(former, doubt=doubt)
        had = "it" if former == self.path else former
        moved = namesake(former, self.paths)
        return self._claim(former, f"; commit {commit[:8]} still had {had}{moved}")

    def as_shortened(self) -> Claim | None:
        """People leave out the first folders, and imports leave out the ending or change it."""
        tail = path_names.without_climb(self.path)
        others = self.paths.ending_in(tail) or self.paths.in_submodules(tail)
        if not others and (
            tail.endswith(tuple(COMPILED_FROM)) or not path_names.is_file_name(tail)
        ):
            others = self.paths.imported_as(tail)
        return Claim(self.mention, "path", (InProject(others[0]),)) if others else None

    def as_never_seen(self, doubt_from_spelling: Doubt | None) -> Claim:
        place = next(filter(self.paths.unknowable, self.places), self.places[0])
        if doubt := self.doubt or doubt_from_spelling or doubt_without_history(self):
            return self._claim(place, doubt=doubt)
        return self._claim(place, namesake(self.path, self.paths))

    def _claim(self, place: str, more: str = "", doubt: Doubt | None = None) -> Claim:
        return Claim(self.mention, "path", (InProject(place),), self._where_sought + more, doubt)

    def _former(self, *, anywhere: bool) -> str | None:
        """Where it was last, of the places expected or else of all."""
        deleted = self.history.ending_in(self.path)
        deleted = deleted if anywhere and path_names.is_file_name(self.path) else []
        expected = [place for place in self.places if self.history.last_seen(place)]
        return next(iter([*deleted, *expected] if self.is_bare else [*expected, *deleted]), None)

    def _is_move(self, former: str, folder: str) -> bool:
        """Whether the folder has what the former one had, and is no mere namesake."""
        names = self.paths.tree.folders.get(folder, ())
        had = (self.history.last_seen(joined(former, name)) for name in names)
        return is_ours(f"{folder}/") and any(had)

    def _was_said(self, commit: str, words: str) -> bool:
        return self.history.said_at(commit, self.mention.passage.path, words)

    @property
    def _may_be_borrowed(self) -> bool:
        return self.scope.traits.is_on_demand and not is_part_of_skill(self.path, self.scope)

    @property
    def _doubt_of_later_words(self) -> Doubt | None:
        """A line that was written after a deletion may be telling of it."""
        if self.scope.is_foreign:
            return Doubt.FOREIGN
        return Doubt.PAST if Stance(self.mention).is_past else None

    @property
    def _where_sought(self) -> str:
        if self.is_bare and not self.paths.ending_in(self.path):
            return f"nothing in the project is named {self.path}"
        if is_part_of_skill(self.path, self.scope):
            return f"no {self.path} under {shown(posixpath.dirname(self.scope.passage.path))}"
        homes = dict.fromkeys((self.scope.homes[0], ""))
        return f"no {self.path} under {' or '.join(map(shown, homes))}"


def outlived(mention: Mention, tails: Sequence[str], scope: Scope) -> Iterator[Claim]:
    """For words too loose to be checked, unless they named a path that has since been deleted.

    `tails`: the last parts of each path that they may stand for.
    """
    history = scope.repo.history
    if any(map(scope.paths.ending_in, tails)):
        return
    for former in chain.from_iterable(map(history.ending_in, tails)):
        commit = history.last_seen(former)
        if commit and history.said_at(commit, mention.passage.path, mention.text):
            account = f"{former} is gone; commit {commit[:8]} still had it"
            yield Claim(mention, "path", (InProject(former),), account)
            return


def namesake(path: str, paths: Paths) -> str:
    """Where the path seems to have moved, as the end of a sentence."""
    folder, name = posixpath.split(path)
    folders = set(folder.split("/"))
    same_name = [
        other
        for other in paths.ending_in(name)
        if not folder or path_names.is_distinctive(name) or folders.intersection(other.split("/"))
    ]
    for others in (paths.ending_in(path), same_name, paths.retyped(path)):
        if len(others) == 1:
            return f"; it may now be {others[0]}"
    return ""
