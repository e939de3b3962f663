"""Entries that quote words which their file no longer has, as after a line was edited by hand."""

from collections.abc import Collection

from retest.model.status import Standing, State
from retest.operations.project import Project


def orphans(project: Project, paths: Collection[str]) -> list[State]:
    """Those that cite these files."""
    cited = {entry.directive.id for entry in project.config.entries if entry.source in paths}
    lost = [each for each in project.rulebook.directives if each.id in cited and not each.source]
    return [state for state in project.states_of(lost) if not state.retired] if lost else []


def an_agent_may_reuse(orphan: State) -> bool:
    """Any other waits for a person, who amends or withdraws it."""
    is_undecided = orphan.standing is Standing.UNCONFIRMED and not orphan.lapses
    return is_undecided and "check" in orphan.directive.by_agent and not orphan.directive.guards
