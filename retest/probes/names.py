"""`{ names = "GLOB", are = [...] }`, or `count`: a list or a number that a text gives is right."""

import posixpath
import re
from collections.abc import Collection

from retest.model.directive import Directive
from retest.model.errors import CannotTell, Unseen
from retest.model.evidence import Observation
from retest.model.tables import Invalid, Keys
from retest.model.units import counted
from retest.model.versions import in_range, overlap, within
from retest.probes.base import Shell, observed, some_of
from retest.probes.change import Change, NoProof, without_matches
from retest.probes.patterns import ensure_pattern
from retest.probes.selection import GlobProbe
from retest.repo.files import Tree
from retest.repo.files.globs import fixed_start
from retest.repo.paths import upwards
from retest.repo.view import Repo
from retest.system.patterns import search_all

MOST_SHOWN = 12  # names
MOST_BROUGHT_IN = 1000  # files, by a proof


class Names(GlobProbe, frozen=True):
    family = "names"

    names: str
    capture: str | None = None
    are: tuple[str, ...] | None = None
    count: int | str | None = None

    @property
    def path(self) -> str:
        return self.names

    @property
    def reads_content(self) -> bool:  # type: ignore[override]
        return self.capture is not None

    @property
    def pattern(self) -> str | None:
        return self.capture

    def observe(self, repo: Repo, shell: Shell) -> Observation:
        paths = self._paths(repo.tree)
        if self.capture is None:
            return self._judged(sorted(map(self._last_part, paths)), self.names)
        if paths:
            names = _captures(self.capture, paths, repo.tree)
            return self._judged(sorted(names), f"/{self.capture}/ in {self.naming(paths)}")
        if self._admits(0):
            raise CannotTell(f"there is no file {self.names}")
        return observed(False, f"there is no file {self.names}")

    def undoing(self, repo: Repo) -> Change:
        paths = self._paths(repo.tree)
        if self._admits(0):
            return self._one_too_many(repo.tree, len(paths))
        if self.capture is None:
            return Change(f"removing {some_of(paths)}", dict.fromkeys(paths))
        files = without_matches(repo.tree, paths, self.capture)
        return Change(f"cutting /{self.capture}/ from {some_of(list(files))}", files)

    def validate(self, at: Keys) -> None:
        ensure_pattern(self.capture, (*at, "capture"))
        if self.are is None and self.count is None:
            example = 'add `are = ["a", "b"]` or `count = 2`'
            raise Invalid(at, "`names` does not say what they must be", example)
        if self.count is not None:
            self._validate_count(str(self.count), (*at, "count"))

    def why_foregone(self, rule: Directive) -> str | None:
        if self.are is None and within(">=0", str(self.count)):
            return f"every count is {self.count}, so it can't fail"
        return None

    def _validate_count(self, count: str, at: Keys) -> None:
        example = 'give a whole number, or a range such as ">=7"'
        if not _is_range(count):
            raise Invalid(at, f"`count` is {count[:40]}", example)
        if not overlap(count, ">=0"):
            raise Invalid(at, f"no number is {count}", example)
        listed = len(self._wanted)
        possible = f">={listed}" if listed and self._may_repeat else str(listed)
        if self.are is not None and not overlap(count, possible):
            cause = f"`are` has {counted(listed, 'name')} and `count` is {count}"
            raise Invalid(at, f"{cause}, so it can never hold", "leave out `count`")

    @property
    def _may_repeat(self) -> bool:
        """Files in several folders may share a name, and each of them counts."""
        glob = self.names.rstrip("/")
        is_one_folder = "**" not in glob and fixed_start(glob) in (glob, posixpath.dirname(glob))
        return self.capture is None and not is_one_folder

    def _paths(self, tree: Tree) -> list[str]:
        found = self.select(tree)
        if found.unseen:
            raise Unseen(found.unseen)
        paths = found.paths
        # What git would not track is not in another clone. A glob may still ask for just that.
        leftovers = {path for path in paths if not _is_in_clones(path, tree)}
        if leftovers and not tree.local([self.names]):
            paths = [path for path in paths if path not in leftovers]
        if self.names.endswith("/") and self.capture is None:
            top = fixed_start(self.names)  # which `**/` matches too
            return [path for path in paths if path != top and _is_folder(path, tree)]
        if self.names.endswith("**") or self.capture is not None:
            return [path for path in paths if not _is_folder(path, tree)]
        return paths

    def _last_part(self, path: str) -> str:
        """Or as many parts as `are` gives, such as `lint/SKILL.md`."""
        given = (name for name in self._wanted if f"/{path}".endswith(f"/{name}"))
        return max(given, key=len, default=posixpath.basename(path))

    @property
    def _wanted(self) -> set[str]:
        return {name if self.capture else name.rstrip("/") for name in self.are or ()}

    def _judged(self, names: list[str], source: str) -> Observation:
        if self.are is not None and set(names) != self._wanted:
            changes = {"came": set(names) - self._wanted, "went": self._wanted - set(names)}
            told = (f"{_listed(each)} {verb}" for verb, each in changes.items() if each)
            return observed(False, f"of the names for {source}, {' and '.join(told)}")
        seen = f"{source} gives {counted(len(names), 'name')}"
        holds = self.count is None or in_range(str(len(names)), str(self.count))
        seen += "" if holds else f", not {self.count}"
        return observed(holds, f"{seen}: {_listed(names)}" if names else seen)

    def _admits(self, number: int) -> bool:
        fits_list = self.are is None or number == len(self._wanted)
        return fits_list and (self.count is None or in_range(str(number), str(self.count)))

    def _one_too_many(self, tree: Tree, present: int) -> Change:
        more = next((n for n in range(1, MOST_BROUGHT_IN) if not self._admits(present + n)), 0)
        if self.capture is None and more:
            added = {self.new_path(tree.root, number) for number in range(1, more + 1)}
            inside = "/file" if self.names.endswith("/") else ""
            if len(added.difference(self._paths(tree))) == more:
                files = {path + inside: b"" for path in added}
                return Change(f"adding {some_of(sorted(added))}", files)
        raise NoProof("retest can't make up enough new names")


def _is_range(count: str) -> bool:
    """Of whole numbers, even if none is in it."""
    try:
        overlap(count, ">=0")
    except ValueError:
        return False
    return bool(re.fullmatch(r"(?:[<>=]{0,2} *\d{1,9}\b[ ,|]*)+", count))


def _captures(pattern: str, paths: list[str], tree: Tree) -> set[str]:
    """Of each match, the first group that took part, or else all of it."""
    tree.prefetch(paths)
    matches = (found for path in paths for found in search_all(pattern, tree.read(path) or ""))
    return {next(filter(None, found.groups() or [found[0]]), "") for found in matches} - {""}


def _is_in_clones(path: str, tree: Tree) -> bool:
    """A submodule, or a symlink to a folder, is one of `files`, and stands for all inside it."""
    return path in tree.folders or not tree.files.isdisjoint(upwards(path))


def _is_folder(path: str, tree: Tree) -> bool:
    return path in tree.folders or any(tree.names_in(path))


def _listed(names: Collection[str]) -> str:
    return some_of([name[:80] for name in sorted(names)], MOST_SHOWN)
