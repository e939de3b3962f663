"""What git remembers of a project's files and of its instructions. With no history, nothing.

Where there is a history and git can't read it, a question raises GitError.
"""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from itertools import pairwise
from typing import Any, TypeVar

from retest.model.directive import plain
from retest.repo.files import CommitTree, Tree
from retest.system.cache import Kept
from retest.system.git import GitError, git, git_bytes, git_paths, in_repository

# Recent commits are compared one by one and older ones in strides, which bounds the cost.
RECENT_COMMITS = 300
STRIDE = 25
OLDEST_COMMIT = 10_000
OLDEST_WORDS = 5_000  # commits

_DELETIONS = ("-r", "-z", "--name-status", "--no-renames", "--diff-filter=D", "--relative")
_USUAL_NAMES = ("AGENTS.md", "CLAUDE.md")  # rules often move from one to the other

T = TypeVar("T")


def history_stamp(tree: Tree) -> tuple[str, ...]:
    """The last commit, and those at which a shallow clone ends. Empty if there is no history."""
    if not in_repository(tree.root):
        return ()
    asked = ("--git-path", "shallow", "--verify", "--quiet", tree.commit)
    shallow, *last = git(tree.root, "rev-parse", *asked, no=[1]).split("\n")
    ends = tree.root / shallow
    return (*last, *(ends.read_text().split() if last and os.path.isfile(ends) else ()))


