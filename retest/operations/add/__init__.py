"""The one way that an entry is vetted and saved, for `retest add` and the MCP tools alike."""

import os
from collections.abc import Callable
from typing import Any

from retest.checks.permissions import file_request
from retest.config.editing import save_entry
from retest.model.errors import RetestError
from retest.model.evidence import Evidence, Outcome
from retest.model.status import State
from retest.operations.add.draft import Draft
from retest.operations.add.objections import ensure_harmless, left_to_a_person
from retest.operations.add.vetting import Verdict, vet
from retest.operations.job import JobResult, Location, Unread
from retest.operations.project import Project
from retest.operations.project.lines import Lines
from retest.operations.project.recording import Recorder
from retest.operations.project.watching import Watcher
from retest.operations.sweep.testing import exit_code
from retest.store.authored import LineRemark
from retest.store.folder import edit_lock


class AddResult(JobResult, frozen=True, kw_only=True):
    verdict: Verdict
    evidence: list[Evidence]  # what was stored, but for proofs
    state: State | None  # None if nothing was saved


def add(
    location: Location,
    id: str,
    keys: dict[str, Any],
    dry_run: bool = False,
    on_verdict: Callable[[Verdict], None] | None = None,
    by_agent: bool = False,
) -> AddResult:
    """Vet an entry and, unless it is refused, save it. `on_verdict` is called in between."""
    by_person, by_agent = not location.for_agent, by_agent or location.for_agent
    with location.load() as project:
        verdict = vet(project, Draft.of(project, id, keys, by_person, by_agent))
        if on_verdict:
            on_verdict(verdict)
        if dry_run or verdict.refusal:
            unread, code = Unread.of(project), _unsaved_exit_code(verdict)
            return AddResult(
                verdict=verdict, evidence=[], state=None, unread=unread, exit_code=code
            )
        if by_person and os.path.isabs(keys.get("source", "")):  # a path that was typed is trusted
            project.permissions.grant(file_request(keys["source"]))
        save(project, verdict)
    with location.load() as edited:
        evidence = [record for record in record_trials(edited, verdict) if not record.proof]
        (state,) = states = edited.states_of([verdict.draft.directive])
        unread, code = Unread.of(edited), exit_code(edited, states)
        return AddResult(
            verdict=verdict, evidence=evidence, state=state, unread=unread, exit_code=code
        )


def save(project: Project, verdict: Verdict) -> None:
    """Write an accepted draft's entry."""
    draft = verdict.draft
    if verdict.refusal:
        raise RetestError(f"{draft.id} was not added: {verdict.refusal}")
    project.ledger.open()  # so that no entry is left without its evidence
    with edit_lock(project.root):
        # Trials take time, and agents make calls side by side.
        with Project(project.root, trust=project.trust) as latest:
            ensure_harmless(latest, draft)
            if objection := left_to_a_person(latest, draft):
                raise RetestError(f"{draft.id} was not added: {objection}")
        save_entry(project.root, draft.id, draft.keys | dict.fromkeys(draft.dropped), draft.file)
        if draft.directive.by_agent and draft.directive.source:
            lines = Lines(project)
            lines.remark(lines.at(draft.directive.source), LineRemark.CHECKED)


def record_trials(project: Project, verdict: Verdict) -> list[Evidence]:
    recorder, directive = Recorder(project), verdict.draft.directive
    watched = Watcher(project.tree, project.config).digest(directive)
    return [
        recorder.record(
            directive,
            trial.method,
            trial.seen,
            picked="its check was just written",
            duration=trial.seconds,
            watched=watched,
            proof=trial.proof,
        )
        for trial in verdict.trials
    ]


def _unsaved_exit_code(verdict: Verdict) -> int:
    if verdict.refusal:
        return 3 if verdict.is_inconclusive else 2
    return 1 if Outcome.LAPSED in verdict.outcomes else 0
