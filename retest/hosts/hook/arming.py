"""Reading a project's guards into the armoury. A slip in a file must not disarm any in silence."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from retest.config.settings import LARGEST_CONFIG
from retest.hosts.guards.clues import clues_of
from retest.hosts.guards.live import guarded_rules, retired_ids
from retest.hosts.hook import watch
from retest.hosts.hook.armed import Armed, packed, unpacked
from retest.hosts.hook.armoury import NOTE, Armoury, notes_of
from retest.hosts.hook.lapses import cut
from retest.hosts.hook.notes import Notes
from retest.hosts.hook.stamps import let_clock_pass
from retest.hosts.hook.watched import watch_of
from retest.model.config import Problem, is_entry_file
from retest.model.directive import Directive
from retest.model.errors import RetestError
from retest.operations.project import Project
from retest.store import hits
from retest.system.text import decode

# Each call of a tool looks at the nearest folders, besides those that hold instructions. A file
# that comes in any other is found when the turn ends, or the next one starts.
NEAREST_FOLDERS = 200
_LONGEST_WORDS = 600  # characters of a rule, a reason or a fault


class _Faulty(NamedTuple):
    first: Problem
    text: str


def arm(root: str) -> Armoury:
    notes, start = notes_of(root), time.time_ns()
    let_clock_pass(start)
    try:
        with Project(Path(root)) as project:
            return _read(project, notes, start)
    except (RetestError, OSError) as error:
        if not (before := notes.read(NOTE)).get("keys"):
            raise
        return Armoury(root, before | {"trouble": _trouble(str(error))})


def _read(project: Project, notes: Notes, start: int) -> Armoury:
    root, before = str(project.root), unpacked(notes.read(NOTE).get("guards", "{}"))
    guards = {key: each for rule in guarded_rules(project) for key, each in _armed(rule)}
    faulty = _faulty_files(project, before)
    guards |= _spared(project, before, faulty)
    clues = [(key, clue) for key, each in guards.items() for clue in clues_of(each.guard)]
    note = {
        "clues": [clue for _, clue in clues],
        "keys": [key for key, _ in clues],
        "with_then": [key for key, each in guards.items() if each.guard.then],
        "guards": packed(guards),
        "files": [str(project.root / each.path) for each in project.instructions.documents],
        "trouble": next((_trouble(str(each.first)) for each in faulty.values()), ""),
    }
    watched = watch_of(project, start, most_folders=NEAREST_FOLDERS)
    with suppress(OSError), notes.lock():
        if notes.write(NOTE, **note):
            notes.write(watch.NOTE, **watched)
    with suppress(OSError, RetestError):
        hits.note_armed(root, guards)
    return Armoury(root, note)


def _armed(rule: Directive) -> Iterator[tuple[str, Armed]]:
    place = f" ({rule.source})" if rule.source else ""
    reason = f" The reason: {cut(rule.reason, _LONGEST_WORDS)}" if rule.reason else ""
    quote = f'{cut(rule.id + place, _LONGEST_WORDS)}: "{cut(rule.wording, _LONGEST_WORDS)}"{reason}'
    for guard in rule.guards:
        armed = Armed(guard=guard, id=rule.id, quote=quote, declared_in=rule.declared_in or "")
        yield hits.guard_key(rule.id, guard), armed


def _faulty_files(project: Project, before: dict[str, Armed]) -> dict[str, _Faulty]:
    """Those that have a fault, and have or had a guard."""
    had_guards = {each.declared_in for each in before.values()}
    problems = (
        *project.config.problems,
        *project.rulebook.problems,
        *project.instructions.problems,
    )
    first = {problem.path: problem for problem in reversed(problems)}
    texts = {path: _text_of(project, path) for path in first}
    return {
        path: _Faulty(problem, texts[path])
        for path, problem in first.items()
        if path in had_guards or "guard" in texts[path] or _is_lost(path, texts[path])
    }


def _spared(
    project: Project, before: dict[str, Armed], faulty: dict[str, _Faulty]
) -> dict[str, Armed]:
    """The guards of rules that a fault hides, as they were when last read."""
    now = {each.id: each for each in project.rulebook.directives if each.declared_in}
    in_headers = (each for each in now.values() if not is_entry_file(each.declared_in))
    as_written = (*(entry.directive for entry in project.config.entries), *in_headers)
    with_fault = {each.id for each in as_written if each.trouble}
    counts, retired = Counter(each.id for each in before.values()), retired_ids(project)

    def is_hidden(armed: Armed) -> bool:
        if rule := now.get(armed.id):
            return rule.id in with_fault and len(rule.guards) < counts[rule.id]
        if armed.declared_in not in faulty:
            return False
        text = faulty[armed.declared_in].text
        return not (is_entry_file(armed.declared_in) and text and armed.id not in text)

    return {key: each for key, each in before.items() if each.id not in retired and is_hidden(each)}


def _is_lost(path: str, text: str) -> bool:
    return is_entry_file(path) and not text


def _text_of(project: Project, path: str) -> str:
    """Empty if it can't be read."""
    if path in project.rulebook.documents:
        return project.rulebook.documents[path].text
    file = project.root / path
    with suppress(OSError):
        if is_entry_file(path) and file.is_file() and file.stat().st_size <= LARGEST_CONFIG:
            return decode(file.read_bytes())
    return ""


def _trouble(cause: str) -> str:
    return (
        f"retest may be missing some guards: {cut(cause, _LONGEST_WORDS)}. "
        "Those that it read before are still live. `retest status` lists each fault."
    )
