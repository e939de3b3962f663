"""`{ exists = "GLOB" }` and `{ missing = "GLOB" }`: something is at a path, or nothing is."""

import re

from retest.model.directive import Directive
from retest.model.errors import Unseen
from retest.model.evidence import Observation
from retest.probes.base import Probe, Reach, Shell, observed, some_of
from retest.repo.view import Repo

_ALWAYS_THERE = re.compile(r"[./*]+|(?:\./)?\.(?:git|retest)/?")


class _Presence(Probe, frozen=True):
    reach = Reach.REPOSITORY

    @property
    def path(self) -> str:
        raise NotImplementedError

    def observe(self, repo: Repo, shell: Shell) -> Observation:
        found = repo.tree.find(self.path)
        if not (paths := found.paths) and found.unseen:
            raise Unseen(found.unseen)
        seen = f"found {some_of(paths)}" if paths else f"nothing is at {self.path}"
        return observed(bool(paths) == isinstance(self, Exists), seen)

    def why_foregone(self, rule: Directive) -> str | None:
        if not _ALWAYS_THERE.fullmatch(self.path):
            return None
        return f"something is always at {self.path}, so the check can't tell one world from another"


class Exists(_Presence, frozen=True):
    family = "exists"

    exists: str

    @property
    def path(self) -> str:
        return self.exists


class Missing(_Presence, frozen=True):
    family = "missing"

    missing: str

    @property
    def path(self) -> str:
        return self.missing
