"""What is believed of the rules. Nothing is run or written."""

import logging
import os
import shlex
from collections.abc import Iterator
from datetime import datetime

from msgspec.structs import replace

from retest.instructions.loading import matcher
from retest.model.evidence import Evidence
from retest.model.finding import Finding
from retest.model.status import State
from retest.operations.false_claims import false_in_notes
from retest.operations.job import NOBODY, JobResult, Listener, Location, Unread
from retest.operations.losses import Losses, find_losses
from retest.operations.overdue import Overdue, overdue
from retest.operations.project import Project
from retest.operations.project.lines import Lines
from retest.operations.project.notes import with_text
from retest.store.authored import LineRemark
from retest.system.stamps import now
from retest.system.timing import timed

log = logging.getLogger(__name__)


class StatusResult(JobResult, frozen=True, kw_only=True):
    states: list[State]  # withdrawn and superseded rules too
    late: Overdue | None
    losses: Losses
    false_in_notes: list[Finding]  # as things stand now, so none for a time in the past
    false_when_swept: int  # how many claims; to check them again would slow every status

    @property
    def current(self) -> list[State]:
        return [state for state in self.states if state.current]


class ShowResult(JobResult, frozen=True, kw_only=True):
    state: State
    history: list[Evidence]  # oldest first
    unchecked_because: list[LineRemark]  # as an agent said
    losses: Losses


def status(
    location: Location, as_of: datetime | None = None, listener: Listener = NOBODY
) -> StatusResult:
    with location.read(listener) as project, timed(log, "working out the statuses"):
        states, unread = project.states(as_of), Unread.of(project)
        return StatusResult(
            states=states,
            late=overdue(project.ledger, states, as_of or now()),
            losses=find_losses(project),
            unread=replace(unread, notes=[*unread.notes, *_of_memory(location, project)]),
            false_in_notes=[] if as_of else false_in_notes(project, states),
            false_when_swept=0 if as_of else len(project.ledger.told_claims()),
            exit_code=2 if project.problems else 0,
        )


def show(
    location: Location, id: str, latest: int | None = None, listener: Listener = NOBODY
) -> ShowResult:
    """One rule, with all its records or only so many of the latest."""
    with location.read(listener) as project:
        state = project.state_of(id)
        id, ledger = state.directive.id, project.ledger
        return ShowResult(
            state=replace(state, directive=with_text(project.root, state.directive)),
            history=ledger.history(id) if latest is None else ledger.recent(id, latest),
            unchecked_because=Lines(project).why_unchecked(state.directive),
            losses=find_losses(project).of_rule(id),
            unread=Unread.of(project),
            exit_code=2 if project.problems else 0,
        )


def _of_memory(location: Location, project: Project) -> Iterator[str]:
    """Whose memory this is; or else one offer of all that is found and not read."""
    if location.notes:
        yield f"These notes are the memory of {project.root}, and are tested against it."
        return
    is_excluded = matcher(project.config.settings.exclude)
    typed = (os.path.realpath(path) for path in location.sources)
    known = {*project.instructions.names.values(), *project.untrusted, *typed}
    paths = [
        path
        for path in (str(place.path) for place in project.memory.on_offer())
        if not (path in known or is_excluded(path) or is_excluded(f"{path}/"))
    ]
    if paths:
        remedy = f"To test it too, run `retest trust {shlex.join(paths)}`."
        yield f"Your agents also load personal memory, which is not read. {remedy}"
