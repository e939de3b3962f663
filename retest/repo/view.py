"""The one object through which a project is looked at."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from retest.model.errors import CannotTell
from retest.repo.dependencies import Dependencies
from retest.repo.files import CommitTree, Tree
from retest.repo.history import GitHistory
from retest.repo.paths import Paths
from retest.repo.symbols import Symbols
from retest.repo.tasks import Tasks
from retest.system.surroundings import Surroundings

if TYPE_CHECKING:  # they are slow to import, and a test seldom needs them
    from retest.repo.parts import Parts
    from retest.repo.tooling import Tooling

PAST_COMMITS = 20  # each costs about as much to read as the project itself
SEARCHED_COMMITS = 8  # more, in which only the code is searched

Found = TypeVar("Found")


class Repo:
    """A project as it is on disk, or was at a commit. Each part is read once, if asked for."""

    def __init__(
        self,
        tree: Tree,
        instruction_files: Iterable[str] = (),
        surroundings: Surroundings | None = None,
    ) -> None:
        self.tree = tree
        self.surroundings = surroundings or Surroundings()
        self.history = GitHistory(tree, instruction_files)
        self.paths = Paths(tree, self.history)
        self.tasks = Tasks(self.paths)
        self.symbols = Symbols(tree)
        self._past: dict[str, Repo] = {}
        self._searched: dict[str, Symbols] = {}
        self._most_past = PAST_COMMITS

    @cached_property
    def dependencies(self) -> Dependencies:
        return Dependencies(self.tree)

    @cached_property
    def parts(self) -> "Parts":
        from retest.repo.parts import Parts

        return Parts(self.paths)

    @cached_property
    def tooling(self) -> "Tooling":
        from retest.repo.tooling import Tooling

        return Tooling(self.tree)

    def earlier(self, words: str, look: Callable[["Repo"], Found | None]) -> Found | None:
        """What `look` finds in the project as it was when its instructions gained the words."""
        for then in self._at(self.history.commits_saying(words)):
            with suppress(CannotTell):
                if found := look(then):
                    return found
        return None

    def now_or_earlier(
        self,
        words: str,
        look: Callable[["Repo"], Found | None],
        gone: Callable[[], bool] = lambda: True,
    ) -> Found | None:
        """What `look` finds now; or what it found once, if that is gone rather than moved."""
        return look(self) or (self.earlier(words, look) if gone() else None)

    def allow_more_history(self) -> None:
        """Renew the limit on old commits, so that one job can't use up another's share."""
        self._most_past = len(self._past) + PAST_COMMITS

    def is_nowhere(self, *names: str) -> bool:
        """Whether names are in neither code nor tooling. False if there was too much to search."""
        return all(not self.tooling.naming(name) and self.symbols.is_absent(name) for name in names)

    def has_lost(self, name: str) -> bool:
        """Whether a name is nowhere now, but was in the code at a landmark or when first named.

        Most such names are some library's, so they have a limit on old commits of their own.
        """
        if not self.is_nowhere(name):
            return False
        if any(then.symbols.lines_with(name, self.symbols.absent()) for then in self.landmarks):
            return True
        commit = self.history.first_saying(name)
        if commit and commit not in self._searched and len(self._searched) < SEARCHED_COMMITS:
            self._searched[commit] = Symbols(CommitTree(self.tree.root, commit))
        then = self._searched.get(commit or "")
        return bool(then and then.lines_with(name, self.symbols.absent()))

    @cached_property
    def landmarks(self) -> list["Repo"]:
        """The project at a few old commits, for when there are no words to go by."""
        return list(self._at(self.history.landmarks()))

    @cached_property
    def former_dependencies(self) -> dict[str, str]:
        """Packages that were required once and that no tooling names now, by their usual names."""
        former: dict[str, str] = {}
        for then in self.landmarks:
            with suppress(CannotTell):
                former |= {each.usual_name: each.name.lower() for each in then.dependencies}
        return {
            usual: name
            for usual, name in former.items()
            if not (self.dependencies.named(name) or self.tooling.naming(usual))
        }

    def _at(self, commits: list[str]) -> Iterator["Repo"]:
        for commit in commits:
            if commit not in self._past and len(self._past) < self._most_past:
                then = self._past[commit] = Repo(CommitTree(self.tree.root, commit))
                then.symbols.expect(self.symbols.absent())
            if commit in self._past:
                yield self._past[commit]
