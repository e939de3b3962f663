"""The project's files, indexed for the loose ways in which people name them."""

import posixpath
import re
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import translate
from functools import cache, cached_property
from typing import TYPE_CHECKING

from retest.model.errors import CannotTell, Unseen
from retest.repo.copies import is_ours
from retest.repo.files import Listing, Tree
from retest.repo.history import GitHistory

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# Tools or single users make these, whether or not this project's .gitignore says so.
_MADE_BY_TOOLS = re.compile(
    r"(?:^|/)(?:node_modules|\.?venv|site-packages|__pycache__|\.git|\.retest|dist|_?build|target"
    r"|out|coverage|te?mp|logs?|\.cache|\.next|\.env(?:\.[\w.]+)?|[^/]+\.(?:local(?:\.\w+)?|log))"
    r"(?:/|$)|(?:^|/)\.\w+/(?:settings|mcp|launch)\.json$|\w\.(?:db|sqlite3?)$"
)
# TypeScript imports a file by the name that it will have once compiled.
COMPILED_FROM = {".js": (".ts", ".tsx"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}


def joined(folder: str, path: str) -> str:
    """A normal path from the root, which is "". It starts with ".." if it leads outside."""
    whole = posixpath.normpath(posixpath.join(folder, path))
    return "" if whole == "." else whole


def is_outside(path: str) -> bool:
    return path.startswith(("/", "~", "../")) or path == ".."


def upwards(folder: str) -> Iterator[str]:
    """The folder and each one above it, ending with the root."""
    while folder:
        yield folder
        folder = folder.rpartition("/")[0]
    yield ""


def _stem(name: str) -> str:
    return name[:1] + name[1:].partition(".")[0]


def shown(folder: str) -> str:
    return f"{folder}/" if folder else "the root"


def by_depth(path: str) -> tuple[int, str]:
    return path.count("/"), path


class Paths:
    def __init__(self, tree: Tree, history: GitHistory) -> None:
        self.tree = tree
        self._history = history
        self.first_match = cache(self._first_match)
        self._listing = cache(tree.names_in)
        self._endings: dict[str, list[str]] = {}
        self._matches: dict[str, list[str]] = {}
        self._stems_by_folder: dict[str, dict[str, list[str]]] = {}
        self._ignore_rules: dict[str, GitIgnoreSpec] = {}

    def has(self, path: str) -> bool:
        """Whether the path, or a match for the glob, is there."""
        if self.tracks(path):
            return True
        if "*" in path:
            return bool(self.matches(path))
        if is_outside(path):
            return False
        # What is left is ignored or behind a link. A listing rules most out faster than a look.
        folder, (first, *_) = self.deepest(path)
        with suppress(CannotTell):
            if first in self._listing(folder) and self.tree.exists(path):
                # A deleted folder often lingers, empty or with only caches in it.
                return self.tracks(joined(folder, first)) or not self._history.last_seen(path)
        return False

    def deepest(self, path: str) -> tuple[str, list[str]]:
        """The last folder on the way that the project has, and the parts after it."""
        folder = next(filter(self.is_folder, upwards(path)))
        return folder, path[len(folder) :].strip("/").split("/")

    def matches(self, pattern: str) -> list[str]:
        if pattern not in self._matches:
            self._matches[pattern] = []
            with suppress(CannotTell):
                self._matches[pattern] = [] if is_outside(pattern) else self.tree.glob(pattern)
        return self._matches[pattern]

    def tracks(self, path: str) -> bool:
        return path in self.tree.files or path in self.tree.folders

    def is_folder(self, path: str) -> bool:
        return path in self.tree.folders

    def read(self, path: str) -> str | None:
        with suppress(CannotTell):
            return self.tree.read(path)
        return None

    def ending_in(self, tail: str) -> list[str]:
        """Every file and folder whose last parts are these, shallowest first."""
        if tail not in self._endings:
            folders, _, name = tail.rpartition("/")
            paths = [
                f"{parent}/{name}".lstrip("/")
                for parent in self._parents.get(name, ())
                if not folders or parent == folders or parent.endswith(f"/{folders}")
            ]
            self._endings[tail] = sorted(paths, key=by_depth)
        return self._endings[tail]

    def named(self, name: str) -> list[str]:
        """The project's own files with this name or these last parts, shallowest first."""
        return [path for path in self.ending_in(name) if path in self.tree.files and is_ours(path)]

    def nearest(self, folder: str, *names: str) -> Iterator[str]:
        """The files with these names in a folder, then in each above it."""
        paths = (posixpath.join(above, name) for above in upwards(folder) for name in names)
        return (path for path in paths if path in self.tree.files)

    def files_matching(self, pattern: str) -> list[str]:
        """The files that a glob matches, going by git's list of them, which is quick."""
        longest = max(re.split(r"\*+/?|\{.*\}", pattern), key=len)
        paths = self._in_one_text
        hits = (found.start() for found in re.finditer(re.escape(longest or "."), paths))
        likely = (paths[paths.rfind("\0", 0, at) + 1 : paths.find("\0", at)] for at in hits)
        listed = Listing(self.tree.root, likely)
        return [path for path in listed.glob(pattern) if path in listed.files]

    def _first_match(self, pattern: str) -> str | None:
        """Some path whose last parts match the glob, in which `*` may cross folders."""
        fits = re.compile(translate("*/" + pattern.replace("**/", "*"))).match
        folder = pattern.partition("*")[0].rpartition("/")[0]
        waiting = deque(self.ending_in(folder) if folder else [""])
        while waiting:
            path = waiting.popleft()
            if path and fits(f"/{path}"):
                return path
            names = sorted(self.tree.folders.get(path, ()))
            waiting.extend(f"{path}/{name}".lstrip("/") for name in names)
        return None

    def with_stem(self, path: str) -> list[str]:
        """The files in its folder whose names are the same up to the first dot."""
        folder, name = posixpath.split(path)
        return [joined(folder, each) for each in self._stems(folder).get(_stem(name), ())]

    def retyped(self, path: str) -> list[str]:
        """What is named the same, but for the last ending."""
        stem = posixpath.splitext(path)[0]
        return [other for other in self.with_stem(path) if posixpath.splitext(other)[0] == stem]

    def imported_as(self, tail: str) -> list[str]:
        """The files that an import may name so: with no ending, or with that of their output."""
        stem, ending = posixpath.splitext(tail)
        if ending in COMPILED_FROM:
            return [path for each in COMPILED_FROM[ending] for path in self.ending_in(stem + each)]
        folder, name = posixpath.split(tail)
        places = (f"{above}/{name}" for above in self.ending_in(folder))
        return next(filter(None, map(self.with_stem, places)), [])

    def with_more_folders(self, path: str) -> list[str]:
        """What the path would name, had it not left out folders on the way."""
        *folders, name = path.split("/")

        def fits(other: str) -> bool:
            rest = iter(other.split("/")[:-1])
            return all(folder in rest for folder in folders)

        return list(filter(fits, self.ending_in(name))) if folders else []

    def has_siblings(self, path: str) -> bool:
        """Whether its folder holds a file with the same ending."""
        ending = posixpath.splitext(path)[1]
        names = self.tree.folders.get(posixpath.dirname(path), ())
        return bool(ending) and any(name.endswith(ending) for name in names)

    @cached_property
    def submodules(self) -> list[str]:
        return self.tree.submodules()

    def in_submodules(self, path: str) -> list[str]:
        """Where it is, from the top of each submodule that is checked out."""
        return list(filter(self.has, (joined(top, path) for top in self.submodules)))

    def unknowable(self, path: str) -> str | None:
        """Why a clone may lack this path though nothing is wrong."""
        try:
            self.tree.exists(path)
        except Unseen as cause:
            return str(cause)
        except CannotTell:
            pass  # it leads outside, through a link that is named below
        for above in list(upwards(path))[1:-1]:
            if above in self.tree.files:
                if self.read(above) is None:
                    return f"{above} is a submodule or a link to somewhere else"
                break
        if self.is_ignored(path):
            return "git ignores it, so it is output or a local file"
        if self._history.never_fetched(path):
            return "this partial clone lacks it"
        made = _MADE_BY_TOOLS.search(path)
        if made and not self.is_folder(path[: made.end()].rstrip("/")):
            return "it looks like output or a local file"
        return None

    @cached_property
    def _in_one_text(self) -> str:
        return "\0".join((*self.tree.files, ""))

    @cached_property
    def _parents(self) -> dict[str, list[str]]:
        parents = defaultdict(list)
        for folder, names in self.tree.folders.items():
            for name in names:
                parents[name].append(folder)
        return dict(parents)

    def _stems(self, folder: str) -> dict[str, list[str]]:
        if folder not in self._stems_by_folder:
            stems = self._stems_by_folder[folder] = defaultdict(list)
            for name in sorted(self.tree.folders.get(folder, ())):
                stems[_stem(name)].append(name)
        return self._stems_by_folder[folder]

    def is_ignored(self, path: str) -> bool:
        # Not `git check-ignore`: that reads one person's settings, and needs a repository.
        for folder in list(upwards(path))[1:]:
            if ".gitignore" in self.tree.folders.get(folder, ()):
                inner = path[len(folder) :].lstrip("/")
                rules = self._rules_of(folder)
                forms = (
                    [inner]
                    if "." in posixpath.basename(inner)[1:]
                    else [inner, f"{inner}/", f"{inner}/any"]
                )
                if any(map(rules.match_file, forms)):
                    return True
        return False

    def _rules_of(self, folder: str) -> "GitIgnoreSpec":
        from pathspec import GitIgnoreSpec

        if folder not in self._ignore_rules:
            rules = GitIgnoreSpec([])
            with suppress(ValueError, re.error):
                lines = (self.read(joined(folder, ".gitignore")) or "").splitlines()
                rules = GitIgnoreSpec.from_lines(line for line in lines if not line.endswith("\\"))
            self._ignore_rules[folder] = rules
        return self._ignore_rules[folder]
