"""A project's direct dependencies, from the manifests of all its packages."""

import re
from collections.abc import Iterator
from fnmatch import translate
from itertools import chain

from retest.model.errors import CannotTell
from retest.repo.copies import is_ours
from retest.repo.dependencies import go, node, php, python, ruby, rust
from retest.repo.dependencies.python import tool_lists
from retest.repo.dependencies.reader import (
    Files,
    Gap,
    ManifestReader,
    Requirement,
    Resolved,
    normal,
)
from retest.repo.ecosystems import ECOSYSTEMS, LOCK_FILES, MANIFESTS
from retest.repo.files import Tree
from retest.repo.paths import by_depth

__all__ = ["FILES_READ", "Dependencies", "Requirement", "Resolved"]

_READERS: dict[str, ManifestReader] = {
    "python": python,
    "node": node,
    "rust": rust,
    "go": go,
    "ruby": ruby,
    "php": php,
}
_SETTINGS = ("pnpm-workspace.yaml", ".yarnrc.yml", "uv.toml", "go.work", "*constraints*")
_FOLDERS_OF_LISTS = ("requirements/*", "envs/*", "environments/*", "*conda/*")
FILES_READ = (*MANIFESTS, *LOCK_FILES, *_SETTINGS, *_FOLDERS_OF_LISTS, *tool_lists.KEYS)


class Dependencies:
    def __init__(self, tree: Tree) -> None:
        self._files = Files(tree)
        self.manifests: list[str] = []
        self._by_name: dict[str, dict[Requirement, ManifestReader]] = {}
        self._gaps: list[tuple[Gap, ManifestReader]] = []
        tree.prefetch(likely := _manifests_in(tree))
        for manifest in likely:
            reader = next(r for r in _READERS.values() if r.is_manifest(f"/{manifest}"))
            found = list(self._declared(reader, manifest))
            # Many tools have an environment.yml.
            if found or not manifest.endswith((".yml", ".yaml")):
                self.manifests.append(manifest)
            for each in found:
                self._add(each, reader)

    def __iter__(self) -> Iterator[Requirement]:
        return iter(dict.fromkeys(chain.from_iterable(self._by_name.values())))

    def named(self, name: str) -> list[Requirement]:
        """Where a package is required, the manifest nearest the root first."""
        return list(self._by_name.get(normal(name), ()))

    def by_package(self, name: str) -> list[list[Requirement]]:
        """The same, for each of the project's packages, which may have several manifests."""
        groups: dict[tuple[ManifestReader, str], list[Requirement]] = {}
        for each, reader in self._by_name.get(normal(name), {}).items():
            groups.setdefault((reader, each.folder), []).append(each)
        # A second copy under an alias gives way to the one with the name.
        return [
            [each for each in group if normal(each.alias or each.name) == normal(name)] or group
            for group in groups.values()
        ]

    def resolve(self, required: Requirement) -> list[Resolved]:
        """Raises CannotTell if a lock file or a workspace's settings can't be read."""
        return self._by_name[normal(required.name)][required].resolve(self._files, required)

    def why_unseen(self, name: str) -> str | None:
        """Why the project may require a package in some place that `named` does not list."""
        gaps: Iterator[Gap]
        if known := self._by_name.get(normal(name)):
            # Its ecosystem is then known, and only a gap that spells it out is a doubt.
            read = {each.manifest for each in known}
            gaps = (
                gap._replace(text=gap.text or self._files.text(gap.file))
                for gap, reader in self._gaps
                if reader in known.values() and gap.file not in read
            )
        else:
            ours = (gap for gap, reader in self._gaps if not (reader is python and "/" in name))
            gaps = chain(ours, self._unread(), self._in_tool_lists(name))
        return next((gap.cause for gap in gaps if gap.may_hide(name)), None)

    def _declared(self, reader: ManifestReader, manifest: str) -> Iterator[Requirement | Gap]:
        try:
            yield from reader.declared(self._files, manifest)
        except CannotTell as error:
            yield Gap(manifest, str(error))

    def _add(self, found: Requirement | Gap, reader: ManifestReader) -> None:
        if isinstance(found, Gap):
            self._gaps.append((found, reader))
        else:
            for name in filter(None, (found.name, found.alias)):
                self._by_name.setdefault(normal(name), {})[found] = reader

    def _unread(self) -> Iterator[Gap]:
        """The manifests that no reader takes."""
        tree, names = self._files.tree, list(_unread_names())
        endings = tuple(name.rpartition("*")[2] for name in names)
        fits = re.compile("|".join(map(translate, names))).match
        likely = (path for path in tree.files if path.endswith(endings))
        paths = sorted((p for p in likely if fits(p.rpartition("/")[2])), key=by_depth)
        tree.prefetch(paths := [path for path in paths if is_ours(path)])
        for path in paths:
            cause = f"{path} names it, and retest does not read that kind of manifest"
            yield Gap(path, cause, self._files.text(path))

    def _in_tool_lists(self, name: str) -> Iterator[Gap]:
        for path in tool_lists.naming(self._files, name, self.manifests):
            yield Gap(path, f"{path} names it, and retest does not read that kind of list")


def _manifests_in(tree: Tree) -> list[str]:
    """The project's own manifests, the nearest to the root first."""
    paths = [f"/{path}" for path in tree.files]
    found = {p[1:] for reader in _READERS.values() for p in filter(reader.is_manifest, paths)}
    return sorted((p for p in tree.files if p in found and is_ours(p)), key=by_depth)


def _unread_names() -> Iterator[str]:
    """The manifests in ecosystems.toml that their ecosystem's reader, if any, does not take."""
    for key, ecosystem in ECOSYSTEMS.items():
        reader = _READERS.get(key)
        for name in ecosystem.manifests:
            # A loose glob, such as *requirements*, leaves it to the reader to say which are meant.
            is_loose = "*" in name[1:]
            if not (reader and (is_loose or reader.is_manifest(f"/{name.replace('*', 'a')}"))):
                yield name
