"""Which files and folders a project's instructions could change by, for `watch` to look at."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from retest.hosts.hook.cache.stamps import stamps_of, terms
from retest.hosts.hook.cache.watch import listings
from retest.instructions.discovery import MOST_ENTRIES, is_host_folder
from retest.instructions.memory import is_memory_folder
from retest.instructions.personal import is_notes_project
from retest.operations.project import Project
from retest.repo.files.globs import fixed_start


def watch_of(project: Project, start: int, most_folders: int | None = None) -> dict[str, object]:
    """Empty if a file has changed since `start`, and so may have been read before its change."""
    root = str(project.root)
    sources = {_absolute(root, each) for each in _places_of_notes(project)}
    of_notes = set(filter(os.path.isdir, sources))
    if (stamps := stamps_of(files_of_rules(project) | (sources - of_notes), start)) is None:
        return {}
    ignored = {_absolute(root, each) for each in _ignored_folders(project)}
    listed = dict(islice(listings([root], ignored), most_folders))
    hosts = {_absolute(root, each) for each in _host_folders(project)}
    listed.update(islice(listings(of_notes | hosts, ignored), MOST_ENTRIES))
    if most_folders:
        inside = (entry for entries in listed.values() for entry in entries)
        ignored.update(entry.path for entry in inside if entry.is_dir(follow_symlinks=False))
    return {
        "terms": terms(),
        "stamps": stamps,
        "since": start,
        "folders": sorted(listed),
        "ignored": sorted(ignored.difference(listed)),
        "of_notes": [f"{folder}/" for folder in of_notes],
    }


def files_of_rules(project: Project) -> set[str]:
    """Those that its rules, entries, grants and decisions are read from, if they exist."""
    sources = (entry.source for entry in project.config.entries if entry.source)
    names = (*project.own_files, *project.instructions.names, *sources)
    return {_absolute(str(project.root), name) for name in names}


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


def _host_folders(project: Project) -> Iterator[str]:
    """Those at the top, and those that hold an instruction file, however deep or linked."""
    at_top = (name for name in os.listdir(project.root) if not (project.root / name).is_symlink())
    folders = {*at_top, *map(os.path.dirname, project.instructions.names)}
    return (folder for folder in folders if is_host_folder(project.root, folder))


def _absolute(root: str, path: str) -> str:
    return os.path.normpath(os.path.join(root, os.path.expanduser(path)))
