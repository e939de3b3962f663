"""What the probes that read source code have in common."""

import glob
from collections.abc import Iterable, Sequence

from retest.model.errors import CannotTell
from retest.probes.selection import GlobProbe
from retest.repo.code.sources import Source
from retest.repo.files import Tree
from retest.repo.files.globs import fixed_start
from retest.repo.files.tree import Found


class SourceProbe(GlobProbe, frozen=True, kw_only=True):
    reads_content = True

    def select(self, tree: Tree) -> Found:
        """Only files. The plain name of a folder stands for all that is in it."""
        found = tree.find(self.path)
        if fixed_start(self.path) == self.path and found.paths:
            inside = tree.find(f"{glob.escape(found.paths[0])}/**")
            found = Found(inside.paths or found.paths, found.unseen or inside.unseen)
        files = [path for path in found.paths if path not in tree.folders]
        return Found(self._kept(tree.root, files), found.unseen)


def ensure_understood(
    source: Source, words: Sequence[str], unclear: Iterable[tuple[int, int]]
) -> None:
    """Raises CannotTell if the words stand together in a part that the grammar can't make out."""
    for lines in unclear:
        if line := source.mention(words, lines):
            where = f"{source.path}:{line}"
            raise CannotTell(f"it may be at {where}, but the code around that can't be parsed")


def ensure_unmentioned(source: Source, words: Sequence[str]) -> None:
    """The same, for a file that can't be parsed at all."""
    if line := source.mention(words):
        language = source.language.name if source.language else "its language"
        raise CannotTell(
            f"it may be at {source.path}:{line}, but retest can't parse {language};"
            " use `matches`, or leave the file out with `except`"
        )
