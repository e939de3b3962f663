"""`{ file = "GLOB", matches = "RE" }`, or `lacks`: some file has the pattern, or none does."""

import posixpath

from retest.model.directive import Directive
from retest.model.errors import CannotTell, Unseen
from retest.model.evidence import Observation
from retest.model.tables import Keys
from retest.probes.base import Probe, Reach, Shell, observed, some_of
from retest.probes.patterns import ensure_pattern, why_indiscriminate
from retest.repo.files import Tree
from retest.repo.view import Repo
from retest.system.patterns import search


class _Search(Probe, frozen=True):
    reach = Reach.REPOSITORY
    reads_content = True
    # A recipe says in words what its pattern seeks. A user knows their own pattern.
    unwritten = ("sought",)

    file: str

    @property
    def path(self) -> str:
        return self.file


class Matches(_Search, frozen=True):
    family = "matches"

    matches: str
    sought: str | None = None

    def observe(self, repo: Repo, shell: Shell) -> Observation:
        return observed(*_find(self.matches, self.sought, self.file, repo.tree))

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

    def observe(self, repo: Repo, shell: Shell) -> Observation:
        found, seen = _find(self.lacks, self.sought, self.file, repo.tree)
        return observed(not found, seen)

    def validate(self, at: Keys) -> None:
        ensure_pattern(self.lacks, (*at, "lacks"))

    def why_foregone(self, rule: Directive) -> str | None:
        return why_indiscriminate(self.lacks)


def _find(pattern: str, sought: str | None, files: str, tree: Tree) -> tuple[bool, str]:
    listed, read = tree.find(files), []
    unread: CannotTell | None = Unseen(listed.unseen) if listed.unseen else None
    for path in listed.paths:
        try:
            text = tree.read(path)
        except CannotTell as error:  # it matters only if no other file settles the question
            unread = error
            continue
        if text is None:
            continue
        if found := search(pattern, text):
            end = max(found.end() - 1, found.start())
            line = text.count("\n", 0, end) + 1
            start = max(text.rfind("\n", 0, end) + 1, end - 80)
            words = text[start : start + 100].partition("\n")[0].strip()
            return True, f"{path}:{line} has: {words}"
        read.append(path)
    if unread or not read:
        raise unread or CannotTell(f"there is no file {files}")
    lacking = f"has {sought}" if sought else f"matches /{pattern}/"
    return False, f"nothing in {some_of(read)} {lacking}"
