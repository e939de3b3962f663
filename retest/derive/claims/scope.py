"""A document's blocks, each with the folders from which its claims may be meant."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from retest.derive.claims.document_traits import TERM, DocumentTraits
from retest.language.cues import cue
from retest.language.inline import BLOT
from retest.language.languages import ENGLISH, language_of
from retest.language.prose import REACH, Mention, Passage
from retest.model.document import Document
from retest.repo.paths import Paths, is_outside, joined, upwards
from retest.repo.view import Repo

MOST_NEARBY = 12

_NAME = re.compile(r"[\w.@/-]+")


@dataclass(frozen=True)
class Scope:
    repo: Repo
    passage: Passage
    homes: tuple[str, ...]  # the document's folder and those above it, nearest first
    folders: tuple[str, ...]  # those, then the ones that the block or its section so far names
    traits: DocumentTraits
    in_inventory: bool  # it is an item of a list whose other items open with real paths

    @property
    def paths(self) -> Paths:
        return self.repo.paths

    @cached_property
    def is_foreign(self) -> bool:
        """Whether it is in a language other than English, whose hedges we would miss."""
        words = self.passage.prose.replace(BLOT, " ")
        return not self.passage.is_code and language_of(words) is not ENGLISH

    def found_at(self, place: str, *, may_lack_ending: bool) -> str | None:
        if self.paths.has(place):
            return place
        return next(iter(self.paths.with_stem(place)), None) if may_lack_ending else None

    def heads_inventory_item(self, mention: Mention) -> bool:
        term = TERM.match(self.passage.text) if self.in_inventory else None
        return bool(term and term.start(1) == mention.start)


def scopes_of(document: Document, repo: Repo) -> Iterator[Scope]:
    path, header, paths = document.path, document.front_matter, repo.paths
    homes = _homes(path)
    traits = DocumentTraits(document, repo)
    scoped = _folders_named(" ".join(map(str, header.values()))[:2000], homes, paths)
    headings: tuple[str, ...] | None = None
    titled: list[str] = []
    earlier: list[str] = []
    for block in document.blocks:
        if block.headings != headings:
            headings, earlier = block.headings, []
            titles = " ".join(heading[:REACH] for heading in headings)
            titled = _folders_named(f"{titles} {titles.lower()}", homes, paths)
        own = _folders_named(block.text, homes, paths)
        nearby = list(dict.fromkeys(own + titled + earlier + scoped))[:MOST_NEARBY]
        folders = tuple(dict.fromkeys((*homes, *nearby)))
        passage = Passage.of(block, path)
        yield Scope(repo, passage, homes, folders, traits, traits.is_in_inventory(block))
        earlier = list(dict.fromkeys(own + earlier))[:MOST_NEARBY]


def _homes(path: str) -> tuple[str, ...]:
    if is_outside(path):
        return ("",)
    folder = posixpath.dirname(path)
    spoken_of = cue("path_names.host_folder").sub("", folder)
    return tuple(dict.fromkeys((*upwards(spoken_of), *upwards(folder))))


def _folders_named(text: str, homes: tuple[str, ...], paths: Paths) -> list[str]:
    folders = []
    for name in dict.fromkeys(_NAME.findall(text)):
        name = name.removeprefix("./").rstrip(".").strip("/")
        for home in homes:
            path = f"{home}/{name}" if home else name
            if "/" in name and not paths.is_folder(path):
                path = joined(path, "..")
            if name and path != home and paths.is_folder(path):
                folders.append(path)
    return folders
