"""Reading a project's guards into the cache. A slip in a file must not disarm any in silence."""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from retest.hosts.guards.clues import clues_of
from retest.hosts.guards.live import guarded_rules
from retest.hosts.hook.cache import watch
from retest.hosts.hook.cache.entries import Cache
from retest.hosts.hook.cache.stamps import let_clock_pass
from retest.hosts.hook.cache.watched_paths import watch_of
from retest.hosts.hook.evidence.wording import cut
from retest.hosts.hook.guards.cached import ENTRY, ProjectGuards, cache_of
from retest.hosts.hook.guards.file_faults import FileFaults
from retest.hosts.hook.guards.live_guard import LiveGuard, packed, unpacked
from retest.model.directive import Directive
from retest.model.errors import RetestError
from retest.operations.project import Project
from retest.store import hits

# Each call of a tool looks at the nearest folders, besides those that hold instructions. A file
# that comes in any other is found when the turn ends, or the next one starts.
NEAREST_FOLDERS = 200
_LONGEST_WORDS = 600  # characters of a rule, a reason or a fault


def load(root: str) -> ProjectGuards:
    cache, start = cache_of(root), time.time_ns()
    let_clock_pass(start)
    try:
        with Project(Path(root)) as project:
            return _read(project, cache, start)
    except (RetestError, OSError) as error:
        if not (before := cache.read(ENTRY)).get("keys"):
            raise
        return ProjectGuards(root, before | {"trouble": _trouble(str(error))})


def _read(project: Project, cache: Cache, start: int) -> ProjectGuards:
    root, before = str(project.root), unpacked(cache.read(ENTRY).get("guards", "{}"))
    guards = {key: each for rule in guarded_rules(project) for key, each in _live_guards(rule)}
    faults = FileFaults(project)
    spared = faults.hidden_among(before)
    fault = faults.first_of_guards() or (faults.first if spared else None)
    guards |= spared
    clues = [(key, clue) for key, each in guards.items() for clue in clues_of(each.guard)]
    entry = {
        "clues": [clue for _, clue in clues],
        "keys": [key for key, _ in clues],
        "with_then": [key for key, each in guards.items() if each.guard.then],
        "guards": packed(guards),
        "files": [str(project.root / each.path) for each in project.instructions.documents],
        "trouble": _trouble(str(fault)) if fault else "",
    }
    watched = watch_of(project, start, most_folders=NEAREST_FOLDERS)
    with suppress(OSError), cache.lock():
        if cache.write(ENTRY, **entry):
            cache.write(watch.ENTRY, **watched)
    with suppress(OSError, RetestError):
        hits.note_armed(root, guards)
    return ProjectGuards(root, entry)


def _live_guards(rule: Directive) -> Iterator[tuple[str, LiveGuard]]:
    place = f" ({rule.source})" if rule.source else ""
    reason = f" The reason: {cut(rule.reason, _LONGEST_WORDS)}" if rule.reason else ""
    quote = f'{cut(rule.id + place, _LONGEST_WORDS)}: "{cut(rule.wording, _LONGEST_WORDS)}"{reason}'
    for guard in rule.guards:
        live = LiveGuard(guard=guard, id=rule.id, quote=quote, declared_in=rule.declared_in or "")
        yield hits.guard_key(rule.id, guard), live


def _trouble(cause: str) -> str:
    return (
        f"retest may be missing some guards: {cut(cause, _LONGEST_WORDS)}. "
        "Those that it read before are still live. `retest status` lists each fault."
    )
