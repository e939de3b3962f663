"""What a proof changes. It is all supposed: nothing is written."""

from collections.abc import Mapping

from msgspec import Struct

from retest.model.errors import CannotTell
from retest.repo.files import Overlay
from retest.repo.view import Repo


class NoProof(CannotTell):
    """No change can be named that would make a probe lapse. That is no fault of the probe."""


class Change(Struct, frozen=True):
    words: str  # they read after "after", such as "removing uv.lock"
    files: Mapping[str, bytes | None] = {}  # new content; None removes a file or a folder

    def applied_to(self, repo: Repo) -> Repo:
        return Repo(Overlay(repo.tree, self.files))
