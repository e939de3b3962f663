"""Running and proving a draft. Nothing is written."""

from collections.abc import Iterator, Mapping
from posixpath import normpath
from typing import Any

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from retest.checks.foregone import why_foregone
from retest.checks.hearsay import Hearsay
from retest.checks.permissions import Permissions
from retest.checks.runner import Runner, proof_method, usual_method
from retest.config.editing import entry_text
from retest.config.entries import section_for
from retest.config.settings import ensure_known
from retest.model.directive import Directive
from retest.model.evidence import Method, Observation, Outcome
from retest.model.output import masked
from retest.operations.add.draft import Draft
from retest.operations.add.objections import ensure_harmless, left_to_a_person
from retest.operations.project import Project
from retest.operations.when.recent import warnings_from_history
from retest.probes import Probe
from retest.probes.exists import Exists
from retest.repo.files import Overlay
from retest.repo.view import Repo
from retest.sandbox.profiles import bundled_profiles
from retest.store.trust import NoTrust
from retest.system.patterns import search_time
from retest.system.stamps import now


class DraftTest(Struct, frozen=True):
    method: Method
    seen: Observation
    seconds: float
    proof: bool = False  # it ran after a change that must make it lapse

    def as_json(self) -> dict[str, Any]:
        seen = to_builtins(self.seen)
        del seen["unasked"]  # such a test is told as a warning, and is no trial
        return {"method": self.method.value, "proof": self.proof, **seen}


class Verdict(Struct, frozen=True):
    draft: Draft
    trials: tuple[DraftTest, ...] = ()
    refusal: str | None = None  # why it can't be saved
    failed: DraftTest | None = None  # the trial whose detail the refusal quotes
    warnings: tuple[str, ...] = ()  # for its author to weigh; none stops it being saved

    @property
    def outcomes(self) -> set[Outcome]:
        return {trial.seen.outcome for trial in self.trials if not trial.proof}

    @property
    def is_inconclusive(self) -> bool:
        return bool(self.failed and self.failed.seen.outcome is Outcome.INCONCLUSIVE)

    @property
    def entry(self) -> str:
        directive, keys = self.draft.directive, self.draft.keys
        if directive.is_claim and "text" not in keys:  # which is what makes an entry a claim
            keys = {"text": directive.rule} | keys
        return entry_text(directive.id, keys)

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.draft.id,
            "file": self.draft.file,
            "entry": self.entry,
            "refusal": self.refusal,
            "warnings": list(self.warnings),
            "trials": [trial.as_json() for trial in self.trials],
        }

    def in_brief(self) -> dict[str, Any]:
        """For its author, who knows the draft and pays for each word of the answer."""
        trials = [
            {"proof": trial.proof, "outcome": trial.seen.outcome, "detail": trial.seen.detail}
            | {"output": {run.label: run.output for run in trial.seen.runs}}
            for trial in self.trials
        ]
        return {
            "id": self.draft.id,
            "refusal": self.refusal,
            "warnings": self.warnings,
            "trials": trials,
        }


def vet(project: Project, draft: Draft, edited: Mapping[str, bytes] = {}) -> Verdict:
    """Run and prove a draft, with no trust. `edited` has the files that would be saved with it."""
    ensure_harmless(project, draft)
    directive = draft.directive
    # A check that runs nothing would never open its sandbox, and yet spoil the file.
    sandboxes = [*bundled_profiles(), *project.config.sandboxes]
    ensure_known(directive.check.sandbox, sandboxes, (section_for(draft.keys), draft.id))
    if foregone := why_foregone(directive):
        return Verdict(draft, refusal=foregone)
    trials: list[DraftTest] = []
    warnings: list[str] = []
    untrusted = Permissions(project.tree, project.config, NoTrust(project.root))
    repo = Repo(Overlay(project.tree, edited)) if edited else project.repo
    with Runner(repo, untrusted, for_drafts=True) as runner:
        for trial in _trials(runner, directive):
            if trial.seen.unasked:
                warnings.append(f"its {trial.method} was not tested: {trial.seen.detail}")
                continue
            hidden = list(_behind_a_lapse(runner, directive, trial))
            for each in (trial, *hidden):
                if fault := _fault(directive, each):
                    shown = (trial,) if each is trial else (trial, each)
                    return Verdict(draft, (*trials, *shown), fault, failed=each)
            trials.append(trial)
            warnings += [f"it also lapses on {each.seen.detail}" for each in hidden]
        tested = Verdict(draft, tuple(trials))
        documents = {*project.rulebook.documents, *project.instructions.names}
        hearsay = Hearsay(project.tree, documents, directive, tested.entry, edited)
        with search_time(directive.check.seconds):
            for doubt in hearsay.doubts(runner):
                if doubt.refuses:
                    return replace(tested, refusal=masked(doubt.words))
                warnings.append(masked(doubt.words))
        if proof := _proof(runner, directive, tested.outcomes):
            if proof.seen.outcome is Outcome.INCONCLUSIVE and not directive.check.lapses_after:
                warnings.append(f"it was not shown able to fail: {proof.seen.detail}")
            else:
                trials.append(proof)
                if fault := _fault(directive, proof):
                    return Verdict(draft, tuple(trials), fault, failed=proof)
        if objection := left_to_a_person(project, draft, runner):
            return Verdict(draft, tuple(trials), objection)
    warnings += _from_history(project, directive, trials)
    return Verdict(draft, tuple(trials), warnings=tuple(warnings))


