"""Which guards are in force. Only a person's decision, or an edit of its own, takes one out."""

from retest.model.decision import retirements
from retest.model.directive import Directive
from retest.operations.project import Project


def guarded_rules(project: Project) -> list[Directive]:
    """Without any derived check, which is slow to find and has no bearing on a guard."""
    retired = retired_ids(project)
    return [each for each in project.rulebook.directives if each.guards and each.id not in retired]


def retired_ids(project: Project) -> set[str]:
    return {decision.directive for decision in retirements(project.decisions)}
