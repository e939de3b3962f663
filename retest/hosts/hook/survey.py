"""Reading the instruction files, to note when each line was first seen and what to watch."""

import os
import time
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from retest.hosts.hook import watch
from retest.hosts.hook.notes import Notes
from retest.hosts.hook.stamps import let_clock_pass, stamps_of, terms
from retest.instructions.discovery import MOST_ENTRIES, is_host_folder
from retest.instructions.memory import is_memory_folder
from retest.instructions.personal import is_notes_project
from retest.model.config import LOCAL_FILE, SHARED_FILE
from retest.operations.project import Project
from retest.operations.project.lines import digest_of
from retest.repo.files.globs import fixed_start

_OLD = 0  # the time of a line that no turn is to be asked about
_MOST_GONE = 10_000  # lines that are remembered in case they come back, as from a stash


class Sightings:
    """When each line was first seen, by its digest. The caller holds the lock of the notes."""

    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self._times: dict[str, int] | None = notes.read("sightings").get("times")

    def since(self, moment: int) -> set[str]:
        return {digest for digest, seen in (self._times or {}).items() if seen > moment}

    def see(self, digests: Iterable[str]) -> int:
        """Returns the time of the newest. At the first look, every line is old."""
        now, before = _OLD if self._times is None else time.time_ns(), self._times or {}
        here = {digest: before.get(digest, now) for digest in digests}
        gone = (digest for digest in before if digest not in here)
        self._save(here | dict.fromkeys(islice(gone, _MOST_GONE), _OLD))
        return max(here.values(), default=_OLD)

    def make_old(self, digests: Iterable[str]) -> None:
        self._save((self._times or {}) | dict.fromkeys(digests, _OLD))

    def _save(self, times: dict[str, int]) -> None:
        self._times = times
        self._notes.write("sightings", times=times)


def survey(root: str, notes: Notes) -> int:
    """Returns the time of the newest line. The caller holds the lock of the notes."""
    start = time.time_ns()
    let_clock_pass(start)
    with Project(Path(root)) as project:
        documents = project.instructions.documents
        digests = (digest_of(each, block) for each in documents for block in each.blocks)
        newest = Sightings(notes).see(digests)
        sources = {_absolute(root, each) for each in _places_of_notes(project)}
        of_notes = set(filter(os.path.isdir, sources))
        named = (SHARED_FILE, LOCAL_FILE, *project.trust.files, *project.instructions.names)
        files = stamps_of({_absolute(root, each) for each in named} | (sources - of_notes), start)
        ignored = {_absolute(root, each) for each in _ignored_folders(project)}
        linked = {_absolute(root, each) for each in _linked_host_folders(project)}
    folders = {folder for folder, _ in watch.listings([root], ignored)}
    beyond = watch.listings((of_notes | linked) - folders, ignored)
    folders.update(folder for folder, _ in islice(beyond, MOST_ENTRIES))
    if files is None:
        notes.write(watch.NOTE)
    else:
        notes.write(
            watch.NOTE,
            terms=terms(),
            newest=newest,
            files=files,
            since=start,
            folders=sorted(folders),
            ignored=sorted(ignored - folders),
            of_notes=[f"{folder}/" for folder in of_notes],
        )
    return newest


def _places_of_notes(project: Project) -> Iterator[str]:
    """Where a text file of any name may hold instructions, if retest may look there."""
    folders = {Path(each.path).parent for each in project.instructions.documents}
    memory = (str(folder) for folder in folders if is_memory_folder(folder))
    personal = [project.root] if is_notes_project(project.root) else project.memory.places
    sources = map(fixed_start, project.config.settings.sources)
    for place in (*sources, *memory, *map(str, personal)):
        real = str(project.tree.resolve(place))
        if not project.tree.why_out_of_reach(place) or project.trust.allows_file(real):
            yield place


def _ignored_folders(project: Project) -> Iterator[str]:
    for path in project.tree.index.ignored if project.tree.index else ():
        if os.path.isdir(project.root / path) and not is_host_folder(project.root, path):
            yield path


def _linked_host_folders(project: Project) -> set[str]:
    names = project.instructions.names
    folders = {os.path.dirname(name) for name, real in names.items() if name != real}
    return {folder for folder in folders if is_host_folder(project.root, folder)}


def _absolute(root: str, path: str) -> str:
    return os.path.normpath(os.path.join(root, os.path.expanduser(path)))