class GitHistory:
    def __init__(self, tree: Tree, instruction_files: Iterable[str] = ()) -> None:
        self._root = tree.root
        self._tree = tree
        inside = {path for path in instruction_files if not posixpath.isabs(path)}
        self._instruction_files = sorted(inside.union(_USUAL_NAMES))
        self._texts = cache(self._texts_at)
        self._part = cache(lambda commit, path: CommitTree(tree.root, commit, only=[path]))
        self._failures: dict[str, GitError] = {}

    def last_seen(self, path: str) -> str | None:
        """A late commit that still had this file, or a file since deleted from this folder."""
        return self._last_seen.get(path)

    def ending_in(self, tail: str) -> list[str]:
        """Deleted paths whose last parts match, the latest first."""
        named = self._deleted_by_name.get(posixpath.basename(tail), ())
        return [path for path in named if f"/{path}".endswith(f"/{tail}")]

    def never_fetched(self, path: str) -> bool:
        """Whether the file is committed, but this partial clone lacks its content."""
        return path in self._uncommitted and self._last_commit.lacks_content(path)

    def said_at(self, commit: str, document: str, words: str) -> bool:
        """Whether the document had the words then, or one from which it may have come."""
        folder, name = posixpath.split(document)
        paths: tuple[str, ...] = (document,)
        if name in _USUAL_NAMES:
            paths = (*(posixpath.join(folder, each) for each in _USUAL_NAMES), *_USUAL_NAMES)
        return not posixpath.isabs(document) and any(words in t for t in self._texts(commit, paths))

    def commits_saying(self, words: str) -> list[str]:
        """Where to see the project as their author did: the latest and first commits to say so."""
        sought = plain(words).lower()
        commits = [commit for commit, added in self._additions if sought in added]
        return self._unlike_now([*commits[:1], *commits[-1:]])

    def first_saying(self, words: str) -> str | None:
        """The commit that wrote them, if one did so all at once."""
        sought = plain(words).lower()
        return next(
            (commit for commit, added in reversed(self._additions) if sought in added), None
        )

    def as_written(self, words: str, path: str) -> Iterator[Tree]:
        """Just this file or folder, at each of the `commits_saying` the words."""
        return (self._part(each, path) for each in self.commits_saying(words))

    def landmarks(self) -> list[str]:
        """The latest, middle and first commits to add to the instruction files."""
        commits = [commit for commit, _ in self._additions]
        chosen = [commits[0], commits[len(commits) // 2], commits[-1]] if commits else []
        return self._unlike_now(chosen)

    def _unlike_now(self, commits: list[str]) -> list[str]:
        """The last commit counts, and comes first, only while the files differ from it."""
        last = self._stamp[:1]
        older = (commit for commit in commits if commit not in last)
        return list(dict.fromkeys([*(last if self._tree.is_edited() else ()), *older]))

    def _texts_at(self, commit: str, paths: tuple[str, ...]) -> list[str]:
        tree = CommitTree(self._root, commit, only=paths)
        return [tree.read(path) or "" for path in paths]

    def _kept(self, question: str, kind: Any, ask: Callable[[], T]) -> T:
        """An answer that only new commits can change. Git is not asked again what it has failed."""
        if question in self._failures:
            raise self._failures[question].with_traceback(None)
        try:
            inputs = self._stamp, self._instruction_files
            return Kept[T](self._root, f"{question} to {self._tree.commit}", kind, inputs).or_else(
                ask
            )
        except GitError as failure:
            self._failures[question] = failure
            raise

    @cached_property
    def _stamp(self) -> tuple[str, ...]:
        return history_stamp(self._tree)

    @cached_property
    def _commits(self) -> list[str]:
        walk = ("rev-list", "--first-parent", f"-{OLDEST_COMMIT}", *self._stamp[:1], "--")
        return git(self._root, *walk).split() if self._stamp else []

    @cached_property
    def _last_commit(self) -> CommitTree:
        return CommitTree(self._root, self._stamp[0])

    @cached_property
    def _uncommitted(self) -> frozenset[str]:
        """Deleted from the work tree, but not yet in a commit."""
        return self._last_commit.files - self._tree.files if self._stamp else frozenset()

    def _deletions(self) -> list[tuple[str, str]]:
        """Each path, with a commit that still had it, the latest first."""
        commits = self._commits
        sampled = [*commits[:RECENT_COMMITS], *commits[RECENT_COMMITS::STRIDE], *commits[-1:]]
        older = dict(pairwise(dict.fromkeys(sampled)))
        pairs = "".join(f"{new} {old}\n" for new, old in older.items()).encode()
        fields = iter(
            git_paths(self._root, "diff-tree", "--stdin", *_DELETIONS, stdin=pairs) if pairs else ()
        )
        deletions, commit = [], ""
        for field in fields:
            if field == "D":
                deletions.append((next(fields), commit))
            else:
                commit = older.get(field, commit)
        return deletions

    @cached_property
    def _last_seen(self) -> dict[str, str]:
        committed = self._kept("deletions", list[tuple[str, str]], self._deletions)
        deletions = [*((path, self._stamp[0]) for path in sorted(self._uncommitted)), *committed]
        seen: dict[str, str] = {}
        for path, commit in deletions:
            while path and path not in seen:
                seen[path] = commit
                path = posixpath.dirname(path)
        return seen

    @cached_property
    def _deleted_by_name(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in self._last_seen:
            paths[posixpath.basename(path)].append(path)
        return paths

    @cached_property
    def _additions(self) -> list[tuple[str, str]]:
        """Each commit to the instruction files, latest first, with the words that it added."""
        return self._kept("additions", list[tuple[str, str]], self._read_additions)

    def _read_additions(self) -> list[tuple[str, str]]:
        if not self._commits:
            return []
        too_old = (f"^{commit}" for commit in self._commits[OLDEST_WORDS : OLDEST_WORDS + 1])
        log = git_bytes(
            self._root,
            *("log", "--text", "--first-parent", "-m", "--patch", "--unified=0"),
            *("--no-renames", "--no-ext-diff", "--no-textconv", "--no-color", "--root"),
            *("--no-show-signature", "--format=%x00%H", self._commits[0], *too_old),
            *("--", *(f":(literal){path}" for path in self._instruction_files)),
        )
        additions = []
        for entry in re.split(r"(?m)^\0", log.decode(errors="replace"))[1:]:
            commit, *lines = entry.split("\n")
            added = " ".join(line[1:] for line in lines if line.startswith("+"))
            additions.append((commit, plain(added).lower()))
        return additions
