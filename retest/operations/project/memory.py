"""The personal memory that hosts load for a project: where it is, and what of it may be read."""

import os
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from retest.instructions.claude_memory import memory_folder
from retest.instructions.discovery import walk
from retest.instructions.forms import TEXT_ENDINGS
from retest.instructions.personal import is_notes_folder, is_notes_project, user_level_places
from retest.store.connection import FILE as LEDGER
from retest.store.folder import FOLDER
from retest.store.trust import NoTrust, Trust, file_subject, projects_that_trust
from retest.system.root import is_kept_for_notes
from retest.system.stamps import in_ci
from retest.system.worktrees import checkout_of

OWN, OTHER = "project", "user"  # the terms that a grant stores


class MemoryPlace(Struct, frozen=True):
    """A file or folder outside the project. It may not exist yet."""

    path: Path  # its real one
    is_own: bool  # it is this project's memory, and no other's
    host: str = ""  # the one that loads it in every project

    @property
    def terms(self) -> str:
        return OWN if self.is_own else OTHER

    @property
    def what(self) -> str:
        if self.is_own:
            return "Claude Code's memory of this project"
        return f"what {self.host} loads in every project" if self.host else "personal memory"


class Memory:
    def __init__(self, root: Path, trust: Trust) -> None:
        self._root = root
        self._trust = trust

    @cached_property
    def found(self) -> dict[Path, MemoryPlace]:
        if is_notes_project(self._root):
            return {}
        user_level = (MemoryPlace(path, False, host) for path, host in user_level_places().items())
        places = (MemoryPlace(self._hosts_folder, True), *user_level)
        return {place.path: place for place in places if self._is_apart(place.path)}

    @cached_property
    def trusted(self) -> dict[Path, MemoryPlace]:
        """A grant remembers its place, since cron lacks the variables that move a host's files."""
        granted = self._trust.memory_places().items()
        places = {path: MemoryPlace(path, terms == OWN) for path, terms in granted}
        return places | {
            path: place
            for path, place in self.found.items()
            if path in places or self._trust.grant_for(file_subject(str(path)))
        }

    @cached_property
    def folder(self) -> Path | None:
        """The trusted folder of the project's own notes, which keeps its own records."""
        own = [path for path, place in self.trusted.items() if place.is_own]
        return next((path for path in own if path in self.found), own[-1] if own else None)

    @property
    def places(self) -> list[Path]:
        """Those to read. A folder that was moved into the project needs no trust."""
        inside = [self._hosts_folder] if self._root in self._hosts_folder.parents else []
        return [*inside, *self.trusted]

    def on_offer(self) -> list[MemoryPlace]:
        """Those that hold something and are not trusted, if there is a person to tell."""
        if in_ci() or isinstance(self._trust, NoTrust):
            return []
        untrusted = (place for path, place in self.found.items() if path not in self.trusted)
        return [place for place in untrusted if _holds_text(place.path)]

    def at(self, path: Path) -> MemoryPlace | None:
        """What a person means by a path that they trust, if that is memory."""
        if place := self.found.get(path) or self.trusted.get(path):
            return place
        is_notes = os.path.isdir(path) and self._is_apart(path) and is_notes_folder(path)
        return MemoryPlace(path, False) if is_notes else None

    def set_aside(self) -> list[Path]:
        """The folders that were once the project's own, and have records of that time."""
        former = (path for path, place in self.trusted.items() if place.is_own)
        return [
            path for path in former if path != self.folder and (path / FOLDER / LEDGER).exists()
        ]

    def holds(self, path: str | None) -> bool:
        """Whether a file, by the name that the project has for it, is in `folder`."""
        return bool(path and self.folder and os.path.expanduser(path).startswith(f"{self.folder}/"))

    @cached_property
    def _hosts_folder(self) -> Path:
        return memory_folder(self._root)

    def _is_apart(self, place: Path) -> bool:
        """A project's settings must not pass off the whole of a home as its memory."""
        wide = (self._root, Path(os.path.realpath(Path.home())))
        is_wide = any(each.is_relative_to(place) for each in wide)
        return not (is_wide or place.is_relative_to(self._root))


def project_of(folder: Path) -> Path | None:
    """The project that has trusted this folder as its memory; of several, the latest to."""
    if not (is_kept_for_notes(str(folder)) or is_notes_project(folder)):
        return None
    roots = filter(None, map(checkout_of, projects_that_trust(str(folder))))
    return next((root for root in roots if Memory(root, Trust(root)).folder == folder), None)


def _holds_text(place: Path) -> bool:
    """By names and sizes alone."""
    if os.path.isfile(place):
        return os.path.getsize(place) > 0
    return any(name.endswith(TEXT_ENDINGS) for name in walk(place, [""], lambda _: True))
