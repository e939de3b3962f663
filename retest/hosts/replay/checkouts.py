"""A project's worktrees. To the hook each is a project of its own, with its own log."""

import os
import re
from contextlib import suppress
from functools import cache
from pathlib import Path

from retest.system.git import GitError, git, path_in_repository
from retest.system.root import is_top, project_root

_MADE_BY_CLAUDE_CODE = re.compile(r".*?/\.claude/worktrees/[^/]+")  # and often removed since


class Checkouts:
    def __init__(self, root: Path) -> None:
        self.root, self._inner = str(root), ""
        self._tops: list[str] = []
        with suppress(GitError):
            self._inner = path_in_repository(root)
            listed = git(root, "worktree", "list", "--porcelain").split("\n")
            self._tops = [each[9:] for each in listed if each.startswith("worktree ")]
        self._roots = {self.root, *map(self._root_in, self._tops)}
        self.around, self.owns = cache(self._around), cache(self._owns)

    def _around(self, folder: str) -> str | None:
        """The root of this project in the worktree that a folder is in, or was."""
        if not os.path.isabs(folder) or "\0" in folder:
            return None
        path = Path(os.path.realpath(folder))
        roots = set(self._roots)
        if (made := _MADE_BY_CLAUDE_CODE.match(str(path))) and any(
            map(path.is_relative_to, self._tops)
        ):
            roots.add(self._root_in(made[0]))
        return max(filter(path.is_relative_to, roots), key=len, default=None)

    def _owns(self, folder: str) -> bool:
        """Whether it is in this project, and in no other that lies inside it."""
        if (root := self.around(folder)) is None:
            return False
        return not (is_top(top := project_root(folder)) and len(top) > len(root))

    def root_for(self, folder: str, home: str) -> str | None:
        """Whose hook guards a call. One still does when the agent leaves the turn's `home`."""
        return next((self.around(each) for each in (folder, home) if self.owns(each)), None)

    def _root_in(self, top: str) -> str:
        return os.path.realpath(os.path.join(top, self._inner))
