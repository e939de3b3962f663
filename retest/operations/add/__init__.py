"""The one way that an entry is vetted and saved, for `retest add` and the MCP tools alike."""

import os
from collections.abc import Callable, Iterator
from typing import Any

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from retest.checks.foregone import why_foregone
from retest.checks.permissions import Permissions, file_request
from retest.checks.runner import Runner, provable_method, usual_method
from retest.config.editing import entry_text, save_entry
from retest.model.directive import Directive
from retest.model.errors import RetestError
from retest.model.evidence import Evidence, Method, Observation, Outcome
from retest.model.status import State
from retest.operations.add.draft import Draft
from retest.operations.add.objections import ensure_harmless, left_to_a_person
from retest.operations.job import JobResult, Location, Unread
from retest.operations.project import Project
from retest.operations.project.recording import Recorder
from retest.operations.project.watching import Watcher
from retest.operations.sweep.testing import exit_code
from retest.store.folder import edit_lock
from retest.store.trust import NoTrust
from retest.system.stamps import now


class DraftTest(Struct, frozen=True):
    method: Method
    seen: Observation
    seconds: float
    proof: bool = False  # it ran after `lapses_after`


class Verdict(Struct, frozen=True):
    draft: Draft
    trials: tuple[DraftTest, ...] = ()
    refusal: str | None = None  # why it can't be saved
    failed: DraftTest | None = None  # the trial whose detail the refusal quotes

    @property
    def outcomes(self) -> set[Outcome]:
        return {trial.seen.outcome for trial in self.trials if not trial.proof}

    @property
    def is_inconclusive(self) -> bool:
        return bool(self.failed and self.failed.seen.outcome is Outcome.INCONCLUSIVE)

    @property
    def entry(self) -> str:
        return entry_text(self.draft.id, self.draft.keys)

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.draft.id,
            "file": self.draft.file,
            "entry": self.entry,
            "refusal": self.refusal,
            "trials": [
                {"method": trial.method.value, "proof": trial.proof, **to_builtins(trial.seen)}
                for trial in self.trials
            ],
        }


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
) -> AddResult:
    """Vet an entry and, unless it is refused, save it. `on_verdict` is called in between."""
    by_person = not location.for_agent
    with location.load() as project:
        verdict = vet(project, Draft.of(project, id, keys, by_person))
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
        evidence = [record for record in _record(edited, verdict) if not record.proof]
        (state,) = states = edited.states_of([verdict.draft.directive])
        unread, code = Unread.of(edited), exit_code(edited, states)
        return AddResult(
            verdict=verdict, evidence=evidence, state=state, unread=unread, exit_code=code
        )


def vet(project: Project, draft: Draft) -> Verdict:
    """Run and prove a draft, with no trust. Nothing is written."""
    ensure_harmless(project, draft)
    directive = draft.directive
    if foregone := why_foregone(directive):
        return Verdict(draft, refusal=foregone)
    trials = []
    untrusted = Permissions(project.tree, project.config, NoTrust(project.root))
    with Runner(project.repo, untrusted, for_drafts=True) as runner:
        for trial in _trials(runner, directive):
            trials.append(trial)
            if fault := _fault(trial):
                return Verdict(draft, tuple(trials), fault, failed=trial)
    return Verdict(draft, tuple(trials), left_to_a_person(project, draft))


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
        save_entry(project.root, draft.id, draft.keys, draft.file)


def _record(project: Project, verdict: Verdict) -> list[Evidence]:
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


def _trials(runner: Runner, directive: Directive) -> Iterator[DraftTest]:
    check = directive.check
    if check.holds_while:
        whole = _trial(runner, directive, Method.PREDICATE)
        yield whole
        # A lapse ends the list early and outranks a doubt, so it could hide a bad probe.
        if whole.seen.outcome is Outcome.LAPSED and len(check.holds_while) > 1:
            for probe in check.holds_while:
                alone = replace(directive, check=replace(check, holds_while=(probe,)))
                if _fault(trial := _trial(runner, alone, Method.PREDICATE)):
                    yield trial
    if check.violation:
        yield _trial(runner, directive, Method.VIOLATION)
    if check and check.lapses_after:
        method = provable_method(directive) or usual_method(directive)
        yield _trial(runner, directive, method, proof=True)


def _trial(runner: Runner, directive: Directive, method: Method, proof: bool = False) -> DraftTest:
    start = now()
    seen = (runner.prove if proof else runner.test)(directive, method)
    seen = seen or Observation(Outcome.INCONCLUSIVE, "its `only_if` is false here")
    return DraftTest(method, seen, (now() - start).total_seconds(), proof)


def _fault(trial: DraftTest) -> str | None:
    seen = trial.seen
    if seen.outcome is Outcome.INCONCLUSIVE:
        return f"its {'proof' if trial.proof else trial.method} is inconclusive: {seen.detail}"
    if trial.proof and seen.outcome is Outcome.HOLDS:
        return (
            f"it still holds after `lapses_after`, so it was not shown able to fail: {seen.detail}"
        )
    return None
