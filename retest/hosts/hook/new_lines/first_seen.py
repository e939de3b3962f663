"""Reading the instruction files, to note when each line was first seen and what to watch."""

import time
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from retest.hosts.hook.cache import watch
from retest.hosts.hook.cache.entries import Cache
from retest.hosts.hook.cache.stamps import let_clock_pass
from retest.hosts.hook.cache.watched_paths import watch_of
from retest.hosts.hook.guards import cached
from retest.operations.project import Project
from retest.operations.project.lines import digest_of

_OLD = 0  # the time of a line that no turn is to be asked about
_MOST_GONE = 10_000  # lines that are remembered in case they come back, as from a stash


class Sightings:
    """When each line was first seen, by its digest. The caller holds the cache's lock."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._times: dict[str, int] | None = cache.read("sightings").get("times")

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
        self._cache.write("sightings", times=times)


def note_lines(root: str, cache: Cache) -> int:
    """Returns the time of the newest line. The caller holds the cache's lock."""
    start = time.time_ns()
    let_clock_pass(start)
    with Project(Path(root)) as project:
        documents = project.instructions.documents
        digests = (digest_of(each, block) for each in documents for block in each.blocks)
        newest = Sightings(cache).see(digests)
        cache.write(watch.ENTRY, newest=newest, **watch_of(project, start))
    cached.expect(root, [str(project.root / each.path) for each in documents])
    return newest
