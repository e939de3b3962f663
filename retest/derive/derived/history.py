"""The project as it was when its instruction files gained some words."""

import io
import os
import posixpath
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from retest.model.directive import plain
from retest.repo.files import CommitTree
from retest.system.git import git, git_bytes, head

DEEPEST = 5_000  # commits
_USUAL_NAMES = ("AGENTS.md", "CLAUDE.md")  # rules often move from one to the other


class PastTree(CommitTree):
    """A commit whose files can be read many at a time, since each run of git is slow."""

    def __init__(self, root: Path, commit: str) -> None:
        super().__init__(root, commit)
        self._fetched: dict[str, bytes] = {}

    def fetch(self, paths: Iterable[str]) -> None:
        wanted = [path for path in paths if "\n" not in path and path not in self._fetched]
        asked = os.fsencode("".join(f"{self.commit}:./{path}\n" for path in wanted))
        output = git_bytes(self.root, "cat-file", "--batch", stdin=asked) if wanted else None
        replies = io.BytesIO(output or b"")
        for path in wanted:
            size = replies.readline().rpartition(b" ")[2].strip()
            if size.isdigit():
                self._fetched[path] = replies.read(int(size) + 1)[:-1]

    def read_bytes(self, path: str) -> bytes | None:
        return self._fetched[path] if path in self._fetched else super().read_bytes(path)


class History:
    def __init__(self, root: Path, paths: Iterable[str]) -> None:
        self._root = root
        inside = {path for path in paths if path and not posixpath.isabs(path)}
        self._paths = sorted(inside.union(_USUAL_NAMES))

    def commits_saying(self, words: str) -> list[str]:
        """Where to see the project as their author did: the latest and first commits to say so."""
        sought = plain(words).lower()
        commits = [commit for commit, added in self._additions if sought in added]
        return self._unlike_now([*commits[:1], *commits[-1:]])

    def landmarks(self) -> list[str]:
        """The latest, middle and first commits to add to the instruction files."""
        commits = [commit for commit, _ in self._additions]
        chosen = [commits[0], commits[len(commits) // 2], commits[-1]] if commits else []
        return self._unlike_now(chosen)

    def _unlike_now(self, commits: list[str]) -> list[str]:
        """The last commit counts, and comes first, only while the files differ from it."""
        older = (commit for commit in commits if commit != self._head)
        return list(dict.fromkeys([*self._last_if_changed, *older]))

    @cached_property
    def _head(self) -> str | None:
        return head(self._root)

    @cached_property
    def _last_if_changed(self) -> list[str]:
        changed = git(self._root, "diff-index", "--name-only", "--ignore-submodules", "HEAD", "--")
        return [self._head] if changed and self._head else []

    @cached_property
    def _additions(self) -> list[tuple[str, str]]:
        too_old = git(self._root, "rev-parse", "--verify", "--quiet", f"HEAD~{DEEPEST}")
        log = git_bytes(
            self._root,
            *("--literal-pathspecs", "log", "--first-parent", "-m", "--patch", "--unified=0"),
            *("--no-renames", "--no-ext-diff", "--no-textconv", "--no-color", "--root"),
            *("--no-show-signature", "--format=%x00%H", f"{too_old}.." if too_old else "HEAD"),
            *("--", *self._paths),
        )
        additions = []
        for entry in (log or b"").decode(errors="replace").split("\0")[1:]:
            commit, *lines = entry.split("\n")
            added = " ".join(line[1:] for line in lines if line.startswith("+"))
            additions.append((commit, plain(added).lower()))
        return additions
