"""From when the hook could have known each guard."""

import math
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from retest.hosts.guards.live import guarded_rules
from retest.instructions.memory import declares_check
from retest.model.config import LOCAL_FILE, SHARED_FILE, is_entry_file
from retest.model.decision import Action
from retest.model.directive import Directive
from retest.operations.project import Project
from retest.store import hits


def guard_dates(project: Project, seen_before: Mapping[str, float]) -> dict[str, float]:
    """By `guard_key`.

    A disarmed hook dates nothing, so the age of a guard's file counts too. That is lost at the
    file's next edit, so for a guard that the hook has not seen, `seen_before` keeps it.
    """
    armed = hits.armed_since(project.root)
    reinstated = {
        each.directive: each.time.timestamp()
        for each in project.decisions
        if each.action is Action.REINSTATE
    }
    dates = {}
    for rule in guarded_rules(project):
        written = _written(project, rule)
        for key in (hits.guard_key(rule.id, guard) for guard in rule.guards):
            since = min(written, armed.get(key) or seen_before.get(key, math.inf))
            dates[key] = max(since, reinstated.get(rule.id, 0))
    return dates


def hook_first_ran(root: str, log: hits.HitLog) -> float:
    """0 if it never has: its guards are then dead, which is what a replay is there to say."""
    return min([*hits.armed_since(root).values(), *(row.time for row in log.hits[:1])], default=0)


def _written(project: Project, rule: Directive) -> float:
    """Its guards have stood as they are since then, if not for longer."""
    declared = project.root / (rule.declared_in or "")
    note = project.rulebook.documents.get(rule.source.path) if rule.source else None
    files = [declared]
    if is_entry_file(rule.declared_in):  # the guard may come from the other
        files += [declared.with_name(SHARED_FILE), declared.with_name(LOCAL_FILE)]
    if note and declares_check(note):  # or from a header, which may have been out of reach
        files += [project.root / each for each in (note.path, SHARED_FILE, LOCAL_FILE)]
        files += map(Path, project.trust.files)
    return max(map(_changed, files))


def _changed(file: Path) -> float:
    with suppress(OSError):
        return file.stat().st_mtime
    return 0
