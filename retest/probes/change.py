"""What a proof changes. It is all supposed: nothing is written."""

import re
from collections.abc import Iterable, Mapping

from msgspec import Struct

from retest.model.errors import CannotTell
from retest.repo.files import Overlay, Tree
from retest.repo.view import Repo
from retest.system.patterns import search_all
from retest.system.surroundings import Surroundings


class NoProof(CannotTell):
    """No change can be named that would make a probe lapse. That is no fault of the probe."""


class Change(Struct, frozen=True):
    words: str  # they read after "after", such as "removing uv.lock"
    files: Mapping[str, bytes | None] = {}  # new content; None removes a file or a folder
    surroundings: Surroundings = Surroundings()

    def applied_to(self, repo: Repo) -> Repo:
        tree = Overlay(repo.tree, self.files) if self.files else repo.tree
        return Repo(tree, surroundings=repo.surroundings.then(self.surroundings))


def without_matches(tree: Tree, paths: Iterable[str], pattern: str) -> dict[str, bytes]:
    """Each file that has the pattern, with the matches cut out. Others may be unreadable."""
    files = {}
    for path in paths:
        try:
            text = tree.read(path)
        except CannotTell:
            continue
        if text is not None and (matches := search_all(pattern, text)):
            starts, ends = [m.start() for m in matches], [m.end() for m in matches]
            rest = "".join(text[a:b] for a, b in zip([0, *ends], [*starts, None], strict=True))
            # A cut can leave a new match, as for `\Aimport`, or remove nothing, as for `(?=x)`.
            files[path] = b"" if search_all(pattern, rest) else rest.encode(errors="replace")
    return files


def renamed(tree: Tree, paths: Iterable[str], name: str) -> dict[str, bytes]:
    """The files with a name misspelt, which takes it away and leaves their syntax whole."""
    spellings = "[-_.]+".join(map(re.escape, re.split("[-_.]+", name)))
    whole = re.compile(rf"(?<![\w-]){spellings}(?![\w-])", re.IGNORECASE)
    texts = {path: tree.read(path) or "" for path in paths}
    return {
        path: whole.sub("retest-proof", text).encode(errors="replace")
        for path, text in texts.items()
        if whole.search(text)
    }
