"""`{ exists = "GLOB" }` and `{ missing = "GLOB" }`: something is at a path, or nothing is."""

import re

from retest.model.directive import Directive
from retest.model.errors import Unseen
from retest.model.evidence import Observation
from retest.probes.base import Shell, observed, some_of
from retest.probes.change import Change
from retest.probes.selection import GlobProbe
from retest.repo.view import Repo

_ALWAYS_THERE = re.compile(r"[./*]+|(?:\./)?\.(?:git|retest)/?")


class _Presence(GlobProbe, frozen=True):
    sees_own_files = True

    def observe(self, repo: Repo, shell: Shell) -> Observation:
        found = self.select(repo.tree)
        if not (paths := found.paths) and found.unseen:
            raise Unseen(found.unseen)
        seen = f"found {some_of(paths)}" if paths else f"nothing is at {self.path}"
        return observed(bool(paths) == isinstance(self, Exists), seen)

    def why_foregone(self, rule: Directive) -> str | None:
        if self.exceptions or not _ALWAYS_THERE.fullmatch(self.path):
            return None
        return f"something is always at {self.path}, so the check can't tell one world from another"


class Exists(_Presence, frozen=True):
    family = "exists"

    exists: str

    @property
    def path(self) -> str:
        return self.exists

    def undoing(self, repo: Repo) -> Change:
        paths = self.select(repo.tree).paths
        return Change(f"removing {some_of(paths)}", dict.fromkeys(paths))


class Missing(_Presence, frozen=True):
    family = "missing"

    missing: str

    @property
    def path(self) -> str:
        return self.missing

    def undoing(self, repo: Repo) -> Change:
        path = self.new_path(repo.tree.root)
        return Change(f"adding {path}", {path: b""})
