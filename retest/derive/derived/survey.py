"""What the recipes need to know of a project, each part read once and only if asked for."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from retest.derive.derived.code_search import Line, lines_with
from retest.derive.derived.history import History, PastTree
from retest.derive.derived.statement import word
from retest.derive.derived.tooling import (
    Setting,
    is_settings_file,
    is_tooling,
    read_all,
    settings_in,
)
from retest.model.errors import CannotTell
from retest.repo.dependencies import NOT_OUR_CODE, Dependencies, manifests_in
from retest.repo.files import Tree
from retest.repo.view import Repo

MOST_TOOLING_FILES = 600
MOST_PAST_COMMITS = 20

_GO_MODULE = re.compile(r"^[\w-]+\.\w+/(?:.*?/)??([\w-]+)(?:/v\d+)?$")

Found = TypeVar("Found")


class Listing(Tree):
    """Paths with no content, to match globs against."""

    def __init__(self, root: Path, paths: Iterable[str]) -> None:
        super().__init__(root)
        self._paths = frozenset(paths)

    @property
    def files(self) -> frozenset[str]:
        return self._paths

    def exists(self, path: str) -> bool:
        return path in self.files or path in self.folders

    def read_bytes(self, path: str) -> None:
        return None


class Survey(Repo):
    """`names` gives all the identifiers that may be sought in code, so that one search serves."""

    def __init__(
        self,
        tree: Tree,
        history: History | None = None,
        names: Callable[[], Collection[str]] = tuple,
    ) -> None:
        super().__init__(tree)
        self._history = history
        self._names = names
        self._past: dict[str, Survey] = {}
        self._naming: dict[str, list[str]] = {}
        self._unused: dict[tuple[str, ...], bool] = {}

    def earlier(self, words: str, look: Callable[["Survey"], Found | None]) -> Found | None:
        """What `look` finds in the project as it was when the words were written."""
        for then in self._at(self._history.commits_saying(words) if self._history else []):
            with suppress(CannotTell):
                if found := look(then):
                    return found
        return None

    def anchored(
        self,
        words: str,
        look: Callable[["Survey"], Found | None],
        gone: Callable[[], bool] = lambda: True,
    ) -> Found | None:
        """What `look` finds now; or what it found once, if that is gone rather than moved."""
        return look(self) or (self.earlier(words, look) if gone() else None)

    def named(self, name: str) -> list[str]:
        """The project's own files with this name, the nearest to the root first."""
        paths = (path for path in self._by_name.get(name, ()) if not NOT_OUR_CODE.search(path))
        return sorted(paths, key=_depth)

    def matching(self, pattern: str) -> list[str]:
        """The files that a glob matches, going by git's list of them, which is quick."""
        longest = max(re.split(r"\*+/?|\{.*\}", pattern), key=len)
        paths = self._all_paths
        hits = (found.start() for found in re.finditer(re.escape(longest or "."), paths))
        likely = (paths[paths.rfind("\0", 0, at) + 1 : paths.find("\0", at)] for at in hits)
        listed = Listing(self.tree.root, likely)
        return [path for path in listed.glob(pattern) if path in listed.files]

    def nearest(self, folder: str, *names: str) -> Iterator[str]:
        """The files with these names in a folder, then in each above it."""
        while True:
            paths = (posixpath.join(folder, name) for name in names)
            yield from (path for path in paths if path in self.tree.files)
            if not folder:
                return
            folder = posixpath.dirname(folder)

    def tooling_with(self, text: str) -> list[str]:
        """The manifests, task files, workflows, scripts and settings that name something."""
        if text not in self._naming:
            lower = text.lower()
            parts = re.findall(r"[a-z0-9]+", lower)
            pattern = re.compile(word(lower))
            self._naming[text] = [
                path
                for path, (content, words) in self._tooling_words.items()
                if words.issuperset(parts) and pattern.search(content)
            ]
        return self._naming[text]

    def code_with(self, name: str) -> list[Line]:
        return (self._code or {}).get(name, [])

    def is_nowhere(self, *names: str) -> bool:
        """Whether names are in neither code nor tooling. False if there was too much to search."""
        found = (self.tooling_with(name) or self.code_with(name) for name in names)
        return not any(found) and self._code is not None

    def has_lost(self, name: str) -> bool:
        """Whether a name is nowhere now, but was in the code at one of a few old commits."""
        return self.is_nowhere(name) and any(then.code_with(name) for then in self._landmarks)

    def is_unused(self, *names: str) -> bool:
        """Whether names that the one search did not cover are in no code."""
        if names not in self._unused:
            self._unused[names] = lines_with(self.tree, names) == {}
        return self._unused[names]

    @cached_property
    def dependencies(self) -> Dependencies:
        if isinstance(self.tree, PastTree):
            self.tree.fetch(manifests_in(self.tree))
        return Dependencies(self.tree)

    @cached_property
    def former_dependencies(self) -> dict[str, str]:
        """Packages that were required once and that no tooling names now, by their usual names."""
        names: set[str] = set()
        for then in self._landmarks:
            with suppress(CannotTell):
                names.update(each.name.lower() for each in then.dependencies)
        # A Go module goes by the last part of its address.
        usual = {_GO_MODULE.sub(r"\1", n): n for n in names if not self.dependencies.named(n)}
        return {short: name for short, name in usual.items() if not self.tooling_with(short)}

    @cached_property
    def former_settings(self) -> set[str]:
        return {name for then in self._landmarks for name in then.settings}

    @cached_property
    def tooling(self) -> dict[str, str]:
        return read_all(self.tree, self._tooling_paths)

    @cached_property
    def ignore_rules(self) -> str:
        return self.tree.read(".gitignore") or ""

    @cached_property
    def settings(self) -> dict[str, list[Setting]]:
        """Linters', formatters' and compilers' settings, by name."""
        by_name = defaultdict(list)
        paths = list(filter(is_settings_file, self._tooling_paths))
        for path, text in read_all(self.tree, paths).items():
            for setting in settings_in(path, text):
                by_name[setting.name].append(setting)
        return dict(by_name)

    def _at(self, commits: list[str]) -> Iterator["Survey"]:
        for commit in commits:
            if commit not in self._past and len(self._past) < MOST_PAST_COMMITS:
                self._past[commit] = Survey(PastTree(self.tree.root, commit), names=self._lost)
            if commit in self._past:
                yield self._past[commit]

    def _lost(self) -> list[str]:
        return [name for name in self._names() if not self.code_with(name)]

    @cached_property
    def _landmarks(self) -> list["Survey"]:
        return list(self._at(self._history.landmarks() if self._history else []))

    @cached_property
    def _tooling_paths(self) -> list[str]:
        return sorted(filter(is_tooling, self.tree.files), key=_depth)[:MOST_TOOLING_FILES]

    @cached_property
    def _tooling_words(self) -> dict[str, tuple[str, set[str]]]:
        lowered = ((path, f"{path}\n{text}".lower()) for path, text in self.tooling.items())
        return {path: (text, set(re.findall(r"[a-z0-9]+", text))) for path, text in lowered}

    @cached_property
    def _code(self) -> dict[str, list[Line]] | None:
        return lines_with(self.tree, self._names())

    @cached_property
    def _all_paths(self) -> str:
        return "\0".join((*self.tree.files, ""))

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        for path in self.tree.files:
            by_name[path.rpartition("/")[2]].append(path)
        return by_name


def _depth(path: str) -> tuple[int, str]:
    return path.count("/"), path
