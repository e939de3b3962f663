"""What git remembers of a project's files and of its instructions. With no history, nothing."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from itertools import pairwise

from retest.model.directive import plain
from retest.model.errors import CannotTell
from retest.repo.files import CommitTree, Tree
from retest.system.git import git, git_bytes, git_paths
from retest.system.text import decode

# Recent commits are compared one by one and older ones in strides, which bounds the cost.
RECENT_COMMITS = 300
STRIDE = 25
OLDEST_COMMIT = 10_000
OLDEST_WORDS = 5_000  # commits

_DELETIONS = ("-r", "-z", "--name-status", "--no-renames", "--diff-filter=D", "--relative")
_USUAL_NAMES = ("AGENTS.md", "CLAUDE.md")  # rules often move from one to the other


class History:
    def __init__(self, tree: Tree, instruction_files: Iterable[str] = ()) -> None:
        self._root = tree.root
        self._tree = tree
        inside = {path for path in instruction_files if not posixpath.isabs(path)}
        self._instruction_files = sorted(inside.union(_USUAL_NAMES))
        self._texts: dict[tuple[str, str], str] = {}

    def last_seen(self, path: str) -> str | None:
        """A late commit that still had this file, or a file since deleted from this folder."""
        return self._last_seen.get(path)

    def ending_in(self, tail: str) -> list[str]:
        """Deleted paths whose last parts match, the latest first."""
        named = self._deleted_by_name.get(posixpath.basename(tail), ())
        return [path for path in named if f"/{path}".endswith(f"/{tail}")]

    def never_fetched(self, path: str) -> bool:
        """Whether the file is committed, but this partial clone lacks its content."""
        return path in self._uncommitted and self._blob(self._commits[0], path) is None

    def said_at(self, commit: str, document: str, words: str) -> bool:
        """Whether the document, under this name or its usual other one, had the words then."""
        folder, name = posixpath.split(document)
        names = _USUAL_NAMES if name in _USUAL_NAMES else (name,)
        return any(words in self._text(commit, posixpath.join(folder, each)) for each in names)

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
        last = self._commits[:1]
        older = (commit for commit in commits if commit not in last)
        return list(dict.fromkeys([*(last if self._tree.is_edited else ()), *older]))

    def _text(self, commit: str, path: str) -> str:
        if (commit, path) not in self._texts:
            self._texts[commit, path] = decode(self._blob(commit, path) or b"")
        return self._texts[commit, path]

    def _blob(self, commit: str, path: str) -> bytes | None:
        return git_bytes(self._root, "cat-file", "blob", f"{commit}:./{path}")

    @cached_property
    def _commits(self) -> list[str]:
        walk = ("rev-list", "--first-parent", f"-{OLDEST_COMMIT}", self._tree.commit, "--")
        return (git(self._root, *walk) or "").split()

    @cached_property
    def _uncommitted(self) -> frozenset[str]:
        """Deleted from the work tree, but not yet in a commit."""
        with suppress(CannotTell):
            return CommitTree(self._root, self._tree.commit).files - self._tree.files
        return frozenset()

    @cached_property
    def _last_seen(self) -> dict[str, str]:
        commits = self._commits
        if not commits:
            return {}
        sampled = [*commits[:RECENT_COMMITS], *commits[RECENT_COMMITS::STRIDE], commits[-1]]
        older = dict(pairwise(dict.fromkeys(sampled)))
        pairs = "".join(f"{new} {old}\n" for new, old in older.items()).encode()
        fields = iter(git_paths(self._root, "diff-tree", "--stdin", *_DELETIONS, stdin=pairs) or ())
        commit = commits[0]
        deletions = [(path, commit) for path in sorted(self._uncommitted)]
        for field in fields:
            if field == "D":
                deletions.append((next(fields), commit))
            else:
                commit = older.get(field, commit)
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
        if not self._commits:
            return []
        too_old = (f"^{commit}" for commit in self._commits[OLDEST_WORDS : OLDEST_WORDS + 1])
        log = git_bytes(
            self._root,
            *("--literal-pathspecs", "log", "--first-parent", "-m", "--patch", "--unified=0"),
            *("--no-renames", "--no-ext-diff", "--no-textconv", "--no-color", "--root"),
            *("--no-show-signature", "--format=%x00%H", self._commits[0], *too_old),
            *("--", *self._instruction_files),
        )
        additions = []
        for entry in (log or b"").decode(errors="replace").split("\0")[1:]:
            commit, *lines = entry.split("\n")
            added = " ".join(line[1:] for line in lines if line.startswith("+"))
            additions.append((commit, plain(added).lower()))
        return additions
