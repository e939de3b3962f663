"""Proving probes with no `lapses_after`: take away what each rests on, and it must lapse."""

from collections.abc import Callable, Sequence

from retest.model.errors import CannotTell
from retest.model.evidence import Observation, Outcome
from retest.probes import Probe, observe_all
from retest.probes.change import Change
from retest.repo.view import Repo

Explain = Callable[[CannotTell], str]


def prove_all(probes: Sequence[Probe], repo: Repo, explain: Explain = str) -> Observation:
    """It holds if any probe did not fail, and is inconclusive if none could be shown to."""
    proofs = [_proof(probe, repo, explain) for probe in probes]
    details = [
        f"probe {number} of {len(proofs)}: {proof.detail}" if len(proofs) > 1 else proof.detail
        for number, proof in enumerate(proofs, 1)
    ]
    outcomes = [proof.outcome for proof in proofs]
    if Outcome.HOLDS in outcomes:
        return Observation(Outcome.HOLDS, details[outcomes.index(Outcome.HOLDS)])
    if Outcome.LAPSED not in outcomes:
        return Observation(Outcome.INCONCLUSIVE, "; ".join(details))
    unproved = [str(n) for n, outcome in enumerate(outcomes, 1) if outcome is not Outcome.LAPSED]
    caveat = [f"not shown for probe {', '.join(unproved)}"] if unproved else []
    return Observation(Outcome.LAPSED, "; ".join([*caveat, *details]))


def _proof(probe: Probe, repo: Repo, explain: Explain) -> Observation:
    """The branches of an `any` must lapse together, and to undo one may bring another back."""
    changes: list[Change] = []
    causes: dict[int, str] = {}  # why a leaf, by its place, can't be undone

    def told(outcome: Outcome, seen: str) -> Observation:
        made = " and ".join(dict.fromkeys(change.words for change in changes))
        return Observation(outcome, f"after {made}, {seen}" if made else f"as it is, {seen}")

    for _ in range(2):
        for place, leaf in enumerate(probe.leaves):
            if place in causes or not (leaf.command or _holds(leaf, repo)):
                continue
            try:
                changes.append(leaf.undoing(repo))
            except CannotTell as cause:
                causes[place] = explain(cause)
                continue
            repo = changes[-1].applied_to(repo)
            if (seen := observe_all([leaf], repo)).outcome is Outcome.HOLDS:
                return told(seen.outcome, seen.detail)
    if causes:
        return Observation(Outcome.INCONCLUSIVE, next(iter(causes.values())))
    seen = observe_all([probe], repo, explain=explain)
    return told(seen.outcome, seen.detail)


def _holds(probe: Probe, repo: Repo) -> bool:
    return observe_all([probe], repo).outcome is Outcome.HOLDS
