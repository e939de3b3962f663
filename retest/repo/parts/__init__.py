"""The parts of a build that a command picks by name: packages, features, extras and the like.

A name counts if any manifest declares it, since a document seldom says where a command runs.
"""

import posixpath
import re
from collections.abc import Sequence

from retest.repo.copies import copy_kind
from retest.repo.parts.kinds import PartKind
from retest.repo.paths import Paths, by_depth
from retest.repo.tasks import MOST_MANIFESTS
from retest.repo.tasks.catalogues import Catalogue


class Parts:
    def __init__(self, paths: Paths) -> None:
        self._paths = paths
        self._catalogues: dict[PartKind, list[Catalogue]] = {}

    def catalogues(self, kind: PartKind) -> list[Catalogue]:
        """One for each file that may declare such parts, the nearest to the root first."""
        if kind not in self._catalogues:
            files = {path for glob in kind.files for path in self._paths.files_matching(glob)}
            read = sorted(files, key=by_depth)[:MOST_MANIFESTS]
            self._paths.tree.prefetch(read)
            found = self._catalogues[kind] = [self._read(kind, path) for path in read]
            if len(read) < len(files):
                found[0].incomplete = f"there are more than {MOST_MANIFESTS:,} files to read"
        return self._catalogues[kind]

    def in_reach(self, kind: PartKind, folders: Sequence[str]) -> list[Catalogue]:
        """Those of the builds that the folders are in, or else all.

        Not those of fixtures, templates and samples, which are often broken on purpose.
        """
        own = [found for found in self.catalogues(kind) if not copy_kind(found.files[0])]
        builds = {self._build_of(kind, folder) for folder in folders} - {None}
        return [found for found in own if self._build_of(kind, found.folder) in builds] or own

    def declaring(self, kind: PartKind, name: str) -> Catalogue | None:
        for found in self.catalogues(kind):
            if any(kind.picks(name, declared) for declared in found.names):
                return found
        return None

    def plugins(self, kind: PartKind) -> set[str]:
        """What the files load from outside the project. Gradle names a script's plugin after it."""
        catalogues = self.catalogues(kind)
        own = (posixpath.basename(found.files[0]).partition(".gradle")[0] for found in catalogues)
        return {name for found in catalogues for name in found.plugins}.difference(own)

    def mention(self, kind: PartKind, name: str) -> bool:
        """Whether the files have all the name's words, and so may declare it in some other way."""
        text = "\n".join(found.code for found in self.catalogues(kind))
        return all(re.search(rf"\b{re.escape(word)}\b", text) for word in name.split(":"))

    def _build_of(self, kind: PartKind, folder: str) -> str | None:
        return next(self._paths.nearest(folder, *kind.build_files), None)

    def _read(self, kind: PartKind, path: str) -> Catalogue:
        found = Catalogue(self._paths, posixpath.dirname(path))
        kind.read(found, path)
        return found
