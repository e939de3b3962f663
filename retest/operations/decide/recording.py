"""Making a decision's record, and storing it together with its edits."""

import getpass
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from msgspec import Struct

from retest.model.config import LOCAL_FILE
from retest.model.decision import Action, Decision
from retest.model.directive import Directive
from retest.model.errors import RetestError
from retest.model.output import printable
from retest.operations.add.vetting import Verdict
from retest.operations.decide.edits import Edit
from retest.operations.decide.twins import Twin
from retest.operations.project import Project
from retest.store.decisions import SHARED, DecisionLog
from retest.store.folder import edit_lock
from retest.system.git import GitError, git
from retest.system.stamps import new_id, now

LONGEST_NOTE = 10_000  # characters


class Decided(Struct, frozen=True):
    decision: Decision
    edits: Sequence[Edit]
    recorded_in: list[str]  # the names of the logs
    is_ignored: bool  # it went to the shared log, and git ignores that
    along: Sequence[Decision] = ()  # about the others on its lines
    remarks: Sequence[str] = ()  # what else a person should know
    verdict: Verdict | None = None  # on a new check
    twins: Sequence[Twin] = ()  # that still have the old words

    @property
    def is_shared(self) -> bool:
        return SHARED in self.recorded_in


def recorded(
    project: Project,
    decisions: Sequence[Decision],
    logs: Sequence[DecisionLog],
    edits: Sequence[Edit] = (),
) -> Decided:
    """Text is written to its new home first. The same command finishes what a crash cut short."""
    root, (decision, *along) = project.root, decisions
    record_first = decision.action is not Action.REINSTATE
    with edit_lock(root):
        for edit in edits:
            edit.ensure_possible(root)
        for edit in () if record_first else edits:
            edit.apply(root)
        for log in logs:
            for each in decisions:
                if each.id not in log.decisions:
                    project.logs.append(each, log)
        for edit in edits if record_first else ():
            edit.apply(root)
    is_ignored = project.logs.shared in logs and bool(project.tree.ignored([SHARED]))
    return Decided(decision, edits, [log.name for log in logs], is_ignored, along)


def new_decision(
    project: Project, directive: Directive, action: Action, note: str, **fields: Any
) -> Decision:
    time = now()
    return Decision(
        id=new_id(),
        time=time,
        placed=project.placed(directive, time),
        directive=directive.id,
        action=action,
        who=person(project),
        note=why(note),
        rule=directive.rule,
        **fields,
    )


def why(note: str) -> str:
    note = printable(note).strip()
    if not note or len(note) > LONGEST_NOTE:
        raise RetestError(f"the note must say why, in at most {LONGEST_NOTE:,} characters")
    return note


def person(project: Project) -> str:
    with suppress(GitError):
        if name := os.environ.get("GIT_AUTHOR_NAME") or git(project.root, "config", "user.name"):
            return printable(name)
    with suppress(KeyError, OSError):  # a container may run as a user who has no name
        return printable(getpass.getuser())
    return "unknown"


def log_for(project: Project, directive: Directive, paths: Iterable[str] = ()) -> DecisionLog:
    """What is said of a file that git does not share must not reach git either."""
    logs = project.logs
    if directive.file:
        return logs.shared  # its story stays whole, and goes wherever its folder goes
    if project.is_of_notes(directive):
        return logs.of_notes[-1]
    if directive.source:
        personal = bool(project.tree.local([directive.source.path, *paths]))
    else:
        earlier = (each for each in logs.personal.decisions.values() if each.cuts or each.was)
        retired_here = any(each.directive == directive.id for each in earlier)
        personal = retired_here or directive.declared_in == LOCAL_FILE
    return logs.personal if personal else logs.shared
