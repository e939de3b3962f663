"""`{ file = "GLOB", matches = "RE" }`, or `lacks`: some file has the pattern, or none does."""

import posixpath

from retest.model.directive import Directive
from retest.model.errors import CannotTell, Unseen
from retest.model.evidence import Observation
from retest.model.tables import Keys
from retest.probes.base import Shell, observed, some_of
from retest.probes.change import Change, NoProof, without_matches
from retest.probes.examples import texts_like
from retest.probes.patterns import ensure_pattern, why_indiscriminate
from retest.probes.selection import GlobProbe
from retest.repo.code.commentary import without_comments
from retest.repo.files import Tree
from retest.repo.view import Repo
from retest.system.patterns import search

_FETCHED_AT_ONCE = 200  # files of a commit; the first may settle it


class _Search(GlobProbe, frozen=True):
    sees_own_files = True
    reads_content = True
    # A recipe says in words what its pattern seeks. A user knows their own pattern.
    unwritten = ("sought", "outside_comments")

    file: str

    @property
    def path(self) -> str:
        return self.file


class Matches(_Search, frozen=True):
    family = "matches"

    matches: str
    sought: str | None = None
    outside_comments: bool = False

    @property
    def pattern(self) -> str:
        return self.matches

    def observe(self, repo: Repo, shell: Shell) -> Observation:
        return observed(*_find(self.matches, self.sought, self, repo.tree, self.outside_comments))

    def undoing(self, repo: Repo) -> Change:
        files = without_matches(repo.tree, self.select(repo.tree).paths, self.matches)
        return Change(f"cutting /{self.matches}/ from {some_of(list(files))}", files)

    def validate(self, at: Keys) -> None:
        ensure_pattern(self.matches, (*at, "matches"))

    def why_foregone(self, rule: Directive) -> str | None:
        if cause := why_indiscriminate(self.matches):
            return cause
        in_source = rule.source and posixpath.normpath(self.file) == rule.source.path
        if in_source and search(self.matches, rule.text):
            return f"/{self.matches}/ is found in the rule itself, whatever becomes of its reason"
        return None


class Lacks(_Search, frozen=True):
    family = "lacks"

    lacks: str
    sought: str | None = None

    @property
    def pattern(self) -> str:
        return self.lacks

    def observe(self, repo: Repo, shell: Shell) -> Observation:
        found, seen = _find(self.lacks, self.sought, self, repo.tree)
        return observed(not found, seen)

    def undoing(self, repo: Repo) -> Change:
        texts = ((path, repo.tree.read(path)) for path in self.select(repo.tree).paths)
        path, text = next((path, text) for path, text in texts if text is not None)
        for words in texts_like(self.lacks):
            for edited in (f"{text}\n{words}\n", f"{words}\n{text}"):
                if search(self.lacks, edited):
                    added = f'adding "{words[:60]}" to {path}'
                    return Change(added, {path: edited.encode(errors="replace")})
        raise NoProof(f"retest can't make up a text that /{self.lacks}/ matches")

    def validate(self, at: Keys) -> None:
        ensure_pattern(self.lacks, (*at, "lacks"))

    def why_foregone(self, rule: Directive) -> str | None:
        return why_indiscriminate(self.lacks)


def _find(
    pattern: str, sought: str | None, probe: _Search, tree: Tree, outside_comments: bool = False
) -> tuple[bool, str]:
    listed, read = probe.select(tree), []
    unread: CannotTell | None = Unseen(listed.unseen) if listed.unseen else None
    for place, path in enumerate(listed.paths):
        if place % _FETCHED_AT_ONCE == 0:
            tree.prefetch(listed.paths[place : place + _FETCHED_AT_ONCE])
        try:
            text = tree.read(path)
        except CannotTell as error:  # it matters only if no other file settles the question
            unread = error
            continue
        if text is None:
            continue
        if outside_comments and search(pattern, text):
            text = without_comments(path, text)
        if found := search(pattern, text):
            end = max(found.end() - 1, found.start())
            line = text.count("\n", 0, end) + 1
            start = max(text.rfind("\n", 0, end) + 1, end - 80)
            words = text[start : start + 100].partition("\n")[0].strip()
            return True, f"{path}:{line} has: {words}"
        read.append(path)
    if unread or not read:
        raise unread or CannotTell(f"there is no file {probe.file}")
    lacking = f"has {sought}" if sought else f"matches /{pattern}/"
    return False, f"nothing in {probe.naming(read)} {lacking}"