def _from_history(project: Project, directive: Directive, trials: list[DraftTest]) -> list[str]:
    today = next((t.seen for t in trials if t.method is Method.PREDICATE and not t.proof), None)
    return warnings_from_history(project, directive, today.outcome) if today else []


def _trials(runner: Runner, directive: Directive) -> Iterator[DraftTest]:
    check = directive.check
    if check.holds_while:
        yield _trial(runner, directive, Method.PREDICATE)
    if check.violation:
        yield _trial(runner, directive, Method.VIOLATION)


def _behind_a_lapse(runner: Runner, directive: Directive, whole: DraftTest) -> Iterator[DraftTest]:
    """The other probes that do not hold. A lapse ends a list early, and so could hide a bad one."""
    probes = directive.check.holds_while
    if (whole.method, whole.seen.outcome) != (Method.PREDICATE, Outcome.LAPSED) or len(probes) < 2:
        return
    lapsed: list[Probe] = []
    for number, probe in enumerate(probes, 1):
        if any(_has_gone(probe, earlier) for earlier in lapsed):
            continue
        alone = replace(directive, check=replace(directive.check, holds_while=(probe,)))
        trial = _trial(runner, alone, Method.PREDICATE)
        outcome = trial.seen.outcome
        is_untold = outcome is Outcome.INCONCLUSIVE and not trial.seen.unasked
        if is_untold or (outcome is Outcome.LAPSED and lapsed):
            detail = f"probe {number} of {len(probes)}: {trial.seen.detail}"
            yield replace(trial, seen=replace(trial.seen, detail=detail))
        lapsed += [probe] if outcome is Outcome.LAPSED else []


def _has_gone(probe: Probe, lapsed: Probe) -> bool:
    """Whether it looks inside what a lapsed `exists` did not find, and so has nothing to tell."""
    if not (probe.path and isinstance(lapsed, Exists)):
        return False
    return f"{normpath(probe.path)}/".startswith(f"{normpath(lapsed.path)}/")


def _proof(runner: Runner, directive: Directive, outcomes: set[Outcome]) -> DraftTest | None:
    """None where there is no check, or it has just been seen to fail."""
    check = directive.check
    if not check or (Outcome.LAPSED in outcomes and not check.lapses_after):
        return None
    if method := proof_method(directive):
        return _trial(runner, directive, method, proof=True)
    if not (check.violation or any(probe.command for probe in check.leaves)):
        return None  # only a forge can close an issue
    unproved = Observation(
        Outcome.INCONCLUSIVE, "a check of commands needs `lapses_after` for that"
    )
    return DraftTest(usual_method(directive), unproved, 0, proof=True)


def _trial(runner: Runner, directive: Directive, method: Method, proof: bool = False) -> DraftTest:
    start = now()
    seen = (runner.prove if proof else runner.test)(directive, method)
    seen = seen or Observation(Outcome.INCONCLUSIVE, "its `only_if` is false here")
    return DraftTest(method, seen, (now() - start).total_seconds(), proof)


def _fault(directive: Directive, trial: DraftTest) -> str | None:
    seen = trial.seen
    if seen.outcome is Outcome.INCONCLUSIVE:
        return f"its {'proof' if trial.proof else trial.method} is inconclusive: {seen.detail}"
    if trial.proof and seen.outcome is Outcome.HOLDS:
        change = (
            "after `lapses_after`" if directive.check.lapses_after else "with what it rests on gone"
        )
        return f"it still holds {change}, so it was not shown able to fail: {seen.detail}"
    return None
