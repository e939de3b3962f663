"""Which files of a project are its instructions, and which are only copies of some."""

import os
import posixpath
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

from msgspec import Struct

from retest.instructions.forms import HOST_HOME, Form, form_of, scope_of
from retest.instructions.installed import installed_among
from retest.repo.copies import Copy, copy_kind
from retest.repo.files import WorkTree
from retest.repo.paths import upwards

# A walk stops here, so that a vast node_modules or a link to / costs no more than a small one.
MOST_ENTRIES = 20_000

_HOST_FOLDER = re.compile(
    r"(?:^|/)(?:\.(?:claude|cursor|windsurf|devin|cline|kiro|github|gemini)"
    r"(?:/(?:rules|steering|instructions|memory)(?:/.*)?)?|\.clinerules(?:/.*)?|\.?memory"
    rf"|(?:{HOST_HOME}|\.github)(?:/skills?(?:/[^/]+){{0,2}}"
    r"|/(?:agents?|droids|chatmodes|commands?|prompts)(?:/.*)?)"
    rf"|{HOST_HOME}(?:/workflows)?)$"
)


class Skipped(Struct, frozen=True, order=True):
    path: str
    why: str  # "fixture", "vendored", "template", "ignored" or "excluded"


def discover(tree: WorkTree, may_open: Callable[[str], bool]) -> tuple[list[str], list[Skipped]]:
    """The paths that hosts would read, outermost first and before symlinks, and the copies."""
    ignored = tree.index.ignored if tree.index else set()
    # Personal rules are often ignored or linked in, and hosts load them all the same.
    unlisted = [path for path in (*tree.files, *ignored) if is_host_folder(tree.root, path)]
    paths = {*tree.files, *ignored}
    paths.update(walk(tree.root, sorted(unlisted), may_open, follow_links=True))
    others = (path for path in ignored.difference(unlisted) if not os.path.islink(tree.root / path))
    paths.update(walk(tree.root, sorted(others), lambda _: True))

    named = sorted(filter(form_of, paths), key=lambda path: (scope_of(path), path))
    installed = installed_among((path for path in named if form_of(path) is Form.SKILL), tree)
    found, skipped = [], []
    for path in named:
        if why := _why_a_copy(scope_of(path), ignored, tree):
            skipped.append(Skipped(path, why))
        elif path in installed:
            skipped.append(Skipped(path, Copy.VENDORED.value))
        elif not os.path.isdir(tree.root / path):
            found.append(path)
    return found, skipped


def walk(
    root: Path,
    folders: Iterable[str],
    may_open: Callable[[str], bool],
    *,
    follow_links: bool = False,
) -> Iterator[str]:
    """What lies in the folders, nearest first, up to MOST_ENTRIES."""
    return islice(_entries(root, deque(folders), may_open, follow_links), MOST_ENTRIES)


def _entries(
    root: Path, waiting: deque[str], may_open: Callable[[str], bool], follow_links: bool
) -> Iterator[str]:
    seen = set()
    while waiting:
        folder = waiting.popleft()
        if not may_open(folder):
            continue
        try:
            status = os.stat(root / folder)
            if (status.st_dev, status.st_ino) in seen:
                continue
            seen.add((status.st_dev, status.st_ino))
            with os.scandir(root / folder) as entries:
                for entry in entries:
                    path = posixpath.join(folder, entry.name)
                    if entry.name != ".git" and entry.is_dir(follow_symlinks=follow_links):
                        waiting.append(path)
                    yield path
        except OSError:
            continue  # a file, or a folder that hosts can't read either


def is_host_folder(root: Path, path: str) -> bool:
    hinted = path.startswith(".") or "/." in path or path.endswith("memory")
    return hinted and bool(_HOST_FOLDER.search(path)) and os.path.isdir(root / path)


def _why_a_copy(scope: str, ignored: set[str], tree: WorkTree) -> str | None:
    if kind := copy_kind(f"{scope}/", Copy.FIXTURE, Copy.VENDORED, Copy.TEMPLATE):
        return kind.value
    under_ignored = not ignored.isdisjoint(upwards(scope))
    return "ignored" if under_ignored and scope not in tree.folders else None
