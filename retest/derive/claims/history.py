"""What git remembers of files that are gone. With no history, it remembers nothing."""

import posixpath
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from itertools import pairwise

from retest.model.errors import CannotTell
from retest.repo.files import CommitTree, Tree
from retest.system.git import git, git_bytes, git_paths
from retest.system.text import decode

# Recent commits are compared one by one and older ones in strides, which bounds the cost.
RECENT_COMMITS = 300
STRIDE = 25
OLDEST_COMMIT = 10_000
MOST_SEARCHES = 8

_DELETIONS = ("-r", "-z", "--name-status", "--no-renames", "--diff-filter=D", "--relative")
_USUAL_NAMES = ("AGENTS.md", "CLAUDE.md")


class History:
    def __init__(self, tree: Tree) -> None:
        self._root = tree.root
        self._tree = tree
        self._head = tree.commit if isinstance(tree, CommitTree) else "HEAD"
        self._texts: dict[tuple[str, str], str | None] = {}
        self._searches: dict[tuple[str, str], list[str]] = {}

    def last_seen(self, path: str) -> str | None:
        """A late commit that still had this file, or a file since deleted from this folder."""
        return self._last_seen.get(path)

    def ending_in(self, tail: str) -> list[str]:
        """Deleted paths whose last parts match, the latest first."""
        named = self._by_name.get(posixpath.basename(tail), ())
        return [path for path in named if f"/{path}".endswith(f"/{tail}")]

    def read(self, commit: str, path: str) -> str | None:
        if (commit, path) not in self._texts:
            data = git_bytes(self._root, "cat-file", "blob", f"{commit}:./{path}")
            self._texts[commit, path] = None if data is None else decode(data)
        return self._texts[commit, path]

    def said_at(self, commit: str, document: str, claim: str) -> bool:
        """Whether the document, under this name or its usual other one, made the claim then."""
        texts = (self.read(commit, path) for path in _names_of(document))
        return any(claim in text for text in texts if text)

    def commits_writing(self, document: str, claim: str) -> list[str]:
        """The first and the latest commit to change how often the document makes the claim."""
        if (document, claim) not in self._searches and len(self._searches) < MOST_SEARCHES:
            search = ("log", "--first-parent", "--format=%H", "--no-textconv", "--no-patch")
            oldest = [f"^{commit}" for commit in self._commits[OLDEST_COMMIT - 1 :]]
            where = (self._head, *oldest, "--", *_names_of(document))
            found = (git(self._root, *search, f"-S{claim}", *where) or "").split()
            self._searches[document, claim] = found[-1:] + found[:1]
        return self._searches.get((document, claim), [])

    def never_fetched(self, path: str) -> bool:
        """Whether the file is committed, but this partial clone lacks its content."""
        return path in self._uncommitted and self.read("HEAD", path) is None

    @cached_property
    def _commits(self) -> list[str]:
        walk = ("rev-list", "--first-parent", f"-{OLDEST_COMMIT}", self._head, "--")
        return (git(self._root, *walk) or "").split()

    @cached_property
    def _uncommitted(self) -> frozenset[str]:
        """Deleted from the work tree, but not yet in a commit."""
        with suppress(CannotTell):
            return CommitTree(self._root, self._head).files - self._tree.files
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
    def _by_name(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in self._last_seen:
            paths[posixpath.basename(path)].append(path)
        return paths


def _names_of(document: str) -> list[str]:
    folder, name = posixpath.split(document)
    names = dict.fromkeys((name, *_USUAL_NAMES) if name in _USUAL_NAMES else (name,))
    return [posixpath.join(folder, each) for each in names]
